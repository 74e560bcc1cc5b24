"""Two texts against each other, by lines and by words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rapidfuzz.distance import Levenshtein

from pincite._core.model.text import BOM, LINE_END

MOST_CHANGES = 5_000
_CONTEXT = 2
_WORD = re.compile(r"\w+|\s+|.")
_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|\Z)")
Pieces = list[tuple[str, bool]]
"""Runs of text, and whether each is changed."""
_Block = tuple[str, int, int, int, int]


@dataclass(frozen=True)
class Row:
    kind: str
    """`same`, `removed`, `added`, or `gap` for unchanged lines that are left out."""
    old: int | None
    new: int | None
    pieces: Pieces


def _blocks(old: Sequence[str], new: Sequence[str]) -> list[_Block] | None:
    """Return runs that are `equal` or `changed`. None past MOST_CHANGES, which keeps the work linear."""
    if Levenshtein.distance(old, new, score_cutoff=MOST_CHANGES, score_hint=64) > MOST_CHANGES:
        return None
    blocks: list[_Block] = []
    for tag, old_start, old_end, new_start, new_end in Levenshtein.opcodes(old, new, score_hint=64).as_list():
        if tag != "equal" and blocks and blocks[-1][0] == "changed":
            _, old_start, _, new_start, _ = blocks.pop()
        blocks.append(("equal" if tag == "equal" else "changed", old_start, old_end, new_start, new_end))
    return blocks


def by_words(old: str, new: str) -> tuple[Pieces, Pieces]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    blocks = _blocks(before, after) or [("changed", 0, len(before), 0, len(after))]
    return (
        [("".join(before[start:end]), tag != "equal") for tag, start, end, _, _ in blocks if start < end],
        [("".join(after[start:end]), tag != "equal") for tag, _, _, start, end in blocks if start < end],
    )


def _lines(text: str) -> list[str]:
    lines = LINE_END.split(text.removeprefix(BOM))
    return lines if lines[-1] else lines[:-1]


def by_lines(old: str, new: str) -> list[Row] | None:
    """Return the rows of a diff: an empty list if no line differs, and None if too many do."""
    before, after = _lines(old), _lines(new)
    blocks = _blocks(before, after) if before != after else []
    return None if blocks is None else [row for block in blocks for row in _rows(before, after, block)]


def _rows(before: list[str], after: list[str], block: _Block) -> Iterator[Row]:
    tag, old_start, old_end, new_start, new_end = block
    if tag == "equal":
        size = old_end - old_start
        head = _CONTEXT if old_start or new_start else 0
        tail = _CONTEXT if old_end < len(before) or new_end < len(after) else 0
        shown = range(size) if size <= head + tail + 1 else [*range(head), -1, *range(size - tail, size)]
        for n in shown:
            if n < 0:
                yield Row("gap", None, None, [(f"{size - head - tail:,} unchanged lines", False)])
            else:
                yield Row("same", old_start + n + 1, new_start + n + 1, [(before[old_start + n], False)])
        return
    pairs = [
        by_words(old, new)
        if old and new and Levenshtein.normalized_similarity(old[:2_000], new[:2_000]) > 0.4
        else ([(old, False)], [(new, False)])
        for old, new in zip_longest(before[old_start:old_end], after[new_start:new_end], fillvalue="")
    ]
    yield from (Row("removed", old_start + n + 1, None, pairs[n][0]) for n in range(old_end - old_start))
    yield from (Row("added", None, new_start + n + 1, pairs[n][1]) for n in range(new_end - new_start))


def with_line_ends(edited: str, original: str) -> str:
    """Give each unchanged line back its own line end, and a new line the commonest. A browser sends only CRLF."""
    kept = _LINE.findall(original.removeprefix(BOM))
    usual = max(("\n", "\r\n", "\r"), key=[end for _, end in kept].count)
    lines = LINE_END.split(edited.removeprefix(BOM))
    ends = [usual] * (len(lines) - 1) + [""]
    for tag, old_start, old_end, new_start, new_end in _blocks([line for line, _ in kept], lines) or ():
        for old, new in zip(range(old_start, old_end), range(new_start, new_end), strict=False):
            if tag == "equal" and ends[new] and kept[old][1]:
                ends[new] = kept[old][1]
    for number in range(1, len(lines)):
        if ends[number - 1] == "\r" and not lines[number] and ends[number] == "\n":
            ends[number] = "\r"  # the two would read as one line end
    bom = BOM if original.startswith(BOM) else ""
    return bom + "".join(line + end for line, end in zip(lines, ends, strict=True))
