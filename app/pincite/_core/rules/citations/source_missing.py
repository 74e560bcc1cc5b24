"""The `source-missing` rule.

`locating/resolver.py` finds it, as it looks for a locator's version.
"""

from pincite._core.rules.rule import Examples, InManifest, Rule

RULE = Rule(
    name="source-missing",
    severity="error",
    explanation=(
        "The source or its version is not in this wiki, is archived, or the path leaves the wiki. Ids are "
        "case-sensitive. A near name is suggested."
    ),
    examples=Examples(
        failing="Refunds take 30 days. ^[Policy.md:3]",
        passing="Refunds take 30 days. ^[policy.md:3]",
    ),
    quotes_source=False,
    in_manifest=InManifest("source-missing", "cites a source that is gone"),
)
