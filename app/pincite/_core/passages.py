"""Cuts a source into the passages that search serves. Citations never name a passage, so this is free to change."""

import math
import re
from collections.abc import Iterator

from pincite._core.frontmatter import body_start
from pincite._core.text import Span, Text, with_lf

LONGEST = 1_200

# Where to cut, best first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"[\r\n](?=#{1,6} )", r"\n[ \t\r]*\n|\r\r", r"[\r\n]", r"[.!?]\s|[。！？]", r"\s")
]
_TEXT = re.compile(r"[^\s\ufeff]")


def passages(text: Text) -> Iterator[Span]:
    """Passages of about equal length that hold all the text below any frontmatter."""
    value = text.value
    plain = with_lf(value)
    position = text.line_start(plain.count("\n", 0, body_start(plain)) + 1)
    while first := _TEXT.search(value, position):
        start, rest = first.start(), len(value) - first.start()
        position = len(value)
        if rest > LONGEST:
            even = rest // math.ceil(rest / LONGEST)
            position = _cut(value, start + even // 2, start + LONGEST, start + even)
        yield text.span(start, start + len(value[start:position].rstrip()))


def _cut(value: str, earliest: int, latest: int, ideal: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(value, earliest, latest)]:
            return min(ends, key=lambda end: abs(end - ideal))
    return ideal
