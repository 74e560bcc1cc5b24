"""The `claim-unsupported` rule."""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.model.judging import SUPPORTED
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    if low := {claim: score for claim, score in context.scores.items() if score is not None and score != SUPPORTED}:
        from pincite._core.rules.meaning.claim_unsupported import messages

        yield from messages.faults(low, context)


RULE = Rule(
    name="claim-unsupported",
    severity="warning",
    explanation=(
        "The judge scores the claim below 2 against the text that it cites, so the claim is `unverified`. Lint runs "
        "no judge unless it is given `--judge`, but `lint --wiki` reports the scores that are stored."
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
    status_note="The judge did not find that the cited text says it.",
)
