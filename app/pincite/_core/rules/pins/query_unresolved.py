"""The `query-unresolved` rule.

`locating/locators.py` finds it, as it reads a page's pins.
"""

from pincite._core.rules.rule import Examples, InManifest, Rule

RULE = Rule(
    name="query-unresolved",
    severity="error",
    explanation="No single live document has all the terms and phrases of a vault query.",
    examples=Examples(
        failing=("---\nsources: [{id: terms, vault_query: refunds for sofas}]\n---\nRefunds take 30 days. ^[terms:3]"),
        passing=("---\nsources: [{id: terms, vault_query: refunds gift cards}]\n---\nRefunds take 30 days. ^[terms:3]"),
        contract="document-vault",
    ),
    applies_under=lambda contract: contract.pins_queries,
    in_manifest=InManifest("citation-stale", "is stale"),
)
