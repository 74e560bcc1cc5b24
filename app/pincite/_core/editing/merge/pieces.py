"""Cuts a contribution's text into the pieces that a merge may move or leave out, each as a whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pincite._core.language.sentences import MARK
from pincite._core.markdown.claim_text import ends_in_colon
from pincite._core.markdown.inline import scan
from pincite._core.markdown.non_prose import blank_out, find_non_prose
from pincite._core.model.text import Text

_PARSER = MarkdownIt("commonmark").enable("table").disable(["html_block", "reference", "inline"])
# What may stand beside a marker that is by itself: punctuation, or a label such as "Source:".
_LABEL_ALONE = re.compile(r"\W*+(?:[^\W\d]++(?: [^\W\d]++)?[*_]*+[:：])?\W*+")


@dataclass
class Piece:
    """Blocks that belong together, such as a lead-in, its list and the marker below them."""

    first: str
    last: str
    """The kinds of its first and last blocks."""
    start: int
    end: int
    level: int = 0
    title: str = ""
    leads_in: bool = False
    has_claims: bool = False
    text: str = ""
    origin: int = 0
    """The number of its contribution."""


def split_pieces(lines: list[str], claims: set[int]) -> list[Piece]:
    """Return the pieces of a contribution. `claims` are the positions in `lines` at which a claim starts."""
    pieces: list[Piece] = []
    for block in _with_gaps(_blocks(lines, claims), lines):
        block.has_claims = not claims.isdisjoint(range(block.start, block.end))
        joins = pieces and not block.level and pieces[-1].last not in ("heading", "comment")
        above = pieces[-1] if joins else None
        # A comment parts nothing, so what follows one is judged by the block above it.
        if above and block.first == "comment":
            above.end = block.end
            above.has_claims |= block.has_claims
        elif above and (block.first == "marker" or (above.leads_in and block.first not in ("paragraph", "item"))):
            above.last, above.end, above.leads_in = block.last, block.end, block.leads_in
            above.has_claims |= block.has_claims
        else:
            pieces.append(block)
    return pieces


def _blocks(lines: list[str], claims: set[int]) -> list[Piece]:
    """Return each top-level block. A list that claims nothing comes item by item."""
    text = "\n".join(lines)
    regions, line_at = [(region.start, region.end) for region in find_non_prose(text, 0)], Text(text).line_at
    tokens = _PARSER.parse(blank_out(text, regions))
    # Text that goes on after a comment of several lines cannot be parted from it.
    comment_ends = {line_at(end - 1) - 1 for start, end in regions if "\n" in text[start:end]}
    blocks = []
    for position, start, end in _block_openings(tokens, claims):
        token = tokens[position]
        kind = "indented" if token.type == "code_block" else token.type.removesuffix("_open").rpartition("_")[2]
        block = Piece(kind, kind, start, end)
        if kind == "heading":
            block.level, block.title = int(token.tag[1]), tokens[position + 1].content
        elif start in comment_ends:
            block.first = "comment"
        elif kind == "paragraph":
            _read_paragraph(block, tokens[position + 1].content, starts_a_claim=start in claims)
        blocks.append(block)
    return blocks


def _block_openings(tokens: list[Token], claims: set[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the position of each token that opens a block, and the lines at which the block starts and ends."""
    by_item = False
    for position, token in enumerate(tokens):
        if token.map is None:
            continue
        start, end = token.map
        if token.level == 0:
            by_item = token.type == "bullet_list_open" and claims.isdisjoint(range(start, end))
            if not by_item:
                yield position, start, end
        elif by_item and token.level == 1 and token.type == "list_item_open":
            yield position, start, end


def _read_paragraph(block: Piece, content: str, starts_a_claim: bool) -> None:
    masked = scan(content).masked
    if MARK in masked and not starts_a_claim and _LABEL_ALONE.fullmatch(masked.replace(MARK, "")):
        block.first = block.last = "marker"
    else:
        block.leads_in = ends_in_colon(masked)


def _with_gaps(blocks: list[Piece], lines: list[str]) -> Iterator[Piece]:
    """Yield each block with the blank lines below it. Any other text between blocks is yielded as a comment."""
    for above, following in zip([None, *blocks], [*(block.start for block in blocks), len(lines)], strict=True):
        gap = range(above.end if above else 0, following)
        filled = next((at for at in gap if lines[at].strip()), following)
        if above:
            above.end = filled
            yield above
        if filled < following:
            yield Piece("comment", "comment", filled, following)
