"""Finds the lines of a source that fit a claim."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from rank_bm25 import BM25Plus

from pincite._core.language.vocabulary import weight, words_in
from pincite._core.model.text import Span, Text

_CANDIDATES = 16
_MOST_POSTINGS = 200
_MOST_LINES = 60
_SEEDS = 2
_RAREST = 24


@dataclass(frozen=True, slots=True)
class Fit:
    span: Span
    shared: set[str]
    share: float
    """How much of the claim's words it has."""


class LineFinder:
    def __init__(self, text: Text, first_line: int, is_code: bool) -> None:
        self._text = text
        self._numbers: list[int] = []
        self._words: list[set[str]] = []
        self._headings: set[int] = set()
        self._postings: dict[str, list[int]] = defaultdict(list)
        for number in range(first_line, text.line_count + 1):
            line = text.value[text.line_start(number) : text.line_end(number)]
            if words := words_in(line):
                position = len(self._numbers)
                self._numbers.append(number)
                self._words.append(words)
                if line.startswith("#") and not is_code:
                    self._headings.add(position)
                    continue
                for word in words:
                    self._postings[word].append(position)
        if self._words:
            # Okapi's weights are zero or less in a source of two or three lines.
            self._ranking = BM25Plus(self._words)
            self._ranking.doc_len = np.array(self._ranking.doc_len)

    def fits(self, words: set[str], sentences: int = 1) -> list[Fit]:
        """Return runs of lines that do not overlap, the best first."""
        known = sorted(words & self._postings.keys(), key=lambda word: (len(self._postings[word]), word))[:_RAREST]
        # BM25 visits every line that it is given, so it gets those with most of the rarer words.
        hits: Counter[int] = Counter()
        for word in known:
            hits.update(self._postings[word][:_MOST_POSTINGS])
        candidates = sorted(hits, key=hits.__getitem__, reverse=True)[: _CANDIDATES * min(sentences, 4)]
        if not candidates:
            return []
        scores = dict(zip(candidates, self._ranking.get_batch_scores(known, candidates), strict=True))
        seeds = sorted(candidates, key=lambda line: (-scores[line], line))[: _SEEDS + min(sentences, 8)]
        grown = [self._grow(seed, words, min(2 + 2 * sentences, _MOST_LINES)) for seed in seeds]
        fits: list[Fit] = []
        for fit in sorted(grown, key=lambda fit: (-fit.share, fit.span.end_line - fit.span.start_line)):
            if all(fit.span.end <= other.span.start or other.span.end <= fit.span.start for other in fits):
                fits.append(fit)
        return fits

    def _grow(self, seed: int, words: set[str], most: int) -> Fit:
        """Take in the lines beside it while they add to the claim's words, since a sentence may be wrapped."""
        first = last = seed
        shared, whole = words & self._words[seed], weight(words)
        least = max(1, whole / (2 * most))
        while last - first + 1 < most and whole - weight(shared) >= least:
            gains = {
                position: weight((words - shared) & self._words[position]) / distance
                for position, distance in ((last + 1, 1), (first - 1, 1), (last + 2, 2), (first - 2, 2))
                if 0 <= position < len(self._words) and position not in self._headings
            }
            best = max(gains, key=gains.__getitem__, default=seed)
            if gains.get(best, 0) < least:
                break
            first, last = min(first, best), max(last, best)
            shared = {word for position in range(first, last + 1) for word in words & self._words[position]}
        return Fit(self._text.lines(self._numbers[first], self._numbers[last]), shared, weight(shared) / whole)
