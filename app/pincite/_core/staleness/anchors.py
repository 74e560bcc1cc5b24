"""Finds a cited span again in a later version of its source.

The text must be the same but for line endings. Where it stands more than once in either version, the lines around it
must single out one place; when they do not, the span is stale.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from pincite._core.contracts import Contract
from pincite._core.language.quotes import cuts_a_word
from pincite._core.model.evidence import Version
from pincite._core.model.policy import Policy
from pincite._core.model.text import BOM, Span, Text, with_lf

_CONTEXT_LINES = 12
_CONTEXT_CHARS = 200
_MOST_LOOKALIKES = 500
_LONGEST_INDEXED_LINE = 10_000

_Context = tuple[list[str], list[str]]
"""What stands before and after a span, nearest first."""


class _Edges(NamedTuple):
    """How a span starts and ends. The same text elsewhere is a copy of it only if it has the same edges."""

    whole_lines: bool
    cuts_words: tuple[bool, bool]


class IndexedText:
    """The text of one version, with its lines ending in LF and an index of them."""

    def __init__(self, original: Text) -> None:
        self.original = original
        self.text = Text(with_lf(original.value.removeprefix(BOM)))
        self._contexts: dict[tuple[int, int], _Context] = {}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.value.split("\n")

    @cached_property
    def line_numbers(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, line in enumerate(self.lines, 1):
            numbers[line].append(number)
        return numbers

    def beside(self, line: int, step: int) -> str | None:
        """Return the nearest line with text above (-1) or below (1)."""
        near = range(line - 1 + step, line - 1 + step * _CONTEXT_LINES, step)
        return next((self.lines[n] for n in near if 0 <= n < len(self.lines) and self.lines[n].strip()), None)

    def is_whole_lines(self, start: int, end: int) -> bool:
        value = self.text.value
        return (start == 0 or value[start - 1] == "\n") and value[end : end + 1] in ("", "\n")

    def occurrences(self, quote: str, edges: _Edges) -> list[int]:
        """Return where the quote stands with those edges. It stops at one more than `_MOST_LOOKALIKES`."""
        value = self.text.value
        if edges.whole_lines:
            lines = quote.split("\n")
            rarest = min(range(len(lines)), key=lambda index: len(self.line_numbers.get(lines[index], ())))
            numbers = self.line_numbers.get(lines[rarest], ())
            starts = (self.text.line_start(number - rarest) for number in numbers if number > rarest)
            exact = (s for s in starts if value.startswith(quote, s) and self.is_whole_lines(s, s + len(quote)))
            return list(islice(exact, _MOST_LOOKALIKES + 1))
        found: list[int] = []
        start = -1
        while len(found) <= _MOST_LOOKALIKES and (start := value.find(quote, start + 1)) >= 0:
            if (cuts_a_word(value, start), cuts_a_word(value, start + len(quote))) == edges.cuts_words:
                found.append(start)
        return found

    def edges(self, start: int, end: int) -> _Edges:
        value = self.text.value
        return _Edges(self.is_whole_lines(start, end), (cuts_a_word(value, start), cuts_a_word(value, end)))

    def lookalikes(self, span: Span) -> int:
        """Return how many other places have the span's text."""
        start, end = (_convert(offset, self.original, self.text) for offset in (span.start, span.end))
        quote = self.text.value[start:end]
        return max(0, len(self.occurrences(quote, self.edges(start, end))) - 1) if quote.strip() else 0

    def context(self, start: int, end: int) -> _Context:
        if (start, end) not in self._contexts:
            reach = _CONTEXT_LINES * _CONTEXT_CHARS
            before = self.text.value[max(0, start - reach) : start].split("\n")[::-1]
            after = self.text.value[end : end + reach].split("\n")
            self._contexts[start, end] = _words(before, backwards=True), _words(after, backwards=False)
        return self._contexts[start, end]


def _words(lines: list[str], backwards: bool) -> list[str]:
    """Return the rest of the span's own line word by word, then whole lines."""
    own = lines[0].split()
    return (own[::-1] if backwards else own) + [line for line in lines[1:] if line.strip()][:_CONTEXT_LINES]


def _agreement(one: _Context, other: _Context) -> tuple[int, int]:
    """Return how far two contexts agree, before the span and after it."""
    return _common_start(one[0], other[0]), _common_start(one[1], other[1])


def _common_start(one: list[str], other: list[str]) -> int:
    count = 0
    for mine, theirs in zip(one, other, strict=False):
        if mine != theirs:
            break
        count += 1
    return count


def _convert(offset: int, source: Text, target: Text) -> int:
    """Return the same place in a text that differs only in its BOM and line endings."""
    if offset >= len(source.value):
        return len(target.value)
    line, column = source.place(offset)
    return min(target.line_start(line) + max(column - 1, 0), target.line_end(line))


