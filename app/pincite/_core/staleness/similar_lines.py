"""Finds what a cited text has probably become."""

from rapidfuzz import fuzz, process

from pincite._core.model.text import LINE_END, Span, Text, with_lf

_LONGEST_COMPARISON = 2_000


def most_similar_lines(old: str | None, old_line: int, now: Text) -> Span | None:
    """Return the run of lines that is most like the old text. It is only ever a suggestion."""
    if not old or not now.line_count:
        return None
    lines = LINE_END.split(now.value)[: now.line_count]
    wanted = LINE_END.split(old)
    longest = max(range(len(wanted)), key=lambda index: len(wanted[index]))
    alike = process.extract(wanted[longest][:_LONGEST_COMPARISON], lines, scorer=fuzz.ratio, limit=20, score_cutoff=40)
    starts = {max(0, index - longest) for _, _, index in alike} | {min(old_line, len(lines)) - 1}
    quote, was = with_lf(old)[:_LONGEST_COMPARISON], old_line - 1
    windows = [
        (max(0, start + shift), min(len(lines), max(0, start + shift) + size))
        for start in starts
        for shift in (0, -1, 1)
        for size in range(max(1, len(wanted) - 2), len(wanted) + 3)
        if start + shift < len(lines)
    ]

    def fit(window: tuple[int, int]) -> tuple[float, int, int]:
        text = "\n".join(lines[window[0] : window[1]])[:_LONGEST_COMPARISON]
        return fuzz.ratio(quote, text), -abs(window[1] - window[0] - len(wanted)), -abs(window[0] - was)

    best = max(windows, key=fit)
    return now.lines(best[0] + 1, best[1]) if fit(best)[0] >= 50 else None
