"""Finds a cited span again in a later version of its source.

The text must be the same but for line endings. Where it stands more than once in either version, the lines around it
must single out one place; when they do not, the span is stale.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile

from pincite._core.contracts import Contract
from pincite._core.policy import Policy
from pincite._core.quotes import cuts_a_word
from pincite._core.text import BOM, Span, Text, with_lf

_CONTEXT_LINES = 12
_CONTEXT_CHARS = 200
_MOST_LOOKALIKES = 500

_Context = tuple[list[str], list[str]]


class _Side:
    """One version, with its lines ending in LF."""

    def __init__(self, original: Text) -> None:
        self.original = original
        self.text = Text(with_lf(original.value.removeprefix(BOM)))
        self._contexts: dict[tuple[int, int], _Context] = {}

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.value.split("\n")

    @cached_property
    def _line_numbers(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, line in enumerate(self._lines, 1):
            numbers[line].append(number)
        return numbers

    def is_whole_lines(self, start: int, end: int) -> bool:
        value = self.text.value
        return (start == 0 or value[start - 1] == "\n") and value[end : end + 1] in ("", "\n")

    def occurrences(self, quote: str, whole_lines: bool, cuts: tuple[bool, bool]) -> list[int]:
        """Up to one more than `_MOST_LOOKALIKES`."""
        value = self.text.value
        if whole_lines:
            lines = quote.split("\n")
            rarest = min(range(len(lines)), key=lambda index: len(self._line_numbers.get(lines[index], ())))
            numbers = self._line_numbers.get(lines[rarest], ())
            starts = (self.text.line_start(number - rarest) for number in numbers if number > rarest)
            exact = (s for s in starts if value.startswith(quote, s) and self.is_whole_lines(s, s + len(quote)))
            return list(islice(exact, _MOST_LOOKALIKES + 1))
        found: list[int] = []
        start = -1
        while len(found) <= _MOST_LOOKALIKES and (start := value.find(quote, start + 1)) >= 0:
            if (cuts_a_word(value, start), cuts_a_word(value, start + len(quote))) == cuts:
                found.append(start)
        return found

    def context(self, start: int, end: int) -> _Context:
        """The text before and after, nearest first."""
        if (start, end) not in self._contexts:
            reach = _CONTEXT_LINES * _CONTEXT_CHARS
            before = self.text.value[max(0, start - reach) : start].split("\n")[::-1]
            after = self.text.value[end : end + reach].split("\n")
            self._contexts[start, end] = _words(before, backwards=True), _words(after, backwards=False)
        return self._contexts[start, end]


def _words(lines: list[str], backwards: bool) -> list[str]:
    """The rest of the span's own line word by word, then whole lines."""
    own = lines[0].split()
    return (own[::-1] if backwards else own) + [line for line in lines[1:] if line.strip()][:_CONTEXT_LINES]


def _agreement(one: _Context, other: _Context) -> tuple[int, int]:
    before, after = (
        sum(takewhile(bool, map(str.__eq__, mine, theirs))) for mine, theirs in zip(one, other, strict=True)
    )
    return before, after


def _convert(offset: int, source: Text, target: Text) -> int:
    """The same place in a text that differs only in its BOM and line endings."""
    if offset >= len(source.value):
        return len(target.value)
    line, column = source.place(offset)
    return min(target.line_start(line) + max(column - 1, 0), target.line_end(line))


class Change:
    """From one version of a source to a later one."""

    def __init__(self, old: Text, new: Text, contract: Contract, policy: Policy) -> None:
        self._old, self._new = _Side(old), _Side(new)
        self._same_substance = contract.substance(self._old.text.value) == contract.substance(self._new.text.value)
        self._same_text = self._old.text.value == self._new.text.value
        self._by_file = policy.on_source_change == "file"

    def anchor(self, span: Span, whole: bool) -> Span | None:
        """Where the span stands now, or None if it is stale."""
        old, new = self._old, self._new
        if (whole or self._by_file) and not self._same_substance:
            return None
        if whole:
            return new.original.whole()
        if old.original.value == new.original.value:
            return span
        start, end = (_convert(offset, old.original, old.text) for offset in (span.start, span.end))
        found = start if self._same_text else self._find(start, end)
        if found is None:
            return None
        moved = new.original.span(*(_convert(at, new.text, new.original) for at in (found, found + end - start)))
        # A span that ends in an empty line holds no character of it, so its lines are counted and not looked up.
        moved = replace(moved, end_line=min(moved.start_line + span.end_line - span.start_line, new.text.line_count))
        return moved if with_lf(new.original[moved]) == with_lf(old.original[span]) else None

    def _find(self, start: int, end: int) -> int | None:
        old, new = self._old, self._new
        value = old.text.value
        quote, length = value[start:end], end - start
        if not quote.strip():
            return None
        shape = old.is_whole_lines(start, end), (cuts_a_word(value, start), cuts_a_word(value, end))
        before, now = old.occurrences(quote, *shape), new.occurrences(quote, *shape)
        if not now or max(len(before), len(now)) > _MOST_LOOKALIKES:
            return None
        if len(before) == len(now) == 1:
            return now[0]
        cited = old.context(start, end)
        ranked = sorted((sum(_agreement(cited, new.context(at, at + length))), at) for at in now)
        score, best = ranked[-1]
        if score == 0 or (len(ranked) > 1 and ranked[-2][0] == score):
            return None
        place = new.context(best, best + length)
        left, right = _agreement(cited, place)
        for rival in before:
            if rival != start:
                rival_left, rival_right = _agreement(old.context(rival, rival + length), place)
                # If a copy has gone, it may be the cited one: then no rival may fit better on either side.
                doubt = len(now) < len(before) and (rival_left > left or rival_right > right)
                if doubt or rival_left + rival_right >= score:
                    return None
        return best
