"""The `quote-mismatch` rule.

What a claim itself quotes is checked here. `locating/resolver.py` checks a quote in a ref or a footnote, since it needs
that quote to find the span.
"""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.rules.context import Context
from pincite._core.rules.meaning.support.groups import groups_to_check
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    if groups := groups_to_check(context):
        from pincite._core.rules.meaning.quote_mismatch import identifiers, quotations

        yield from quotations.faults(groups, context)
        for group in groups:
            yield from identifiers.faults(group)


RULE = Rule(
    name="quote-mismatch",
    severity="error",
    explanation=(
        "A quote declared in a ref, a footnote or a block quote is not in the source. It is a warning if it "
        "is elsewhere in the source, or only stands between quotation marks in prose, or is an identifier in "
        "backticks that the cited code lacks. Whitespace, curly quotes, dashes, ligatures and Markdown emphasis "
        "do not count."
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
    check=check,
    order=10,
    reads_spans=True,
    leaves_span_sound=True,
)
