"""Finds markers and wikilinks in one block's text, and leaves inline code alone."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from pincite._core.language.sentences import MARK

_MAY_START = re.compile(r"[\\`^\[!【［]")  # far quicker to look for than a whole token
# An escaped character, backticks, `^[marker]` closed or not, `[^footnote]`, or `[[wikilink]]`.
_TOKEN = re.compile(
    r"\\[!-~]|(?P<ticks>`++)"
    r"|\^\[(?P<marker>(?:[^\[\]]++|\[[^\[\]]*+\])*+)\]|(?P<unclosed>\^\[[^\s\[]*+)"
    r"|\[\^(?P<footnote>[^\s\[\]]++)\]|(?P<embed>!)?\[\[(?P<link>[^\[\]]++)\]\]"
)
_NUMBERS = r"[0-9]{1,3}(?: ?[,;，–-] ?[0-9]{1,3}){0,100}"
# How models number their sources: `[1]`, `[1, 3-4]`, `[[2]]`, `【2】`, `[Source 2]` or `[2](url)`.
_NUMBERED = re.compile(
    rf"(?:\[\[?\^?|[【［])(?:(?:source|doc|document|ref)s? ?)?(?P<numbers>{_NUMBERS})(?:\]\]?|[】］])(?:\(\w+://[^()\s]*+\))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Found:
    start: int
    end: int
    content: str
    form: Literal["marker", "unclosed", "footnote", "number"] = "marker"


@dataclass
class Inline:
    masked: str
    """As long as the text, with markers as MARK, and code and wikilinks as letters, so that no sentence ends there."""
    markers: list[Found] = field(default_factory=list)
    wikilinks: list[Found] = field(default_factory=list)


def scan(text: str, numbered: bool = False, most: int | None = None) -> Inline:
    """Find the markers and wikilinks in the text, and mask them and its code.

    With `numbered`, as in an answer, `[1]` is a marker too. It stops once it has more than `most` of either.
    """
    backticks = _backtick_runs(text) if "`" in text else {}
    inline = Inline("")
    parts, copied, position = [], 0, 0
    while candidate := _MAY_START.search(text, position):
        start = candidate.start()
        token = (numbered and _NUMBERED.match(text, start)) or _TOKEN.match(text, start)
        if not token:
            position = candidate.end()
            continue
        mask = _take(token, inline, backticks)
        if not mask:
            position = token.end()
            continue
        parts += [text[copied:start], mask]
        copied = position = start + len(mask)
        if most is not None and max(len(inline.markers), len(inline.wikilinks)) > most:
            break
    inline.masked = "".join(parts) + text[copied:]
    return inline


def _backtick_runs(text: str) -> dict[int, list[int]]:
    """Return where the runs of backticks start, by their length."""
    runs = defaultdict(list)
    for run in re.finditer("`+", text):
        runs[len(run[0])].append(run.start())
    return runs


def _take(token: re.Match[str], inline: Inline, backticks: dict[int, list[int]]) -> str:
    """Add the token to `inline`, and return the mask that starts where it does. An escape has none."""
    start, end = token.span()
    match token.lastgroup:
        case "marker":
            inline.markers.append(Found(start, end, token["marker"]))
        case "unclosed":
            inline.markers.append(Found(start, end, token[0][2:], "unclosed"))
        case "footnote":
            inline.markers.append(Found(start, end, token["footnote"].lower(), "footnote"))
        case "numbers":
            inline.markers.append(Found(start, end, token["numbers"], "number"))
        case "link":
            if not token["embed"]:
                inline.wikilinks.append(Found(start, end, token["link"]))
            return "[[" + "X" * (end - start - 4) + "]]"
        case "ticks":
            return _code_mask(start, end, backticks.get(end - start, []))
        case _:
            return ""
    return MARK * (end - start)


def _code_mask(start: int, end: int, runs_as_long: list[int]) -> str:
    """Return the mask of the code span that these backticks open, or nothing if it never closes."""
    closing = bisect_left(runs_as_long, end)
    if closing == len(runs_as_long):
        return ""
    code_end = runs_as_long[closing] + end - start
    return "X" * (code_end - start)
