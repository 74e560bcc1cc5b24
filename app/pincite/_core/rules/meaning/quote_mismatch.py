"""The `quote-mismatch` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="quote-mismatch",
    severity="error",
    explanation=(
        "A quote declared in a ref, a footnote or a block quote is not in the source. It is a warning if it "
        "is elsewhere in the source, or only stands between quotation marks in prose. Whitespace, curly "
        "quotes, dashes, ligatures and Markdown emphasis do not count."
    ),
    examples=Examples(
        failing=(
            '{"text": "Refunds are quick.", "support": {"chunks": [{"ref": "doc://policy.md", "quote": "take 3 '
            'days"}]}}'
        ),
        passing=(
            '{"text": "Refunds are quick.", "support": {"chunks": [{"ref": "doc://policy.md", "quote": "take 30 '
            'days"}]}}'
        ),
        form="answer claim",
    ),
    reads_meaning=True,
    acceptable=True,
    unverifies=True,
)
