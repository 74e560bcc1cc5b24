"""Finds where a document's claims, markers and wikilinks stand in its text, and leaves a stand-in at each."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field

from pincite._core.inputs.answer_sentences import sentences
from pincite._core.markdown.blocks import parse_blocks
from pincite._core.markdown.frontmatter import body_start
from pincite._core.markdown.inline import scan
from pincite._core.markdown.non_prose import blank_out, find_non_prose
from pincite._core.model.text import BOM, Text, with_lf
from pincite._core.rules.meaning.answer_uncovered.coverage import most_like
from pincite._schemas import replies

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


def place(body: str, claims: list[replies.Claim], is_page: bool, numbered: bool) -> Placed:
    placed, text = Placed(), Text(with_lf(body.removeprefix(BOM)))
    if is_page:
        start = body_start(text.value)
        regions = find_non_prose(text.value, start)
        placed.footnotes = [text.value[region.start : region.end] for region in regions if region.label]
        text = Text(blank_out(text.value, [(0, start), *((region.start, region.end) for region in regions)]))
    value = text.value
    edits: list[tuple[int, int, int, str]] = []
    markers: dict[int, int] = {}
    for block in (inner for outer in parse_blocks(text) for inner in outer.walk() if inner.kind != "code"):
        inline = scan(block.content, numbered)
        for found in inline.markers if is_page or numbered else ():
            start, end = block.offset(found.start), block.offset(found.end - 1) + 1
            # `[1] policy.md` in a model's own list of sources is a label.
            if found.form != "unclosed" and (is_page or block.content[found.start - 1 : found.start].strip("\n")):
                start -= found.start > 0 and value[start - 1] == " "
                markers[end] = start
                edits.append((start, 2, end, ""))
        for found in inline.wikilinks if is_page else ():
            stand_in = placed.stand_in("w", len(placed.wikilinks))
            edits.append((block.offset(found.start), 2, block.offset(found.end - 1) + 1, stand_in))
            placed.wikilinks.append(found.content)
    for position, (start, end) in _spans(Text(body), text, claims, is_page):
        start, end = _trimmed(text, start, end, markers)
        edits += [(start, 1, start, placed.stand_in("o", position))] * (start < end)
        edits.append((end, 0, end, placed.stand_in("c", position)))
    parts, copied = [], 0
    for start, _, end, inserted in sorted(edits):
        parts += [value[copied:start], inserted]
        copied = max(copied, end)
    placed.text = ("".join(parts) + value[copied:]).replace("\x1f", "")
    return placed


def _spans(
    original: Text, text: Text, claims: list[replies.Claim], is_page: bool
) -> Iterator[tuple[int, tuple[int, int]]]:
    """By each claim's position, as offsets into `text`, whose lines end in LF."""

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
        yield from enumerate(lines) if len(lines) == len(loose) == len(claims) else ()
    elif loose:
        found = sentences(text.value)
        for position, like in zip(loose, most_like([claims[at].text for at in loose], found), strict=True):
            if like is not None:
                yield position, found[like].span


def _trimmed(text: Text, start: int, end: int, markers: dict[int, int]) -> tuple[int, int]:
    """Off the characters that make a block what it is, which a stand-in would break."""
    value = text.value
    prefix = _BLOCK_PREFIX.match(value, text.line_start(text.line_at(start)), end)
    start = max(start, prefix.end() if prefix else 0)
    if _FENCE.match(value, closing := text.line_start(text.line_at(end))):
        end = closing
    while end > start and (end in markers or value[end - 1] in " \t\n|"):
        if value[end - 2 : end] == "\\|":
            break
        end = markers.get(end, end - 1)
    return min(start, end), end
