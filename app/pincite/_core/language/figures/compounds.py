"""Numbers that another language spells out, however many words that takes: "deux cent cinquante"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pincite._core.language.figures.figure import Figure

_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
_TOKEN = re.compile(r"[^\W_]++(?:-[^\W_]++)*+|\S")


@dataclass(frozen=True, slots=True)
class _Token:
    """A word or a punctuation mark, with the methods that text2num calls."""

    match: re.Match[str]

    def text(self) -> str:
        return self.match[0].encode(errors="replace").decode()  # it takes no lone surrogate

    def nt_separated(self, _previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


def compound_numbers(prose: str, language: str | None) -> Iterator[Figure]:
    """Yield each cardinal number in words, if text2num knows the language."""
    if language not in _LANGUAGES:
        return
    from text_to_num import find_numbers  # late, as English never needs it

    matches = list(_TOKEN.finditer(prose))
    for found in find_numbers([_Token(match) for match in matches], language, 0):
        if not found.is_ordinal:
            start, end = matches[found.start].start(), matches[found.end - 1].end()
            yield Figure(prose[start:end], (Decimal(str(found.value)), False), start, kind="words")
