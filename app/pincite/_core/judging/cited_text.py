"""Writes out a span with its context, as a person would need it to check a claim."""

from collections.abc import Iterator

from pincite._core.judging.tables import as_sentence, cells_in, is_rule
from pincite._core.locating.context import REACH, Outline
from pincite._core.locating.delimited import LONGEST_ROW
from pincite._core.locating.headings import without_hashes
from pincite._core.locating.lead_ins import LeadIns
from pincite._core.model.evidence import Version
from pincite._core.model.text import Span


def setting_of(version: Version, span: Span) -> str:
    """Return the title, headings and lead-ins that stand over a span, to be read in front of it."""
    outline = version.derived(Outline)
    parts = [(version.title or "")[:REACH], *outline.headings_over(span), *lead_ins_of(version, span)]
    named = dict.fromkeys(filter(None, (without_hashes(part).strip(" \t*_:：") for part in parts)))
    return "".join(f"{part}: " for part in named)


def lead_ins_of(version: Version, span: Span) -> list[str]:
    """Return what introduces the list that a span starts in, if it is in one, or the titles of its CSV file."""
    outline = version.derived(Outline)
    if table := outline.delimited:
        return [title[:REACH] for title in table.titles] if span.start_line >= table.header else []
    return [] if outline.is_code else version.derived(_lead_ins).of_list(span.start_line) or []


def _lead_ins(version: Version) -> LeadIns:
    return LeadIns(version.derived(Outline))


def text_of(version: Version, span: Span) -> str:
    """Return a span's text, widened to whole sentences, with each row of a table as a sentence."""
    text, outline = version.text, version.derived(Outline)
    start, end = outline.sentence_around(span) or (span.start, span.end)
    cited = text.value[start:end]
    if outline.is_code or not (outline.delimited or "|" in cited or outline.header_line(span.start_line)):
        return cited
    return "\n".join(_lines(outline, text.span(start, end)))


def is_whole_row(version: Version, span: Span, words: str) -> bool:
    """Return whether both the span and these words are one row of a table, or its header."""
    outline = version.derived(Outline)
    if outline.is_code or version.text[span].strip() != words or not outline.header_line(span.start_line):
        return False
    return version.text[outline.row_at(span.start_line)].strip() == words


def whole_text(version: Version) -> str:
    return text_of(version, version.text.whole())


def _lines(outline: Outline, span: Span) -> Iterator[str]:
    headers: dict[int, list[str]] = {}
    for row in outline.rows(span.start_line, span.end_line):
        header = outline.header_line(row.start_line)
        if row.end - row.start > LONGEST_ROW or not (header or outline.delimited):
            yield outline.text.value[max(row.start, span.start) : min(row.end, span.end)]
            continue
        cells = cells_in(outline, row)
        if not any(cells) or is_rule(cells):
            continue
        if header and header != row.start_line:
            if header not in headers:
                headers[header] = cells_in(outline, outline.row_at(header))
            yield as_sentence(headers[header], cells)
        # The rows repeat their header, if any are cited. But a CSV file's first row may be no header.
        elif outline.delimited or span.end_line <= row.start_line + 1:
            yield "; ".join(filter(None, cells))
