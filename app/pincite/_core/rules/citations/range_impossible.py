"""The `range-impossible` rule.

`locating/places.py` finds it in a locator, and `inputs/` in the span of an answer's claim.
"""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="range-impossible",
    severity="error",
    explanation="The range starts at line 0, or ends before it starts.",
    examples=Examples(
        failing="Refunds take 30 days. ^[policy.md:4-3]",
        passing="Refunds take 30 days. ^[policy.md:3-4]",
    ),
    quotes_source=False,
)
