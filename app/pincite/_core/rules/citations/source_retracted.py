"""The `source-retracted` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="source-retracted",
    severity="error",
    explanation="The source is retracted, or has the same bytes as one that is.",
    examples=Examples(
        failing='{"text": "Refunds take 90 days.", "support": {"chunks": ["doc://memo.md#L1"]}}',
        passing='{"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}',
        form="answer claim",
    ),
    quotes_source=False,
    status_note="A source that it cites has been retracted.",
)
