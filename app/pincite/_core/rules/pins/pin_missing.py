"""The `pin-missing` rule.

A page with no pin at all is found here. Each contract finds its incomplete pins, and `locating/locators.py` finds a
source that is cited and not pinned.
"""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.rules.context import Context
from pincite._core.rules.pages.page_uncited import must_cite
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    contract = context.contract
    if contract.demands and must_cite(context) and not any(marker.pin for marker in context.draft.pins):
        yield Fault(RULE.name, f"Under {contract.name}, a page's frontmatter needs {contract.demands}.", (1, 1))


RULE = Rule(
    name="pin-missing",
    severity="error",
    explanation=(
        "What the wiki's contract demands is absent from the frontmatter, or the page cites what it has not pinned."
    ),
    examples=Examples(
        failing="---\nsource_paths: [policy.md]\n---\nRefunds take 30 days. ^[policy.md:3]",
        passing=(
            "---\nsource_paths: [policy.md]\nsource_git_blobs: {policy.md: "
            "326e1e9325379117038a46a19326aab09c3f4cbb}\n---\nRefunds take 30 days. ^[policy.md:3]"
        ),
        contract="code-paths",
    ),
    concerns_schema=True,
    check=check,
    applies_under=lambda contract: contract.demands is not None,
)
