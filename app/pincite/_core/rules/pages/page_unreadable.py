"""The `page-unreadable` rule.

Too many citations are reported here. `markdown/pages.py` and `inputs/` find the rest, as they read a page.
"""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    if context.over_limit:
        yield Fault(RULE.name, context.over_limit, (1, 1) if context.draft.slug else None)


RULE = Rule(
    name="page-unreadable",
    severity="error",
    explanation=("The file or its frontmatter cannot be read, or is past a limit. The message says where and why."),
    examples=Examples(
        failing="---\ntitle: Refunds: the rules\n---\nRefunds take 30 days. ^[policy.md:3]",
        passing='---\ntitle: "Refunds: the rules"\n---\nRefunds take 30 days. ^[policy.md:3]',
    ),
    concerns_schema=True,
    check=check,
    order=50,
)
