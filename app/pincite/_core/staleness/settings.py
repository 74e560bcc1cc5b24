"""Works out each span's setting: the headings, lead-ins and table header that stand above it."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from pincite._core.locating.context import REACH, Outline
from pincite._core.locating.headings import without_hashes
from pincite._core.locating.lead_ins import LeadIns
from pincite._core.locating.wrapping import on_one_line
from pincite._core.model.saved_context import Setting, plain
from pincite._core.model.text import Span
from pincite._core.staleness.numbering import bare_number, unnumbered

# A line that serves as a heading without Markdown's mark: in bold, in capitals, in HTML, or an INI file's section.
_LABEL = re.compile(
    r"(?<![^\r\n\ufeff])(?:\*\*[^*\r\n]{1,80}+\*\*|<h[1-6][ >][^\r\n]{1,300}</h[1-6]>|"
    r"(?:[0-9][0-9.]*+ )?[A-Z]{2}[A-Z &/'’-]{2,60}+):?[ \t]*+(?![^\r\n])"
)
_INI_SECTION = re.compile(r"(?<![^\r\n\ufeff])\[[^\r\n]{1,200}\](?![^\r\n])")
_COMMENT = re.compile(r"(?<![^\r\n\ufeff]) {0,3}<!--(?:(?!-->).)*+", re.DOTALL)
_ROWS = re.compile(r"(?<![^\r\n\ufeff])(?:[^|\r\n]*+\|[^\r\n]*+(?:\r\n|\r|\n|\Z)){2,}+")
_LONGEST_BLOCK = 2_000  # lines of code


class Settings:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._lead_ins = outline, LeadIns(outline)
        self._by_line: dict[int, Setting] = {}

    def of(self, span: Span) -> Setting:
        """Return the setting of a span's first line of text."""
        lines = range(span.start_line, span.end_line)
        line = next((number for number in lines if self._outline.line(number).strip()), span.end_line)
        if line not in self._by_line:
            self._by_line[line] = self._of_line(line) if line <= self._outline.text.line_count else Setting()
        return self._by_line[line]

    def _of_line(self, line: int) -> Setting:
        outline, span = self._outline, self._outline.text.lines(line, line)
        if outline.is_code:
            return Setting(lead_ins=(*self._label_over(span, 0), *self._enclosing(line)))
        written = outline.headings_over(span)
        label = self._label_over(span, outline.section_around(span).start)
        # A heading of a web page, or a label, is also a line of text above what follows it.
        above = plain((*written[-1:], *label))
        lead_ins = [lead_in for lead_in in self._introduction(line) if plain((lead_in,))[0] not in above]
        if self._is_commented_out(span.start):
            lead_ins.append("in a comment")
        return Setting(headings=self._titles[written], lead_ins=(*(unnumbered(each, ()) for each in label), *lead_ins))

    def _is_commented_out(self, offset: int) -> bool:
        position = bisect_right(self._comments, offset, key=re.Match.start)
        return position > 0 and offset < self._comments[position - 1].end()

    @cached_property
    def _comments(self) -> list[re.Match[str]]:
        value = self._outline.text.value
        found = _COMMENT.finditer(value) if "<!--" in value else ()
        return [comment for comment in found if not self._outline.is_fenced(comment.start())]

    @cached_property
    def _titles(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """Each section's headings without their numbers, unless a number is all that tells two sections apart."""
        paths = dict.fromkeys(path for _, path in self._outline.sections if path)
        numbers = {bare_number(path[-1]) for path in paths}
        words = {path: unnumbered(without_hashes(on_one_line(path[-1])), numbers) for path in paths}
        spellings = defaultdict(set)
        for path in paths:
            spellings[path[:-1], words[path]].add(path[-1])
        titles: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
        for path in paths:
            own = words[path] if len(spellings[path[:-1], words[path]]) == 1 else path[-1]
            titles[path] = (*titles.get(path[:-1], path[:-1]), own)
        return titles

    @cached_property
    def all_headings(self) -> set[str]:
        return {title for path in self._titles.values() for title in plain(path[-1:])}

    def _label_over(self, span: Span, section_start: int) -> tuple[str, ...]:
        position = bisect_right(self._labels, span.start, key=re.Match.start)
        if not position or self._labels[position - 1].start() < section_start:
            return ()
        label = self._labels[position - 1][0].strip("*: \t")
        return () if (label,) == self._outline.headings_over(span)[-1:] else (label,)

    @cached_property
    def _labels(self) -> list[re.Match[str]]:
        outline = self._outline
        if (outline.text.layout.pages and not outline.text.layout.is_markdown) or outline.delimited:
            return []  # a running header, or a cell, would pass for one
        found = (_INI_SECTION if outline.is_code else _LABEL).finditer(outline.text.value)
        return [label for label in found if not outline.is_fenced(label.start())]

    def _introduction(self, line: int) -> list[str]:
        if table := self._outline.delimited:
            if line <= table.header:
                return []
            columns = table.cells(table.row_at(table.header))
            return [*(title[:REACH] for title in table.titles[-1:]), " | ".join(columns)[: 10 * REACH]]
        if header := self._header_of(line):
            cells = on_one_line(self._outline.line(header))
            return [*self._lead_ins.of_table(header), *([cells] if header < line else [])]
        in_list = self._lead_ins.of_list(line)
        return self._lead_ins.of_paragraph(line) if in_list is None else in_list

    def _header_of(self, line: int) -> int | None:
        """Return the first line of the table that a line is in. A web page's table has no dashes below that."""
        outline = self._outline
        if "|" not in outline.line(line):
            return None
        start = outline.text.line_start(line)
        position = bisect_right(self._tables, start, key=lambda rows: rows[0])
        first, end = self._tables[position - 1] if position else (0, 0)
        return outline.header_line(line) or (outline.text.line_at(first) if start < end else None)

    @cached_property
    def _tables(self) -> list[tuple[int, int]]:
        return [rows.span() for rows in _ROWS.finditer(self._outline.text.value)]

    def _enclosing(self, line: int) -> list[str]:
        """Return the lines under which a line of code is indented."""
        found: list[str] = []
        depth = _depth(self._outline.line(line))
        for number in range(line - 1, max(0, line - _LONGEST_BLOCK), -1):
            if depth == 0:
                break
            text = self._outline.line(number)
            if text.strip() and not text.lstrip().startswith(("#", "//")) and _depth(text) < depth:
                depth = _depth(text)
                found.insert(0, text.strip()[:REACH])
        return found


def _depth(line: str) -> int:
    """Return a line's indent. YAML may put a list's dashes directly below its key."""
    return len(line) - len(line.lstrip().removeprefix("- "))
