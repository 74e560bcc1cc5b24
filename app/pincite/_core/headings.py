"""The sections of a Markdown source, for `a.md#heading`."""

from collections import Counter

from rapidfuzz import process

from pincite._core.asides import blank_out
from pincite._core.blocks import parse_blocks
from pincite._core.frontmatter import Unreadable, body_start
from pincite._core.names import slugify
from pincite._core.text import BOM, Span, Text, with_lf


class Headings:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._sections: dict[str, list[int]] = {}
        plain = with_lf(text.value.removeprefix(BOM))
        parsed = Text(blank_out(plain, [(0, body_start(plain))]))
        try:
            headings = [block for block in parse_blocks(parsed) if block.kind == "heading"]
        except Unreadable:
            headings = []
        seen: Counter[str] = Counter()
        unfinished: list[tuple[int, list[int]]] = []
        for heading in headings:
            line = parsed.line_at(heading.offset(0))
            while unfinished and unfinished[-1][0] >= heading.level:
                unfinished.pop()[1][1] = line - 1
            slug = slugify(heading.content)
            # A repeated heading is numbered as GitHub numbers it: notes, notes-1, notes-2.
            lines = [line, text.line_count]
            self._sections.setdefault(f"{slug}-{seen[slug]}" if seen[slug] else slug, lines)
            seen[slug] += 1
            unfinished.append((heading.level, lines))

    def section(self, name: str) -> Span | None:
        """From the heading to the last text before the next heading of its level or above."""
        lines = self._sections.get(slugify(name))
        if lines is None:
            return None
        first, last = lines
        while last > first and not self._text[self._text.lines(last, last)].strip():
            last -= 1
        return self._text.lines(first, last)

    def nearest(self, name: str) -> str | None:
        match = process.extractOne(slugify(name)[:200], list(self._sections), score_cutoff=70)
        return match[0] if match else None
