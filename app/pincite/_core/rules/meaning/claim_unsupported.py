"""The `claim-unsupported` rule."""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.model.judging import SUPPORTED, UNSUPPORTED
from pincite._core.model.names import shorten
from pincite._core.rules.context import Context, Result, Unverified
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Result]:
    for position, score in context.scores.items():
        if score is None:
            yield Unverified(position)
        elif score != SUPPORTED:
            claim = context.draft.claims[position]
            fact = "does not bear out" if score == UNSUPPORTED else "only partly bears out"
            message = (
                f'The judge scores {score} of 2: the cited text {fact} "{shorten(claim.text)}". '
                "Say what the source says, or cite the lines that do."
            )
            yield Fault(RULE.name, message, claim.place, claim=position)


RULE = Rule(
    name="claim-unsupported",
    severity="warning",
    explanation=(
        "The judge, where one is configured, scores the claim below 2 against the text that it cites. The "
        "claim is `unverified`, as it is when the judge fails. Lint runs no judge, but `lint --wiki` reports the "
        "scores that are stored."
    ),
    examples=Examples(
        failing='"Gift cards can be returned." cites "Gift cards are final."',
        passing='"Gift cards cannot be returned." cites the same line.',
        form="situation",
    ),
    reads_meaning=True,
    acceptable=True,
    unverifies=True,
    check=check,
    scope="scores",
)
