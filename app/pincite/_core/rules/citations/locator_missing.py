"""The `locator-missing` rule.

`locating/locators.py` finds it, as it reads a footnote.
"""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="locator-missing",
    severity="error",
    explanation="A footnote names no page, section, URL, line, symbol or commit.",
    examples=Examples(
        failing="Refunds take 30 days.[^1]\n\n[^1]: policy.md — what it says of refunds",
        passing='Refunds take 30 days.[^1]\n\n[^1]: policy.md:3 — "take 30 days"',
    ),
    concerns_schema=True,
)
