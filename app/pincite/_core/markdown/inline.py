"""Finds markers and wikilinks in one block's text, and leaves inline code alone."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from pincite._core.language.sentences import MARK

_MAY_START = re.compile(r"[\\`^\[!【［]")  # far quicker to look for than a whole token
_TOKEN = re.compile(
    r"\\[!-~]|(?P<ticks>`++)"
    r"|\^\[(?P<marker>(?:[^\[\]]++|\[[^\[\]]*+\])*+)\]|(?P<unclosed>\^\[[^\s\[]*+)"
    r"|\[\^(?P<footnote>[^\s\[\]]++)\]|(?P<embed>!)?\[\[(?P<link>[^\[\]]++)\]\]"
)
_NUMBERS = r"[0-9]{1,3}(?: ?[,;，–-] ?[0-9]{1,3}){0,100}"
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
    """With `numbered`, as in an answer, `[1]` is a marker too. It gives up past `most` markers, or wikilinks."""
    runs: dict[int, list[int]] = defaultdict(list)
    for run in re.finditer("`+", text) if "`" in text else ():
        runs[len(run[0])].append(run.start())
    inline = Inline("")
    parts, copied, position = [], 0, 0
    while candidate := _MAY_START.search(text, position):
        match = (numbered and _NUMBERED.match(text, candidate.start())) or _TOKEN.match(text, candidate.start())
        if not match:
            position = candidate.end()
            continue
        start, position = match.span()
        if match.re is _NUMBERED:
            inline.markers.append(Found(start, position, match["numbers"], "number"))
            mask = MARK * (position - start)
        elif ticks := match["ticks"]:
            same = runs[len(ticks)]
            following = bisect_left(same, position)
            if following == len(same):
                continue
            position = same[following] + len(ticks)
            mask = "X" * (position - start)
        elif match["link"]:
            if not match["embed"]:
                inline.wikilinks.append(Found(start, position, match["link"]))
            mask = "[[" + "X" * (position - start - 4) + "]]"
        elif match[0][0] == "^" or match["footnote"]:
            if match["footnote"]:
                inline.markers.append(Found(start, position, match["footnote"].lower(), "footnote"))
            elif match["unclosed"]:
                inline.markers.append(Found(start, position, match[0][2:], "unclosed"))
            else:
                inline.markers.append(Found(start, position, match["marker"]))
            mask = MARK * (position - start)
        else:
            continue
        parts += [text[copied:start], mask]
        copied = position
        if most is not None and max(len(inline.markers), len(inline.wikilinks)) > most:
            break
    inline.masked = "".join(parts) + text[copied:]
    return inline
