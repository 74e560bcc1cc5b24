"""The `wikilink-broken` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="wikilink-broken",
    severity="warning",
    explanation="`[[Target]]` or `[[Target|label]]` names no page, by slug, slugified title or alias.",
    examples=Examples(
        failing="[[Rebates]] take 30 days. ^[policy.md:3]",
        passing="[[Refunds]] take 30 days. ^[policy.md:3]",
    ),
    quotes_source=False,
)
