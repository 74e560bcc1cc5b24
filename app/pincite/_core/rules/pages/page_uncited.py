"""The `page-uncited` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="page-uncited",
    severity="error",
    explanation="The page has claims and no citation or pin at all. Hubs and indexes are exempt.",
    examples=Examples(
        failing="Refunds take 30 days.",
        passing="Refunds take 30 days. ^[policy.md:3]",
    ),
    quotes_source=False,
)
