"""The `claim-missing` rule."""

from pincite._core.rules.rule import Examples, Rule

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
)
