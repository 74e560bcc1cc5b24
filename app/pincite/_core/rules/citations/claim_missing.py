"""The `claim-missing` rule."""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.model.names import shorten
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    for lookup in context.lookups:
        name = lookup.marker.content
        if lookup.marker.form == "claim" and context.evidence.claim(name) is None:
            mend = "Its page may have been edited: search again for its id."
            yield lookup.fault(RULE.name, f'There is no live claim "{shorten(name)}". {mend}')


RULE = Rule(
    name="claim-missing",
    severity="error",
    explanation="The claim cited does not exist, or is not in the current revision of a live page or answer.",
    examples=Examples(
        failing='{"text": "Refunds take 30 days.", "support": {"claims": ["c_0000"]}}',
        passing='{"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}',
        form="answer claim",
    ),
    quotes_source=False,
    check=check,
    scope="json",
)
