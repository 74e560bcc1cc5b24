"""Cuts evidence that is too long for a judge into windows, and puts the likeliest first."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pincite._core.language.terms import terms

MOST_WINDOWS = 16

_PIECES = 4  # to a window. Each window repeats the last piece of the one before.
# Where to cut, best first. Each takes all that it can.
_CUTS = [re.compile(rf"(?s).+(?:{end})") for end in (r"[.!?][\"'”’)]?\s|[。！？]|\n\s*\n", r"[\r\n]", r"\s")]


class _Pieces:
    def __init__(self, text: str, size: int) -> None:
        self.texts = list(_cut(text, size))
        self.holding: dict[str, list[int]] = {}
        for number, piece in enumerate(self.texts):
            for term in set(terms(piece)):
                self.holding.setdefault(term, []).append(number)


def _cut(text: str, size: int) -> Iterator[str]:
    start = 0
    while len(text) - start > size:
        ends = (match.end() for cut in _CUTS if (match := cut.match(text, start + size // 3, start + size)))
        end = next(ends, start + size)
        yield text[start:end]
        start = end
    yield f"{text[start:]}\n"


class Windows:
    """Remembers the texts that it has cut, so one serves for a batch of pairs."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._pieces = lru_cache(64)(lambda text: _Pieces(text, size // _PIECES))

    def of(self, claim: str, evidence: Sequence[str]) -> tuple[list[str], bool]:
        """The windows to read, in order, and whether they hold all the evidence."""
        if sum(map(len, evidence)) <= self._size:
            return ["\n".join(text.strip() for text in evidence)], True
        pieces: list[str] = []
        holding: dict[str, list[int]] = {term: [] for term in terms(claim)}
        for own in map(self._pieces, evidence):
            for term, numbers in holding.items():
                numbers += [len(pieces) + number for number in own.holding.get(term, ())]
            pieces += own.texts
        runs = list(self._runs(pieces))
        runs_of: dict[int, list[int]] = {}
        for run, numbers_in in enumerate(runs):
            for number in numbers_in:
                runs_of.setdefault(number, []).append(run)
        piece_weights, run_weights = Counter[int](), Counter[int]()
        for numbers in filter(None, holding.values()):
            rarity = round(1000 * math.log(1 + len(pieces) / len(numbers)))
            piece_weights.update(dict.fromkeys(numbers, rarity))
            run_weights.update({run: rarity for number in numbers for run in runs_of[number]})
        best = heapq.nlargest(MOST_WINDOWS, range(len(runs)), key=run_weights.__getitem__)
        windows = ["".join(pieces[number] for number in runs[run]) for run in best]
        # A claim may rest on places that are far apart, so the best pieces are also read together.
        together = sorted(number for number, _ in piece_weights.most_common(_PIECES))
        windows.insert(1, "\n".join(pieces[number].strip() for number in together))
        return list(dict.fromkeys(filter(None, map(str.strip, windows)))), len(best) == len(runs)

    def _runs(self, pieces: list[str]) -> Iterator[range]:
        start = used = 0
        for number, piece in enumerate(pieces):
            if used + len(piece) > self._size:
                yield range(start, number)
                start, used = number - 1, len(pieces[number - 1])
            used += len(piece)
        yield range(start, len(pieces))
