"""The `range-out-of-bounds` rule.

`locating/places.py` finds it in a locator, and `inputs/` in the span of an answer's claim.
"""

from pincite._core.rules.citations.missed_range import suggest_lines
from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="range-out-of-bounds",
    severity="error",
    explanation=(
        "The range runs past the end of the source. On a `source-files` page it is a warning, since the "
        "source may have been cut short before import: the citation lands with no span, and its claim is "
        "`unverified`."
    ),
    examples=Examples(
        failing="Refunds take 30 days. ^[policy.md:3-90]",
        passing="Refunds take 30 days. ^[policy.md:3]",
    ),
    quotes_source=False,
    suggest=suggest_lines,
)
