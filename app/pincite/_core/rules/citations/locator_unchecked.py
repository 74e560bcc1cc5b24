"""The `locator-unchecked` rule.

`locating/` finds it, wherever a look-up can go no further.
"""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="locator-unchecked",
    severity="warning",
    explanation=(
        "A citation names a place that pincite cannot look up: a URL, an outside document, a page of a scan, "
        "a directory. Its claim is `unverified`."
    ),
    examples=Examples(
        failing="Refunds take 30 days.[^1]\n\n[^1]: Supplier handbook p. 88",
        passing='Refunds take 30 days.[^1]\n\n[^1]: policy.md § "Policy"',
    ),
    unverifies=True,
    replaces_reason=True,
)
