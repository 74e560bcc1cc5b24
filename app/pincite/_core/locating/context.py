"""What gives a span its sense: the headings above it, its table's header, its list's lead-in and its sentence."""

import re
from bisect import bisect_right
from functools import cached_property

from pincite._core.markdown.frontmatter import source_body_start
from pincite._core.model.evidence import Version
from pincite._core.model.text import BOM, Span, with_lf

_CODE_FILE = re.compile(
    r"\.(?:pyi?|rs|go|[cm]?[jt]sx?|java|kts?|c|h|cc|[ch]pp|cs|rb|php|swift|scala|lua|exs?|sh|ps1|sql|tf|proto|s?css"
    r"|jsonl?|ya?ml|toml|ini|cfg|conf|xml|vue|svelte)$|(?:^|/)(?:Dockerfile|Makefile)$"
)
_HEADING = re.compile(r"(?<![^\r\n\ufeff])(?:(#{1,6}) ([^\r\n]++)|([^\r\n]{1,200}+)\r?\n(?:(=){3,}|-{3,})(?![^\r\n]))")
_DEFINITION = re.compile(
    r"(?<![^\r\n])([ \t]*+)(?:(?:export|default|pub|public|private|static|async) )*+"
    r"(?:def|class|fn|func|function|impl|struct|enum|interface|trait) ([^\r\n]++)"
)
# The dashes below a header, and the rows that follow them without a break.
_TABLE_BODY = re.compile(r"(?<![^\r\n])\|[ \t]*+:?-++:?[ \t]*+\|[^\r\n]*+(?:(?:\r\n|\r|\n)\|[^\r\n]*+)*+")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\n\s*\n")
_SENTENCE_OR_LINE_END = re.compile(r"[.!?]\s|[。！？\r\n]")
_LIST_ITEM = re.compile(r"([ \t]*+)(?:[-*+•]|\(?(?:[0-9]{1,3}|[a-z]|[ivx]{1,5})\)|[0-9]{1,3}\.) ")
_LONGEST_LIST = 200  # lines that are searched for a lead-in
REACH = 300
"""The most characters that are taken of a heading, a lead-in, or either side of a sentence."""


class Outline:
    """A version's structure. Get it as `version.derived(Outline)`, so that it is worked out once."""

    def __init__(self, version: Version) -> None:
        self._source, self._text = version.source, version.text
        self.is_code = bool(_CODE_FILE.search(version.source))

    @cached_property
    def first_line(self) -> int:
        """The first line below the frontmatter."""
        head = with_lf(self._text.value[:20_000].removeprefix(BOM))
        return head.count("\n", 0, source_body_start(self._source, head)) + 1

    def headings_over(self, span: Span) -> tuple[str, ...]:
        """Return the titles of the sections that the span starts in, outermost first. In code, the definitions."""
        return self._sections[bisect_right(self._sections, span.start, key=lambda section: section[0]) - 1][1]

    @cached_property
    def _sections(self) -> list[tuple[int, tuple[str, ...]]]:
        sections: list[tuple[int, tuple[str, ...]]] = [(0, ())]
        over: list[tuple[int, str]] = []
        for offset, level, title in self._headings():
            over = [*(entry for entry in over[-8:] if entry[0] < level), (level, title[:REACH])]
            sections.append((offset, tuple(title for _, title in over)))
        return sections

    def _headings(self) -> list[tuple[int, int, str]]:
        """Return each heading's offset, level and title."""
        text = self._text
        if text.layout.extractor:
            return list(text.layout.headings)
        if self.is_code:
            return [(m.start(), len(m[1]), m[2]) for m in _DEFINITION.finditer(text.value)]
        start = text.line_start(self.first_line) if self.first_line <= text.line_count else len(text.value)
        return [(m.start(), len(m[1] or m[4] or "--"), m[2] or m[3]) for m in _HEADING.finditer(text.value, start)]

    @property
    def is_one_table(self) -> bool:
        return self._source.lower().endswith((".csv", ".tsv"))

    def header_line(self, line: int) -> int | None:
        """Return the line of the table's header, if this line is in a table."""
        if self.is_one_table:
            return 1 if line > 1 else None
        if not self._text.value.startswith("|", self._text.line_start(line)):
            return None
        position = bisect_right(self._tables, line, key=lambda table: table[0]) - 1
        if position < 0:
            return None
        header, last = self._tables[position]
        return header if header and line <= last else None

    @cached_property
    def _tables(self) -> list[tuple[int, int]]:
        """The lines of each table's header and of its last row."""
        bodies = _TABLE_BODY.finditer(self._text.value)
        return [(self._text.line_at(body.start()) - 1, self._text.line_at(body.end() - 1)) for body in bodies]

    def lead_ins(self, span: Span) -> list[str]:
        """Return what introduces the list that the span starts in: a line that ends in a colon, then outer items."""
        item = None if self.is_code else _LIST_ITEM.match(self._line(span.start_line))
        if not item:
            return []
        depth, found = len(item[1]), list[str]()
        for number in range(span.start_line - 1, max(self.first_line - 1, span.start_line - _LONGEST_LIST), -1):
            line = self._line(number)
            above = _LIST_ITEM.match(line)
            if above and len(above[1]) < depth:
                depth = len(above[1])
                found.insert(0, line[above.end() :].strip()[-REACH:])
            elif not above and line[:1].strip():  # neither blank, nor an item's further line
                if line.rstrip(" *_").endswith((":", "：")) and not line.startswith("#"):
                    found.insert(0, line.strip()[-REACH:])
                break
        return found

    def _line(self, number: int) -> str:
        start = self._text.line_start(number)
        return self._text.value[start : min(self._text.line_end(number), start + 10 * REACH)]

    def sentence_around(self, span: Span) -> tuple[int, int] | None:
        """Return the start and end of the sentences that a span is cut from. None if it is whole lines."""
        text, value = self._text, self._text.value
        if span.start <= text.line_start(span.start_line) and span.end >= text.line_end(span.end_line):
            return None
        ends = _SENTENCE_END if text.layout.pages else _SENTENCE_OR_LINE_END
        first, last = max(0, span.start - REACH), min(len(value), span.end + REACH)
        start = max((match.end() for match in ends.finditer(value, first, span.start)), default=first)
        end = match.end() if (match := ends.search(value, max(span.start, span.end - 1), last)) else last
        return start, end
