"""The `wikilink-broken` rule."""

from collections.abc import Iterator

from pincite._core.markdown.wikilinks import link_targets, page_keys
from pincite._core.model.draft import Fault
from pincite._core.model.names import shorten
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    draft = context.draft
    own_keys = set(page_keys(draft)) if draft.wikilinks else set()
    for link, place in draft.wikilinks:
        keys = link_targets(link)
        if keys and not any(key in own_keys or context.evidence.has_page(key) for key in keys):
            yield Fault(RULE.name, f"[[{shorten(link)}]] names no page. Write that page, or correct the link.", place)


RULE = Rule(
    name="wikilink-broken",
    severity="warning",
    explanation="`[[Target]]` or `[[Target|label]]` names no page, by slug, slugified title or alias.",
    examples=Examples(
        failing="[[Rebates]] take 30 days. ^[policy.md:3]",
        passing="[[Refunds]] take 30 days. ^[policy.md:3]",
    ),
    quotes_source=False,
    check=check,
)
