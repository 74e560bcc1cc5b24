"""Cuts a source into the passages that search serves. Citations never name a passage, so this is free to change."""

import re
from collections.abc import Iterator

from pincite._core.markdown.frontmatter import source_body_start
from pincite._core.model.text import Span, Text, with_lf

LONGEST = 1_000
"""In characters of English, which is about what a 256-token window holds beside a title."""

# Where to cut, best first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"[\r\n](?=#{1,6} )", r"\n[ \t\r]*\n|\r\r", r"[\r\n]", r"[.!?]\s|[。！？]", r"\s")
]
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[0-9]{1,3}|\S")  # roughly as a subword tokenizer cuts
_MOST_TOKENS = 210
_TEXT = re.compile(r"[^\s\ufeff]")


def passages(source: str, text: Text) -> Iterator[Span]:
    """Yield passages that hold all the text below any frontmatter."""
    value = text.value
    plain = with_lf(value)
    position = text.line_start(plain.count("\n", 0, source_body_start(source, plain)) + 1)
    # No passage runs over the end of a PDF's page, so that each can say which page it is on.
    for end in [end for _, end in text.layout.pages] or [len(value)]:
        while first := _TEXT.search(value, position, end):
            start, rest = first.start(), end - first.start()
            position = end
            room = _room(value[start : min(end, start + LONGEST)])
            if rest > room:
                # Only the last two are evened out, so that adding text leaves the earlier ones, and their vectors.
                even = rest // 2 if rest <= 2 * room else room
                position = _cut(value, start + even // 2, start + room, start + even)
            yield text.span(start, start + len(value[start:position].rstrip()))


def _room(text: str) -> int:
    """Return how many characters fit: fewer where nearly each is a token, as in CJK text, code and tables."""
    tokens = len(_TOKEN.findall(text))
    return LONGEST if tokens <= _MOST_TOKENS else len(text) * _MOST_TOKENS // tokens


def _cut(value: str, earliest: int, latest: int, ideal: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(value, earliest, latest)]:
            return min(ends, key=lambda end: abs(end - ideal))
    return ideal
