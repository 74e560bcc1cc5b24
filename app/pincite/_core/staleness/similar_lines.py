"""Finds what a cited text has probably become, in the same section or in what that has been renamed to."""

from itertools import islice

from rapidfuzz import fuzz, process

from pincite._core.model.names import shorten
from pincite._core.model.saved_context import Setting, plain
from pincite._core.model.text import Span
from pincite._core.staleness.anchors import Cited
from pincite._core.staleness.indexed_text import IndexedText

_LONGEST_COMPARISON = 2_000
_MOST_LINES_TRIED, _MOST_STARTS = 2_000, 20
_SURROUNDINGS = 300  # characters


def most_similar_lines(old: IndexedText, cited: Cited, new: IndexedText, old_is_whole: bool = True) -> Span | None:
    """Return the run of lines that is most like the cited text. It is only ever a suggestion."""
    start, end = old.offsets(cited.span)
    quote, lines = old.text.value[start:end][:_LONGEST_COMPARISON], new.lines[: new.text.line_count]
    if not quote.strip() or not lines:
        return None
    wanted, was = old.text.value[start:end].split("\n"), min(cited.span.start_line, len(lines)) - 1
    longest = max(range(len(wanted)), key=lambda index: len(wanted[index]))
    line = wanted[longest][:_LONGEST_COMPARISON]
    alike = process.extract(line, lines, scorer=fuzz.ratio, limit=_MOST_LINES_TRIED, score_cutoff=40)
    sections = _Sections(old, cited, new, old_is_whole)
    starts = (max(0, index - longest) for _, _, index in alike)
    allowed = {was, *islice((start for start in starts if sections.allow(start, start + 1)), _MOST_STARTS)}
    windows = {
        (max(0, start + shift), min(len(lines), max(0, start + shift) + size))
        for start in allowed
        for shift in (0, -1, 1)
        for size in range(max(1, len(wanted) - 2), len(wanted) + 3)
        if start + shift < len(lines)
    }

    def fit(window: tuple[int, int]) -> tuple[float, int, int]:
        text = "\n".join(lines[window[0] : window[1]])[:_LONGEST_COMPARISON]
        return fuzz.ratio(quote, text), -abs(window[1] - window[0] - len(wanted)), -abs(window[0] - was)

    best = max((window for window in sorted(windows) if sections.allow(*window)), key=fit, default=None)
    return new.original.lines(best[0] + 1, best[1]) if best and fit(best)[0] >= 50 else None


def then_and_now(old: IndexedText, span: Span, new: IndexedText, longest: int) -> tuple[str, str] | None:
    """Return a span's text and what is most like it now, each after its context if that has changed."""
    setting = old.settings.of(span)
    like = most_similar_lines(old, Cited(span, setting), new)
    if like is None:
        return None
    texts = [shorten(text, longest) for text in (old.original[span], new.original[like])]
    contexts = describe_context(old, span, setting), describe_context(new, like, new.settings.of(like))
    if contexts[0] != contexts[1]:
        texts = [f"{context}\n{text}" if context else text for context, text in zip(contexts, texts, strict=True)]
    return texts[0], texts[1]


class _Sections:
    """Says which lines of the new text are in the cited section."""

    def __init__(self, old: IndexedText, cited: Cited, new: IndexedText, old_is_whole: bool) -> None:
        self._old, self._cited, self._new, self._old_is_whole = old, cited, new, old_is_whole
        self._renamed: dict[tuple[tuple[str, ...], ...], bool] = {}

    def allow(self, first: int, end: int) -> bool:
        """The lines are counted from 0, and `end` is not one of them."""
        span = self._new.original.lines(first + 1, end)
        setting = self._new.settings.of(span)
        if self._cited.is_in(setting):
            return True
        key = setting.headings, setting.lead_ins
        if key not in self._renamed:
            was = self._cited.setting
            self._renamed[key] = _is_new(setting, was, self._old) and _is_new(was, setting, self._new)
        # An excerpt does not show which other sections there were, so the text around must be much the same.
        return self._renamed[key] and (self._old_is_whole or self._has_like_surroundings(span))

    def _has_like_surroundings(self, span: Span) -> bool:
        then, now = (
            text.original.value[max(0, at.start - _SURROUNDINGS) : at.end + _SURROUNDINGS][:_LONGEST_COMPARISON]
            for text, at in ((self._old, self._cited.span), (self._new, span))
        )
        return fuzz.ratio(then, now) >= 75


def _is_new(setting: Setting, other: Setting, text: IndexedText) -> bool:
    """Return whether the text has nothing of what sets a setting apart from the other, which is one of the text's."""
    headings = set(plain(setting.headings)) - set(plain(other.headings))
    if headings:
        return headings.isdisjoint(text.settings.all_headings)
    own = (each for each in setting.lead_ins if plain((each,))[0] not in plain(other.lead_ins))
    # A lead-in that has only grown, or lost some words, is still the same one.
    return all(each not in text.unwrapped.value or any(each in longer for longer in other.lead_ins) for each in own)


def describe_context(text: IndexedText, span: Span, setting: Setting) -> str | None:
    """Return a span's context on one line, for a person to read."""
    before, after = text.rest_of_sentence(span)
    sentence = [f"{before} […] {after}".strip()] if before or after else []
    return " › ".join([*setting.headings, *setting.lead_ins, *sentence]) or None
