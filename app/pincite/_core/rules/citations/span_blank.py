"""The `span-blank` rule.

`locating/resolver.py` finds a blank span. A blank file is found here, since it may be pinned but not cited.
"""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.rules.citations.missed_range import suggest_lines
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    for lookup in context.lookups:
        binding = lookup.binding
        if binding and binding.whole and binding.reason == RULE.name and lookup.locator and lookup.claim is not None:
            yield lookup.fault(RULE.name, f"{binding.source} holds no text, so it bears out no claim.")


RULE = Rule(
    name="span-blank",
    severity="warning",
    explanation="The span holds no text. Its claim is `unverified`.",
    examples=Examples(
        failing="Refunds take 30 days. ^[policy.md:2]",
        passing="Refunds take 30 days. ^[policy.md:3]",
    ),
    check=check,
    order=10,
    suggest=suggest_lines,
)
