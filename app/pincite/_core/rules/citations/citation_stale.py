"""The `citation-stale` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="citation-stale",
    severity="error",
    explanation=(
        "The cited text is no longer in the source's current version. It is a warning where the citation is "
        "carried over from the page's last revision, so that it does not block other edits."
    ),
    examples=Examples(
        failing='{"text": "Delivery costs $5.", "support": {"chunks": ["doc://prices.md?v=1#L1"]}}',
        passing='{"text": "Delivery costs $6.", "support": {"chunks": ["doc://prices.md?v=2#L1"]}}',
        form="answer claim",
    ),
    status_note="The source no longer has the text that it cites.",
)
