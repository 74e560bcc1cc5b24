"""Finds where a document's claims, markers and wikilinks stand in its text, and leaves a stand-in at each."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pincite._core.inputs.answer_sentences import sentences
from pincite._core.markdown.blocks import Block, parse_blocks
from pincite._core.markdown.frontmatter import body_start
from pincite._core.markdown.inline import Found, scan
from pincite._core.markdown.non_prose import FILLER, blank_out, find_non_prose
from pincite._core.model.text import BOM, Text, with_lf
from pincite._core.rules.meaning.answer_uncovered.coverage import most_like
from pincite._schemas import replies

# What opens a quote, a row, a heading, a list item or a code block.
_BLOCK_PREFIX = re.compile(r"(?:\s*+(?:[>|]|#{1,6} |[-*+] |[0-9]{1,9}[.)] |(?:```|~~~).*+\n))*+\s*+")
_FENCE = re.compile(r"[ \t>]*+(?:`{3,}|~{3,})")


@dataclass
class Placed:
    """In `text`, a stand-in is the nonce, a letter and a number between ⟦ and ⟧, which Markdown takes for punctuation.

    `o` and `c` open and close the claim at that position, and `w` is that one of `wikilinks`.
    """

    nonce: str = field(default_factory=lambda: secrets.token_hex(8))
    text: str = ""
    wikilinks: list[str] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)

    def stand_in(self, letter: str, number: int) -> str:
        return f"⟦{self.nonce}{letter}{number}⟧"


# The order of edits at one offset: a claim closes before the next opens, and opens before its wikilink.
_CLOSE, _OPEN, _REPLACE = range(3)


class _Edit(NamedTuple):
    start: int
    order: int
    end: int
    inserted: str


def place(body: str, claims: list[replies.Claim], is_page: bool, numbered: bool) -> Placed:
    """Return the body without its markers, and with a stand-in for each wikilink and at each end of each claim."""
    placed, text = Placed(), Text(with_lf(body.removeprefix(BOM)))
    if is_page:
        start = body_start(text.value)
        regions = find_non_prose(text.value, start)
        placed.footnotes = [text.value[region.start : region.end] for region in regions if region.label]
        text = Text(blank_out(text.value, [(0, start), *((region.start, region.end) for region in regions)]))
    edits = list(_inline_edits(text, placed, is_page, numbered))
    marker_starts = {edit.end: edit.start for edit in edits if not edit.inserted}
    for position, (start, end) in _spans(Text(body), text, claims, is_page):
        start, end = _trimmed(text, start, end, marker_starts)
        if start < end:
            edits.append(_Edit(start, _OPEN, start, placed.stand_in("o", position)))
        edits.append(_Edit(end, _CLOSE, end, placed.stand_in("c", position)))
    placed.text = _applied(text.value, edits).replace(FILLER, "")
    return placed


def _inline_edits(text: Text, placed: Placed, is_page: bool, numbered: bool) -> Iterator[_Edit]:
    """Yield the edits that delete markers and replace wikilinks. The wikilinks are added to `placed`."""
    for block in (inner for outer in parse_blocks(text) for inner in outer.walk() if inner.kind != "code"):
        inline = scan(block.content, numbered)
        for found in inline.markers:
            # `[1] policy.md` in a model's own list of sources is a label.
            starts_a_line = block.content[found.start - 1 : found.start] in ("", "\n")
            if found.form != "unclosed" and (is_page or (numbered and not starts_a_line)):
                yield _deletion(text, block, found)
        if is_page:
            for found in inline.wikilinks:
                stand_in = placed.stand_in("w", len(placed.wikilinks))
                placed.wikilinks.append(found.content)
                yield _Edit(block.offset(found.start), _REPLACE, block.offset(found.end - 1) + 1, stand_in)


def _deletion(text: Text, block: Block, marker: Found) -> _Edit:
    """Return the edit that deletes a marker, and a space in front of it."""
    start, end = block.offset(marker.start), block.offset(marker.end - 1) + 1
    if marker.start > 0 and text.value[start - 1] == " ":
        start -= 1
    return _Edit(start, _REPLACE, end, "")


def _applied(text: str, edits: list[_Edit]) -> str:
    parts, copied = [], 0
    for edit in sorted(edits):
        parts += [text[copied : edit.start], edit.inserted]
        copied = max(copied, edit.end)
    return "".join(parts) + text[copied:]


def _spans(
    original: Text, text: Text, claims: list[replies.Claim], is_page: bool
) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yield each claim's position, and its span as offsets into `text`, whose lines end in LF."""

    def moved(offset: int) -> int:
        line, column = original.place(offset)
        return min(text.line_start(line) + column - 1, text.line_end(line))

    loose = [position for position, claim in enumerate(claims) if claim.span is None]
    for position, claim in enumerate(claims):
        if claim.span:
            yield position, (moved(claim.span.start), moved(claim.span.end))
    if loose and is_page:
        # A page that came as JSON has one line for each claim.
        lines = [match.span() for match in re.finditer(r"^\S.*", text.value, re.MULTILINE)]
        if len(lines) == len(loose) == len(claims):
            yield from enumerate(lines)
    elif loose:
        found = sentences(text.value)
        for position, like in zip(loose, most_like([claims[at].text for at in loose], found), strict=True):
            if like is not None:
                yield position, found[like].span


def _trimmed(text: Text, start: int, end: int, marker_starts: dict[int, int]) -> tuple[int, int]:
    """Shrink a span off its markers, and off what makes a block what it is, which a stand-in would break."""
    value = text.value
    prefix = _BLOCK_PREFIX.match(value, text.line_start(text.line_at(start)), end)
    start = max(start, prefix.end() if prefix else 0)
    if _FENCE.match(value, closing := text.line_start(text.line_at(end))):
        end = closing
    while end > start and (end in marker_starts or value[end - 1] in " \t\n|"):
        if value[end - 2 : end] == "\\|":
            break
        end = marker_starts.get(end, end - 1)
    return min(start, end), end
