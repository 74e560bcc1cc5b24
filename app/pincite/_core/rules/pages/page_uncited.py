"""The `page-uncited` rule."""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.model.names import is_hub
from pincite._core.rules.context import Context
from pincite._core.rules.registry import all_rules
from pincite._core.rules.rule import Examples, Rule


def must_cite(context: Context) -> bool:
    """Return whether the draft is a page that has to cite something. One that is already refused is spared."""
    draft = context.draft
    if not draft.slug or not draft.claims or is_hub(draft.slug) or not context.contract.proves:
        return False
    return not any(all_rules()[fault.rule].severity == "error" for fault in draft.faults)


def check(context: Context) -> Iterator[Fault]:
    if not context.markers and must_cite(context):
        message = "The page makes claims and cites nothing. Add markers, or name its `sources` in the frontmatter."
        yield Fault(RULE.name, message, context.draft.claims[0].place)


RULE = Rule(
    name="page-uncited",
    severity="error",
    explanation="The page has claims and no citation or pin at all. Hubs and indexes are exempt.",
    examples=Examples(
        failing="Refunds take 30 days.",
        passing="Refunds take 30 days. ^[policy.md:3]",
    ),
    quotes_source=False,
    check=check,
    applies_under=lambda contract: contract.proves,
)
