"""Counts the things in a series, such as "Porto, Braga and Lisbon"."""

import re

_MARKUP = re.compile(r"`[^`]*+`|\([^()]*+\)|[*_]|\[\[|\]\]")
_ITEM = r"[^\s,;:.]++(?: (?!and |or )[^\s,;:.]++){0,3}+"
_SERIES = re.compile(rf"(?P<most>{_ITEM}(?:, (?!and |or ){_ITEM})*+),? (?:and|or) {_ITEM}\.?")
_END_OF_A_SERIES = re.compile(rf"(?:, (?!and |or ){_ITEM}){{1,50}}+,? (?:and|or) ")
_LONGEST = 4_000


def without_markup(text: str) -> str:
    return " ".join(_MARKUP.sub(lambda match: "code" if match[0][0] == "`" else "", text).split())


def series_length(text: str) -> int | None:
    """Return how many things the text lists, if it is one series and nothing else."""
    series = _SERIES.fullmatch(text)
    return series["most"].count(",") + 2 if series else None


def listed_in(text: str, pairs: bool = False) -> set[int]:
    """Return how many things each series in the text may have. A series of two counts only with `pairs`."""
    text = text[:_LONGEST]
    plain = without_markup(text.replace("(", ": ") if pairs else text)
    counts = {series[0].count(",") - series[0].count(", and ") + 2 for series in _END_OF_A_SERIES.finditer(plain)}
    if pairs and re.search(r"[:,—–] .* (?:and|or) ", plain):
        counts.add(2)
    return counts
