"""The `edge-missing` rule."""

from pincite._core.rules.rule import Examples, Rule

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
)
