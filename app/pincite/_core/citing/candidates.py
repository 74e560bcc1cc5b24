"""Cuts passages into sentences and rows, and ranks those by the words that they share with a claim."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from pincite._core.citing.passages import Passage
from pincite._core.judging.cited_text import setting_of, text_of
from pincite._core.language.pronouns import is_question, refers_back
from pincite._core.language.terms import terms
from pincite._core.locating.context import Outline
from pincite._core.model.text import Span
from pincite._core.search.extracts import extracts

_RANKED = 10
# What a term counts for in a title or a heading, and what one of the sentence before a claim does.
_IN_SETTING, _OF_ANTECEDENT = 0.7, 0.4
_PER_OTHER_TERM = 0.003  # so that a long sentence does not win by its length


@dataclass(frozen=True, eq=False)
class Candidate:
    """The least that can be cited alone: a row, or a sentence with the one before it if it needs that."""

    passage: Passage
    own_terms: frozenset[str]
    all_terms: frozenset[str]
    """With those of its title, headings and lead-in."""


def candidates_in(passage: Passage, language: str) -> list[Candidate]:
    found = (as_candidate(replace(passage, span=span), language) for span in _spans(passage))
    return [candidate for candidate in found if candidate.own_terms]


def as_candidate(passage: Passage, language: str) -> Candidate:
    own = frozenset(terms(text_of(passage.version, passage.span), language))
    return Candidate(passage, own, own.union(terms(setting_of(passage.version, passage.span), language)))


def _spans(passage: Passage) -> Iterator[Span]:
    text, outline, within = passage.version.text, passage.version.derived(Outline), passage.span
    first = max(within.start_line, outline.first_line)
    if first > min(within.end_line, text.line_count):
        return
    if outline.is_code or outline.delimited:
        rows = (row for row in outline.rows(first, within.end_line) if not _is_header(outline, row))
        yield from (text.span(max(row.start, within.start), min(row.end, within.end)) for row in rows)
        return
    offset, above = max(within.start, text.line_start(first)), None
    for piece in extracts(text.value[offset : within.end]):
        span = text.span(offset + piece.start, offset + piece.end)
        if piece.is_heading or _is_header(outline, span):
            above = None
            continue
        leans = above and not piece.is_row and (refers_back(text[span]) or is_question(text[above]))
        if not is_question(text[span]):
            yield _as_lines(passage, above.start if above and leans else span.start, span.end)
        above = span


def _is_header(outline: Outline, span: Span) -> bool:
    return outline.header_line(span.start_line) is not None and not outline.is_row(span.start_line)


def _as_lines(passage: Passage, start: int, end: int) -> Span:
    """Return a span, as whole lines if they have no other word and are in the passage."""
    text = passage.version.text
    span = text.span(start, end)
    lines = text.lines(span.start_line, span.end_line)
    is_inside = passage.span.start <= lines.start and lines.end <= passage.span.end
    if not is_inside or (lines.end - lines.start) - (end - start) > 20:
        return span
    rest = text.value[lines.start : start] + text.value[end : lines.end]
    return span if any(map(str.isalnum, rest)) else lines


class Pool:
    """Candidates, indexed by their terms. One pool may serve many claims."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self._holding: dict[str, list[Candidate]] = defaultdict(list)
        # Refs may overlap.
        distinct = {(each.passage.locator, each.passage.text): each for each in candidates}
        self._size = len(distinct)
        for candidate in distinct.values():
            for term in candidate.all_terms:
                self._holding[term].append(candidate)

    def weight(self, term: str) -> float:
        """Return more for a rarer term."""
        return math.log(2 + self._size / max(len(self._holding.get(term, ())), 1))

    def best(self, wanted: frozenset[str], antecedent: frozenset[str]) -> list[Candidate]:
        """Return the likeliest first. `antecedent` has the terms of what a pronoun in the claim may stand for."""
        scores: dict[Candidate, float] = defaultdict(float)
        for term in sorted(wanted):
            weight = self.weight(term)
            for candidate in self._holding.get(term, ()):
                scores[candidate] += weight if term in candidate.own_terms else _IN_SETTING * weight
        for candidate in scores:
            scores[candidate] += _OF_ANTECEDENT * sum(map(self.weight, sorted(antecedent & candidate.all_terms)))
            scores[candidate] /= 1 + _PER_OTHER_TERM * len(candidate.own_terms - wanted)
        return heapq.nlargest(_RANKED, scores, key=scores.__getitem__)
