"""Cuts a source into the passages that search serves. Citations never name a passage, so this is free to change."""

import hashlib
import re
from collections.abc import Iterator

from pincite._core.locating.context import REACH, Outline
from pincite._core.locating.delimited import LONGEST_ROW
from pincite._core.locating.headings import without_hashes
from pincite._core.markdown.frontmatter import source_body_start
from pincite._core.model.text import Span, with_lf

LONGEST = 1_000
"""In characters of English, which is about what a 256-token window holds beside a title."""

# Where to cut, best first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"[\r\n](?=#{1,6} )", r"\n[ \t\r]*\n|\r\r", r"[\r\n]", r"[.!?]\s|[。！？]", r"\s")
]
# The same for a text with no CR. A pattern that starts with one character is searched for much sooner.
_LF_BREAKS = [*map(re.compile, (r"\n(?=#{1,6} )", r"\n[ \t]*\n", r"\n")), *_BREAKS[3:]]
_LETTERS_IN_A_TOKEN, _DIGITS_IN_A_TOKEN = 8, 3  # roughly as a subword tokenizer cuts
_SPACES = bytes(byte for byte in range(128) if chr(byte).isspace())
_OTHER_SPACE = re.compile(r"[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
# Tables for `bytes.translate`, which leave 1 for each letter, or each digit, and 0 for anything else.
_LETTERS = b"".join(b"%d" % bytes([byte]).isalpha() for byte in range(256))
_DIGITS = b"".join(b"%d" % bytes([byte]).isdigit() for byte in range(256))
_MOST_TOKENS = 210
_MOST_TITLES, _LONGEST_HEADER = 3, 3_000
_RUN_OF_SPACES = re.compile("  +")
_TEXT = re.compile(r"[^\s\ufeff]")


def passages(outline: Outline) -> Iterator[Span]:
    """Yield passages that hold all the text below any frontmatter."""
    text, value = outline.text, outline.text.value
    plain, breaks = (with_lf(value), _BREAKS) if "\r" in value else (value, _LF_BREAKS)
    position = text.line_start(plain.count("\n", 0, source_body_start(outline.source, plain)) + 1)
    # No passage runs over the end of a PDF's page, so that each can say which page it is on.
    for end in [end for _, end in text.layout.pages] or [len(value)]:
        while first := _TEXT.search(value, position, end):
            start = first.start()
            if outline.delimited:  # a row may start with a tab
                start = max(position, text.line_start(text.line_at(start)))
            position, rest = end, end - start
            room = _room(value[start : min(end, start + LONGEST)])
            if rest > room:
                # Only the last two are evened out, so that adding text leaves the earlier ones, and their vectors.
                even = rest // 2 if rest <= 2 * room else room
                position = _cut(value, breaks, start + even // 2, start + room, start + even)
                position = min(_between_rows(outline, first.start(), position), end)
            if length := len(value[start:position].rstrip()):
                yield text.span(start, start + length)


def _between_rows(outline: Outline, start: int, cut: int) -> int:
    """Move a cut out of a table's row: to its start, or to its end if the passage opens with it."""
    line = outline.text.line_at(cut)
    if outline.header_line(line) is None:
        return cut
    row = outline.row_at(line)
    if cut >= row.end or row.end - row.start > LONGEST_ROW:
        return cut
    return row.start if row.start > start else row.end


def context_of(outline: Outline, passage: Span) -> str:
    """Return the headings above a passage on one line, and on the next the header of the table that it starts in."""
    if passage.start_line == 1 and passage.start <= 1:
        return ""
    titles, header = outline.headings_above(passage), outline.header_line(passage.start_line)
    if header and outline.delimited:
        titles = tuple(title[:REACH] for title in outline.delimited.titles[:_MOST_TITLES])
    lines = [" > ".join(map(without_hashes, titles))]
    if header and header < passage.start_line:
        row = outline.row_at(header)
        written = outline.text.value[row.start : min(row.end, row.start + _LONGEST_HEADER + 1)]
        if len(written) > _LONGEST_HEADER:
            written = f"{written[:_LONGEST_HEADER]}…"
        lines.append(with_lf(written).replace("\n", " "))
    return "\n".join(filter(None, lines))


def wording_of(context: str, passage: str) -> str:
    """Return a digest that copies share: the same words in the same context, however they are wrapped."""
    unwrapped = with_lf(f"{context}\0{passage}").replace("\n", " ")
    if "  " in unwrapped:
        unwrapped = _RUN_OF_SPACES.sub(" ", unwrapped)
    return hashlib.sha256(unwrapped.encode()).hexdigest()[:32]


def _room(text: str) -> int:
    """Return how many characters fit: fewer where nearly each is a token, as in CJK text, code and tables."""
    tokens = count_tokens(text)
    return LONGEST if tokens <= _MOST_TOKENS else len(text) * _MOST_TOKENS // tokens


def count_tokens(text: str) -> int:
    """Return the number of short runs of ASCII letters, of short runs of digits, and of other visible characters."""
    plain = f"{text} ".encode("ascii", "replace")
    tokens = len(plain.translate(None, _SPACES)) - (0 if text.isascii() else len(_OTHER_SPACE.findall(text)))
    for table, longest in ((_LETTERS, _LETTERS_IN_A_TOKEN), (_DIGITS, _DIGITS_IN_A_TOKEN)):
        bits = int(plain.translate(table), 2)
        tokens += _count_runs(bits, longest) - bits.bit_count()
    return tokens


def _count_runs(bits: int, longest: int) -> int:
    """Return the number of runs of ones, where a run that is longer than `longest` is cut into several."""
    runs, starts = 0, bits & ~(bits << 1)
    while starts:
        runs += starts.bit_count()
        for _ in range(longest):
            starts = starts << 1 & bits
    return runs


def _cut(value: str, breaks: list[re.Pattern[str]], earliest: int, latest: int, ideal: int) -> int:
    for pattern in breaks:
        if ends := [match.end() for match in pattern.finditer(value, earliest, latest)]:
            return min(ends, key=lambda end: abs(end - ideal))
    return ideal
