"""The `span-blank` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="span-blank",
    severity="warning",
    explanation="The span holds no text. Its claim is `unverified`.",
    examples=Examples(
        failing="Refunds take 30 days. ^[policy.md:2]",
        passing="Refunds take 30 days. ^[policy.md:3]",
    ),
)
