"""Where a footnote's mark can stand in Markdown without breaking it. A claim's span may end anywhere."""

from bisect import bisect_left

import regex

# What a mark must not split: a code span, a link, a URL, an entity, a word, or a character of several code points.
_WHOLE = regex.compile(
    r"(?<!`)(`++)[^`\n]++\1(?!`)"
    r"|!?\[[^\[\]\n]*+\]\((?:[^()\n]|\([^()\n]*+\))*+\)|<?https?://[^\s<>]*[^\s<>.,;:!?)*_|]>?|&#?\w++;"
    r"|(?:[\p{Latin}\p{Cyrillic}\p{Greek}0-9]\p{M}*+){2,}+|(?=.[\p{M}\p{Emoji_Modifier}\p{RI}\u200d])\X"
)
_RULE = regex.compile(r"^[ \t>|:]*+[-=][ \t|:=-]*+(?=\r?$)", regex.MULTILINE)
_BLANK = regex.compile(r"[\s|]++")  # a table drops what follows its last cell


class MarkPlaces:
    def __init__(self, text: str) -> None:
        self._whole = [found.span() for found in _WHOLE.finditer(text)]
        ruled_out = _RULE.sub(lambda rule: " " * len(rule[0]), text)
        self._blank = [found.span() for found in _BLANK.finditer(ruled_out)]

    def near(self, offset: int) -> int:
        """Move `offset` past the link, code, word or emoji that it is in, or back before space or a table's rule."""
        blank, whole = _last_before(self._blank, offset), _last_before(self._whole, offset)
        if offset < whole[1]:
            return whole[1]
        return blank[0] if offset <= blank[1] and blank[0] else offset


def _last_before(spans: list[tuple[int, int]], offset: int) -> tuple[int, int]:
    position = bisect_left(spans, (offset,))
    return spans[position - 1] if position else (0, 0)
