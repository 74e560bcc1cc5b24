"""The `enumeration-count` rule."""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    draft = context.draft
    may_list = draft.listings or any(": " in claim.text for claim in draft.claims)
    if may_list and not context.over_limit:
        from pincite._core.rules.meaning.enumeration_count import lead_ins

        yield from lead_ins.faults(draft)


RULE = Rule(
    name="enumeration-count",
    severity="warning",
    explanation="A lead-in or heading gives a count, and the list or table that it introduces has another.",
    examples=Examples(
        failing="There are three rules:\n\n- Refunds take 30 days.\n- Gift cards are final. ^[policy.md:3-4]",
        passing="There are two rules:\n\n- Refunds take 30 days.\n- Gift cards are final. ^[policy.md:3-4]",
    ),
    unverifies=True,
    check=check,
    order=40,
)
