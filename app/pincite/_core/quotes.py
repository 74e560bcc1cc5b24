"""Finds a quote in a source through differences of white space, typography and emphasis."""

import re
import unicodedata
from bisect import bisect_right
from functools import cached_property

import regex

from pincite._core.text import Span, Text

_TYPOGRAPHY = str.maketrans("‘’‚‛“”„‟‐‑‒–—−", "''''\"\"\"\"------", "*`\u00ad\u200b\ufeff")
# Only what folding may change is visited, so plain ASCII prose costs one pass of the regex engine.
_FOLDABLE = regex.compile(r"[*`]*+\s[\s*`]++|[*`]++|[^\S ]|(?<!\w)_++|_++(?!\w)|\P{M}\p{M}++|[^\x00-\x7f]")
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z0-9])[A-Za-z0-9]|(?<=[0-9])[.,][0-9]|(?<=[0-9][.,])[0-9]")
_SHORTEST_CHUNK = 60


def cuts_a_word(text: str, position: int) -> bool:
    """`30 days` is not in `130 days`, nor `is 30` in `is 30.5`."""
    return bool(_INSIDE_A_WORD.match(text, position))


def _fold_piece(piece: str) -> str:
    if any(character.isspace() for character in piece):
        return " "
    return unicodedata.normalize("NFKC", piece.strip("_")).translate(_TYPOGRAPHY)


class _Folded:
    """Folded text, and the way back from its offsets."""

    def __init__(self, text: str) -> None:
        parts: list[str] = []
        self._folded_at, self._plain_at = [0], [0]
        copied = length = 0
        for match in _FOLDABLE.finditer(text):
            piece = _fold_piece(match[0])
            parts += [text[copied : match.start()], piece]
            length += match.start() - copied + len(piece)
            copied = match.end()
            if len(piece) != len(match[0]):
                self._folded_at.append(length)
                self._plain_at.append(copied)
        self.value = "".join(parts) + text[copied:]

    def plain(self, offset: int) -> int:
        index = bisect_right(self._folded_at, offset) - 1
        return self._plain_at[index] + offset - self._folded_at[index]


def _find(text: str, words: str, start: int, end: int) -> int:
    while (found := text.find(words, start, end)) >= 0:
        if not (cuts_a_word(text, found) or cuts_a_word(text, found + len(words))):
            break
        start = found + 1
    return found


class QuoteFinder:
    def __init__(self, text: Text) -> None:
        self._text = text

    @cached_property
    def _folded(self) -> _Folded:
        return _Folded(self._text.value)

    def find(self, quote: str, within: Span | None = None) -> Span | None:
        """Where the quote first stands. An exact match is preferred."""
        text = self._text.value
        start, end = (within.start, within.end) if within else (0, len(text))
        if (found := _find(text, quote, start, end)) >= 0:
            return self._text.span(found, found + len(quote))
        folded = _Folded(text[start:end]) if within else self._folded
        words = _Folded(quote).value.strip()
        if words and (found := _find(folded.value, words, 0, len(folded.value))) >= 0:
            return self._text.span(start + folded.plain(found), start + folded.plain(found + len(words)))
        # A chunker that counts characters cuts words in two, and its chunks are still the source's own text.
        if len(quote) >= _SHORTEST_CHUNK and (found := text.find(quote, start, end)) >= 0:
            return self._text.span(found, found + len(quote))
        return None