class Change:
    """From one version of a source to a later one."""

    def __init__(self, old: IndexedText, new: IndexedText, same_file: bool = False, by_file: bool = False) -> None:
        self._old, self._new, self._same_file, self._by_file = old, new, same_file, by_file
        self._same_text = old.text.value == new.text.value

    @classmethod
    def between(cls, old: Version, new: Version, contract: Contract, policy: Policy) -> "Change":
        before, after = IndexedText(old.text), IndexedText(new.text)
        # A scan or a binary file has no text to compare.
        if contract.pins_bytes or not old.text.value:
            same_file = not set(old.blob_ids).isdisjoint(new.blob_ids)
        else:
            same_file = len({contract.substance(old.source, side.text.value) for side in (before, after)}) == 1
        return cls(before, after, same_file, contract.is_code or policy.on_source_change == "file")

    def anchor(self, span: Span, whole: bool, unseen_lookalikes: int = 0) -> Span | None:
        """Return where the span stands now, or None if it is stale.

        The old text may be an excerpt. `unseen_lookalikes` is then the number of other copies in all of that version.
        """
        old, new = self._old, self._new
        if (whole or self._by_file) and not self._same_file:
            return None
        if whole:
            return new.original.whole()
        if old.original.value == new.original.value:
            return replace(span, page=new.original.span(span.start, span.end).page)
        start, end = (_convert(offset, old.original, old.text) for offset in (span.start, span.end))
        found = start if self._same_text else self._find(start, end, unseen_lookalikes)
        if found is None:
            return None
        moved = new.original.span(*(_convert(at, new.text, new.original) for at in (found, found + end - start)))
        # A span that ends in an empty line holds no character of it, so its lines are counted and not looked up.
        moved = replace(moved, end_line=min(moved.start_line + span.end_line - span.start_line, new.text.line_count))
        return moved if with_lf(new.original[moved]) == with_lf(old.original[span]) else None

    def _find_by_its_lines(self, start: int, end: int) -> int | None:
        """Find part of a line through the index of lines, if its line is intact. That saves a scan of the text."""
        lines = self._old.text.span(start, end)
        whole = self._old.text.lines(lines.start_line, lines.end_line)
        if whole.end < end or whole.end - whole.start > _LONGEST_INDEXED_LINE:
            return None
        found = self._find(whole.start, whole.end, 0)
        return None if found is None else found + start - whole.start

    def _was_edited_in_place(self, start: int, end: int, found: int) -> bool:
        """Return whether other words now stand where the text stood. The same words elsewhere are a coincidence."""
        line_found = self._new.text.line_at(found)
        span = self._old.text.span(start, end)
        for edge, other_edge, step in ((span.start_line, span.end_line, -1), (span.end_line, span.start_line, 1)):
            neighbour = self._old.beside(edge, step)
            places = self._new.line_numbers.get(neighbour, []) if neighbour else []
            if len(places) == 1 and (successor := self._new.beside(places[0], -step)):
                own = self._old.lines[edge - 1]
                closed_up = successor in (own, self._old.beside(other_edge, -step))
                jumped_neighbour = (line_found - places[0]) * step > 0 and successor not in self._old.line_numbers
                if not closed_up and (jumped_neighbour or fuzz.ratio(successor[:200], own[:200]) >= 70):
                    return True
        return False

    def _find(self, start: int, end: int, unseen_lookalikes: int) -> int | None:
        """Return the offset in the new text of what was at `start:end` in the old, if there is no doubt of it."""
        quote = self._old.text.value[start:end]
        if not quote.strip():
            return None
        edges = self._old.edges(start, end)
        if (
            not edges.whole_lines
            and not unseen_lookalikes
            and (found := self._find_by_its_lines(start, end)) is not None
        ):
            return found
        before, now = self._old.occurrences(quote, edges), self._new.occurrences(quote, edges)
        if not now or max(len(before), len(now)) > _MOST_LOOKALIKES:
            return None
        if len(before) == len(now) == 1 and not unseen_lookalikes:
            return self._accept_only_copy(start, end, now[0])
        return self._choose_by_context(start, end, before, now, unseen_lookalikes)

    def _accept_only_copy(self, start: int, end: int, found: int) -> int | None:
        moved_alone = not any(_agreement(self._old.context(start, end), self._new.context(found, found + end - start)))
        return None if moved_alone and self._was_edited_in_place(start, end, found) else found

    def _choose_by_context(
        self, start: int, end: int, before: list[int], now: list[int], unseen_lookalikes: int
    ) -> int | None:
        """Return the copy in `now` whose context is most like the span's, unless another in `before` fits it too."""
        length, cited = end - start, self._old.context(start, end)
        best = self._best_fit(cited, now, length)
        if best is None:
            return None
        place = self._new.context(best, best + length)
        left, right = _agreement(cited, place)
        # With no rival to compare, only a place that fits on both sides is beyond doubt.
        if len(before) <= unseen_lookalikes and ((cited[0] and not left) or (cited[1] and not right)):
            return None
        a_copy_has_gone = len(now) < len(before)
        for rival in before:
            if rival == start:
                continue
            rival_left, rival_right = _agreement(self._old.context(rival, rival + length), place)
            if rival_left + rival_right >= left + right:
                return None
            # The copy that has gone may be the cited one, so no rival may fit better on either side.
            if a_copy_has_gone and (rival_left > left or rival_right > right):
                return None
        return best

    def _best_fit(self, cited: _Context, copies: list[int], length: int) -> int | None:
        """Return the copy in the new text whose context agrees most with `cited`. None on a tie, or if none agrees."""
        ranked = sorted((sum(_agreement(cited, self._new.context(at, at + length))), at) for at in copies)
        score, best = ranked[-1]
        is_tie = len(ranked) > 1 and ranked[-2][0] == score
        return None if score == 0 or is_tie else best
