"""The `pin-mismatch` rule.

An outdated digest is found here. A contract's `verify` finds what else is wrong with its pins, and
`locating/locators.py` finds a pin of what cannot be pinned.
"""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.model.names import shorten
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, InManifest, Rule


def check(context: Context) -> Iterator[Fault]:
    for lookup in context.lookups:
        pin, binding = lookup.marker.pin, lookup.binding
        if not (pin and pin.digest and binding and binding.holds) or lookup.carried:
            continue
        version = context.evidence.version(binding.source)
        digests = context.contract.digests(version) if version else []
        if digests and pin.digest not in digests:
            message = (
                f"{binding.source} is {digests[0]}, and no longer {shorten(pin.digest)} as pinned. "
                "`pincite repin` shows what has changed."
            )
            yield lookup.placed(Fault(RULE.name, message, pin.digest_place, suggestion=digests[0]))


RULE = Rule(
    name="pin-mismatch",
    severity="error",
    explanation=(
        "A pin's digest, URL or date is not the source's, or it pins what cannot be pinned. In the store, a "
        "pin that is carried over from the page's last revision is `citation-stale` instead."
    ),
    examples=Examples(
        failing=(
            "---\nsource_paths: [policy.md]\nsource_git_blobs: {policy.md: "
            "0000000000000000000000000000000000000000}\n---\nRefunds take 30 days. ^[policy.md:3]"
        ),
        passing=(
            "---\nsource_paths: [policy.md]\nsource_git_blobs: {policy.md: "
            "326e1e9325379117038a46a19326aab09c3f4cbb}\n---\nRefunds take 30 days. ^[policy.md:3]"
        ),
        contract="code-paths",
    ),
    check=check,
    applies_under=lambda contract: contract.pins_bytes,
    in_manifest=InManifest("citation-stale", "is stale"),
)
