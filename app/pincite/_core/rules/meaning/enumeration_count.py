"""The `enumeration-count` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="enumeration-count",
    severity="warning",
    explanation="A lead-in or heading gives a count, and the list or table that it introduces has another.",
    examples=Examples(
        failing="There are three rules:\n\n- Refunds take 30 days.\n- Gift cards are final. ^[policy.md:3-4]",
        passing="There are two rules:\n\n- Refunds take 30 days.\n- Gift cards are final. ^[policy.md:3-4]",
    ),
    unverifies=True,
)
