"""The `claim-uncited` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="claim-uncited",
    severity="warning",
    explanation=(
        "A claim has no citation, so it is `unverified`. In an answer or an edge it is an error, unless an "
        'answer\'s claim declares `"unverified": true`.'
    ),
    examples=Examples(
        failing="Refunds take 30 days. ^[policy.md:3] Most arrive sooner.",
        passing="Refunds take 30 days. ^[policy.md:3]",
    ),
    quotes_source=False,
    status_note="It has no citation.",
)
