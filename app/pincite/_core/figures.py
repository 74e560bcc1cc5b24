"""Finds the figures in a text, and compares them by value: `1,200` is `1200`, and `$1.2m` is `1.2 million`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pincite._core import urls

_NOT_PROSE = (
    rf"{urls.IN_TEXT.pattern}|\]\([^()\s]*+\)|\[\^[^\[\]\s]++\]|\^\[[^\[\]]*+\]|\[[0-9, –-]++\]"
    r"|^[ \t>#*]*+(?:[0-9]{1,3}[.)]|(?<=# )[0-9]{1,2}(?:\.[0-9]{1,2})++\.?)(?=\s)"
)
_FIGURE = re.compile(
    rf"(?P<skip>{_NOT_PROSE})"
    r"|(?<![\w.])(?P<code>[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]++(?:\.[0-9]++){2,}+|[0-9]{1,2}(?::[0-9]{2})++)"
    r"|(?<![\w.])(?<![^\W\d]-)(?P<minus>(?<![^\s(|])[-−])?(?P<currency>[$€£¥]|USD ?|EUR ?|GBP ?|Rs\.? ?)?"
    r"(?P<number>[0-9]{1,3}(?:[,\u202f\u2009][0-9]{3}(?![0-9]))++(?:\.[0-9]++)?|[0-9]++(?:\.[0-9]++)?|\.[0-9]++)"
    r"(?:(?P<scale>(?:k|mn?|bn?)\b|\s(?:(?-i:M)|mn|bn|thousand|million|billion|trillion)\b)"
    r"|(?P<percent>\s?%|\s(?:percent|per cent)\b))?",
    re.IGNORECASE | re.MULTILINE,
)
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
_POWERS = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "trillion": 12}

Value = tuple[Decimal | str, bool]
"""The number, and whether it is a percentage."""


@dataclass(frozen=True, slots=True)
class Figure:
    written: str
    value: Value
    start: int
    currency: str | None = None

    def agrees_with(self, other: "Figure") -> bool:
        """A figure with no currency agrees with any."""
        return self.value == other.value and len({self.currency, other.currency} - {None}) < 2


def figures(text: str) -> Iterator[Figure]:
    """List numbers, reference marks, numbers in links and numbers that end a name (`P-12`, `Q3`) are not figures."""
    for match in _FIGURE.finditer(text):
        if match["code"]:
            yield Figure(match[0], (match["code"], False), match.start())
        elif match["number"]:
            digits = re.sub(r"[^0-9.]", "", match["number"])
            power = _POWERS.get((match["scale"] or "").strip().lower(), 0)
            currency = (match["currency"] or "").strip(" .").upper()
            number = Decimal(f"{'-' * bool(match['minus'])}{digits}e{power}")
            yield Figure(
                match[0], (number, bool(match["percent"])), match.start(), _SYMBOLS.get(currency, currency) or None
            )
