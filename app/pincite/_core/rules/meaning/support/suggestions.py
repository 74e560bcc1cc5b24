"""The lines to cite instead, and whether they are so clearly the ones that a program may put them in."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from pincite._core.language.vocabulary import weight
from pincite._core.locating.places import describe
from pincite._core.model.draft import Draft, Fault, Marker, Move
from pincite._core.model.refs import Locator
from pincite._core.model.text import Span
from pincite._core.rules.meaning.support.cited import Cited, Group

if TYPE_CHECKING:
    from pincite._core.rules.meaning.support.lines import Fit

_WORTH_SHOWING = 0.4
_CLEAR = 0.6
_MOST_SOURCES = 8
_EXCERPT = 120
_LONGEST_TARGET = 20_000


@dataclass(frozen=True)
class Better:
    cited: Cited
    fit: "Fit"
    clear: bool
    """It has most of the words, and no other place comes near."""


def best_lines(group: Group, words: set[str], sentences: int = 1) -> Better | None:
    fits = [
        (fit, cited) for cited in group.sources[:_MOST_SOURCES] for fit in cited.reading.lines.fits(words, sentences)
    ]
    fits.sort(key=lambda each: -each[0].share)
    if not fits:
        return None
    (best, cited), second = fits[0], fits[1][0].share if len(fits) > 1 else 0
    known = group.in_context(words) - best.shared
    share = weight(best.shared) / weight(words - known)
    if share < _WORTH_SHOWING or weight(best.shared) < min(1.4, weight(words)):
        return None
    return Better(cited, best, share >= _CLEAR and weight(best.shared) >= 2.4 and second <= 0.75 * best.share)


def is_cited(group: Group, source: str, span: Span) -> bool:
    inside = (c for c in group.cited if c.source == source and not c.whole)
    return any(cited.span.start <= span.start and span.end <= cited.span.end for cited in inside)


def says(cited: Cited, span: Span, near: int | None = None) -> str:
    """`near` is the offset that the excerpt must show."""
    start = span.start if near is None or near - span.start < _EXCERPT - 40 else near - _EXCERPT // 2
    end = min(span.end, start + _EXCERPT)
    excerpt = " ".join(cited.reading.text.value[start:end].split())
    return f'{describe(cited.source, span)} says "{"…" * (start > span.start)}{excerpt}{"…" * (end < span.end)}"'


class Suggester:
    def __init__(self, draft: Draft, passes: Callable[[Group], bool]) -> None:
        self._draft, self._passes = draft, passes
        self._has_markers = draft.kind == "page" and not draft.structured
        self._moves: dict[Group, Move | None] = {}

    def pointing(
        self, fault: Fault, cited: Cited, span: Span, near: int | None = None, moving: Group | None = None
    ) -> Fault:
        """Adds what those lines say, and how to cite them. `moving` is the group whose range might move there."""
        lines = None if span.page else (span.start_line, span.end_line)
        pages = (span.page, span.page) if span.page else None
        ref = Locator(cited.source, cited.load().number, lines, pages=pages).ref
        suggestion = describe(cited.source, span) if self._has_markers else ref
        move = self.move(moving) if moving else None
        first, last = (move and move.new.source == cited.source and move.new.lines) or (0, 0)
        move = move if first <= span.end_line and span.start_line <= last else None
        return replace(fault, message=f"{fault.message} {says(cited, span, near)}", suggestion=suggestion, move=move)

    def move(self, group: Group) -> Move | None:
        """A range is moved for all the claims that it covers, so the new one must fit them together."""
        if group not in self._moves:
            self._moves[group] = self._move(group) if self._has_markers and not group.on_trial else None
        return self._moves[group]

    def _move(self, group: Group) -> Move | None:
        better = best_lines(group, group.words, len(group.statements))
        if better is None or better.fit.span.page or is_cited(group, better.cited.source, better.fit.span):
            return None
        old, span = better.cited, better.fit.span
        if not (old.marker and old.locator) or sum(cited.source == old.source for cited in group.cited) > 1:
            return None
        version = old.locator.version and old.load().number
        new = replace(old.locator, version=version, lines=(span.start_line, span.end_line), chars=None)
        alone = self._uses[self._draft.written(old.marker)] == len(group.statements)
        return Move(old.marker, old.locator, new, better.clear and alone and self._loses_nothing(group, old, span))

    @cached_property
    def _uses(self) -> Counter[Marker]:
        return Counter(self._draft.written(marker) for claim in self._draft.claims for marker in claim.markers)

    def _loses_nothing(self, group: Group, old: Cited, span: Span) -> bool:
        from pincite._core.rules.meaning.support import numbers

        if span.end - span.start > _LONGEST_TARGET or (old.locator and old.locator.quotes):
            return False
        new = Cited(old.source, span, False, old.reading.passage(span), old.load)
        after = replace(group, cited=[new if cited is old else cited for cited in group.cited], on_trial=True)
        for statement in group.statements:
            had, has = weight(group.shared(statement.words)), weight(after.shared(statement.words))
            if has < (0.5 * had if old.whole else had) or numbers.contradicted(statement, group):
                return False
        return self._passes(after)
