"""The `claim-unsupported` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="claim-unsupported",
    severity="warning",
    explanation=(
        "The judge, where one is configured, scores the claim below 2 against the text that it cites. The "
        "claim is `unverified`, as it is when the judge fails. Lint runs no judge."
    ),
    examples=Examples(
        failing='"Gift cards can be returned." cites "Gift cards are final."',
        passing='"Gift cards cannot be returned." cites the same line.',
        form="situation",
    ),
    reads_meaning=True,
    acceptable=True,
    unverifies=True,
)
