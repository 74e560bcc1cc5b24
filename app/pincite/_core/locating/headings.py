"""The sections of a source, for `a.md#heading` and `§ 2.1`."""

import re
from collections import Counter

from rapidfuzz import process

from pincite._core.markdown.blocks import parse_blocks
from pincite._core.markdown.frontmatter import Unreadable, body_start
from pincite._core.markdown.non_prose import blank_out
from pincite._core.model.names import slugify
from pincite._core.model.text import BOM, Span, Text, with_lf

_NUMBERED = re.compile(r"(?:§|section|chapter|appendix)? ?((?:[0-9]+|[A-Z])(?:\.[0-9]+)*)[.):]?(?: +(.+)|$)", re.I)
# In a PDF's text, a short line such as "2.1 Node types".
_NUMBERED_LINE = re.compile(
    r"^((?:[0-9]{1,2}|[A-H])(?:\.[0-9]{1,2})*)\.? +[A-Z][^\n]{2,70}(?<![.,;0-9])$"
    r"|^(?i:abstract|references|acknowledge?ments)$",
    re.MULTILINE,
)

_Heading = tuple[int, int, str]
"""Line, level and title."""


def _of_markdown(text: Text) -> list[_Heading]:
    plain = with_lf(text.value.removeprefix(BOM))
    parsed = Text(blank_out(plain, [(0, body_start(plain))]))
    try:
        blocks = [block for block in parse_blocks(parsed) if block.kind == "heading"]
    except Unreadable:
        return []
    return [(parsed.line_at(block.offset(0)), block.level, block.content) for block in blocks]


def _of_numbered_lines(text: Text) -> list[_Heading]:
    """Find the lines whose numbers follow on from each other, which rules out footnotes and table rows."""
    headings: list[_Heading] = []
    last = [0]
    for match in _NUMBERED_LINE.finditer(text.value):
        if not match[1]:
            headings.append((text.line_at(match.start()), 1, match[0]))
            continue
        number = [int(part) if part.isdigit() else 100 + ord(part) - ord("A") for part in match[1].split(".")]
        following = [[*last, 1], *([*last[:depth], last[depth] + 1] for depth in range(len(last)))]
        if number in following or (number == [100] and 1 < last[0] < 100):
            headings.append((text.line_at(match.start()), len(number), match[0]))
            last = number
    return headings


def without_hashes(heading: str) -> str:
    """Return a heading's words. As in Markdown, closing hashes follow a space, so "C#" keeps its own."""
    words = heading.strip(" \t").lstrip("#")
    if words.rstrip("#").endswith((" ", "\t")):
        words = words.rstrip("#")
    return words.strip(" \t")


class Headings:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._sections: dict[str, list[int]] = {}
        self._numbers: dict[str, list[int]] = {}
        layout = text.layout
        if layout.extractor:
            self._add([(text.line_at(offset), level, title) for offset, level, title in layout.headings])
            self._add(_of_numbered_lines(text) if layout.pages else [])
        else:
            self._add(_of_markdown(text))

    def _add(self, headings: list[_Heading]) -> None:
        seen: Counter[str] = Counter()
        unfinished: list[tuple[int, list[int]]] = []
        for line, level, title in headings:
            while unfinished and unfinished[-1][0] >= level:
                closed = unfinished.pop()[1]
                closed[1] = max(closed[0], line - 1)
            lines, slug = [line, self._text.line_count], slugify(title)
            unfinished.append((level, lines))
            # A repeated heading is numbered as GitHub numbers it: notes, notes-1, notes-2.
            self._sections.setdefault(f"{slug}-{seen[slug]}" if seen[slug] else slug, lines)
            seen[slug] += 1
            if numbered := _NUMBERED.fullmatch(title):
                self._numbers.setdefault(numbered[1].upper(), lines)
                self._numbers.setdefault(slugify(numbered[2] or title), lines)

    def __bool__(self) -> bool:
        return bool(self._sections)

    def section(self, name: str) -> Span | None:
        """Return the span from the heading to the last text before the next heading of its level or above."""
        # As slugs, 2.1 and 21 would be the same.
        lines = self._numbers.get(name.upper()) or self._sections.get(slugify(name))
        if not lines and not name[:1].isdigit():
            lines = self._numbers.get(slugify(name))
        if lines is None:
            return None
        first, last = lines
        while last > first and not self._text[self._text.lines(last, last)].strip():
            last -= 1
        return self._text.lines(first, last)

    def nearest(self, name: str) -> str | None:
        match = process.extractOne(slugify(name)[:200], list(self._sections), score_cutoff=70)
        return match[0] if match else None
