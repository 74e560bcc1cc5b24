"""The `edge-missing` rule."""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.model.names import shorten
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    for lookup in context.lookups:
        name = lookup.marker.content
        if lookup.marker.form == "edge" and context.evidence.edge(name) is None:
            message = f'There is no live edge "{shorten(name)}". Write it first, or cite the source itself.'
            if name.count("-") > 2:
                message += " A `-` inside a part is written %2D."
            yield lookup.fault(RULE.name, message)


RULE = Rule(
    name="edge-missing",
    severity="error",
    explanation="The edge cited does not exist, or is archived.",
    examples=Examples(
        failing='{"text": "Refunds take 30 days.", "support": {"graph_edges": ["Refund-takes-30days"]}}',
        passing='{"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}',
        form="answer claim",
    ),
    quotes_source=False,
    check=check,
    scope="json",
)
