"""The text of a merged page: sections of one name are joined, and each block stays with the markers that cover it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from pincite._core.language.sentences import MARK
from pincite._core.markdown.inline import scan
from pincite._core.markdown.non_prose import blank_out, find_non_prose
from pincite._core.model.names import nfc, shorten
from pincite._core.model.text import Text

_PARSER = MarkdownIt("commonmark").enable("table").disable(["html_block", "reference", "inline"])
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\^\[\]\n][^\[\]\n]*+)\]: *+(\S++)", re.MULTILINE)
_LABEL_ALONE = re.compile(r"\W*+(?:[^\W\d]++(?: [^\W\d]++)?[*_]*+[:：])?\W*+")


@dataclass
class _Piece:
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


@dataclass
class _Section:
    heading: str = ""
    level: int = 0
    has_claims: bool = False
    repeated: bool = False
    """Text under it was left out, as it stands elsewhere."""
    pieces: list[_Piece] = field(default_factory=list)
    children: dict[tuple[int, str, int], "_Section"] = field(default_factory=dict)
    settled: int = 0
    """How many of its children came from earlier contributions."""

    def settle(self) -> None:
        """New sections go above a closing "See also", and never under a heading that they were not under."""
        children = list(self.children.items())
        if 0 < self.settled < len(children):
            closing = max((at + 1 for at in range(self.settled) if children[at][1].has_claims), default=0)
            old, new = children[: self.settled], children[self.settled :]
            asserting = max((at + 1 for at, (_, child) in enumerate(new) if child.has_claims), default=0)
            joined = old[:closing] + new[:asserting] + old[closing:] + new[asserting:]
            self.children = dict(sorted(joined, key=lambda item: -item[1].level))
        self.settled = len(children)
        for child in self.children.values():
            child.settle()

    def blocks(self) -> list[str]:
        blocks: list[str] = []
        above: _Piece | None = None
        for piece in self.pieces:
            if above and above.last == piece.first == "item":
                apart = above.origin == piece.origin and above.text.count("\n") + 1 < piece.start - above.start
                blocks.append(("\n\n" if apart else "\n") + piece.text)
            else:
                blocks.append(("\n\n***\n\n" if above and _would_fuse(above, piece) else "\n\n") + piece.text)
            above = above if piece.first == "comment" else piece
        own = ["".join(blocks).lstrip("\n")] if blocks else []
        below = own + [block for child in self.children.values() for block in child.blocks()]
        return [self.heading, *below] if below or not self.repeated else []


def _would_fuse(above: _Piece, below: _Piece) -> bool:
    """Whether Markdown, or a marker, would reach across from one to the other. A rule between them stops that."""
    if (above.origin, above.end) == (below.origin, below.start):
        return False
    continues = above.last in ("list", "item", "indented") and below.text.startswith((" ", "\t"))
    lists = {above.last, below.first} <= {"list", "item"}
    return continues or lists or below.first == "marker" or (above.leads_in and below.first != "paragraph")


class Outline:
    def __init__(self, notices: list[str]) -> None:
        self._root, self._notices, self._origin = _Section(), notices, 0
        self._seen: dict[object, _Section] = {}
        self._title: str | None = None
        self._links: dict[str, str] = {}

    def add(self, name: str, lines: list[str], compared: list[str], claims: set[int]) -> None:
        """`claims` are the positions in `lines` at which a claim starts."""
        self._origin += 1
        pieces, path = _pieces(lines, claims), [self._root]
        seen: dict[object, _Section] = {}
        uses: dict[object, int] = {}
        for position, piece in enumerate(pieces):
            piece.text, piece.origin = "\n".join(lines[piece.start : piece.end]).strip("\n").rstrip(), self._origin
            words = nfc("\n".join(compared[piece.start : piece.end]))
            opens = position == (pieces[0].first == "comment")
            if opens and piece.level == 1 and self._take_title(name, piece):
                continue
            if piece.level:
                path = [section for section in path if section.level < piece.level]
                key = piece.level, " ".join(words.replace("#", " ").split()).casefold()
                uses[id(path[-1]), key] = nth = uses.get((id(path[-1]), key), 0) + 1
                path.append(path[-1].children.setdefault((*key, nth), _Section(piece.text, piece.level)))
                continue
            # Wrapping makes no difference to prose, as it does to code.
            exact = piece.first == "indented" or "```" in words or "~~~" in words
            identity = words.strip("\n") if exact else " ".join(words.split()), piece.has_claims or id(path[-1])
            if piece.first == "item":
                identity = identity[0].lstrip("-*+ "), identity[1]
            if earlier := self._seen.get(identity):
                path[-1].repeated = True
                if earlier is not path[-1] and path[-1].level:
                    self._notices.append(f'{name}: "{shorten(piece.text, 40)}" already stands under another heading.')
                continue
            seen[identity] = path[-1]
            path[-1].pieces.append(piece)
            for section in path:
                section.has_claims |= piece.has_claims
            self._note_links(name, piece)
        self._seen |= seen
        self._root.settle()

    def _take_title(self, name: str, piece: _Piece) -> bool:
        """False for a second title that cites something, and so must stay."""
        if self._title is None:
            self._title, self._root.heading = piece.title, piece.text
        elif piece.title != self._title:
            if scan(piece.title).markers:
                return False
            self._notices.append(f'{name}: its heading "{shorten(piece.title)}" gives way to "{shorten(self._title)}".')
        return True

    def _note_links(self, name: str, piece: _Piece) -> None:
        for label, url in _LINK_DEFINITION.findall(piece.text) if piece.first == "paragraph" else ():
            if self._links.setdefault(label.casefold(), url) != url:
                self._notices.append(f"{name}: the link [{shorten(label)}] is defined twice, and the first one counts.")

    def blocks(self) -> list[str]:
        return self._root.blocks()


def _pieces(lines: list[str], claims: set[int]) -> list[_Piece]:
    pieces: list[_Piece] = []
    for block in _blocks(lines, claims):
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


def _blocks(lines: list[str], claims: set[int]) -> Iterator[_Piece]:
    """Each top-level block, with the blank lines below it. A list that claims nothing comes item by item."""
    text = "\n".join(lines)
    regions, line_at = [(region.start, region.end) for region in find_non_prose(text, 0)], Text(text).line_at
    tokens = _PARSER.parse(blank_out(text, regions))
    # Text that goes on after a comment of several lines cannot be parted from it.
    comment_ends = {line_at(end - 1) - 1 for start, end in regions if "\n" in text[start:end]}
    found: list[_Piece] = []
    by_item = False
    for position, token in enumerate(tokens):
        if token.map is None or not (
            token.level == 0 or (by_item and token.type == "list_item_open" and token.level == 1)
        ):
            continue
        kind = "indented" if token.type == "code_block" else token.type.removesuffix("_open").rpartition("_")[2]
        if token.level == 0 and (by_item := token.type == "bullet_list_open" and claims.isdisjoint(range(*token.map))):
            continue
        block = _Piece(kind, kind, token.map[0], token.map[1])
        if kind == "heading":
            block.level, block.title = int(token.tag[1]), tokens[position + 1].content
        elif block.start in comment_ends:
            block.first = "comment"
        elif kind == "paragraph":
            masked = scan(tokens[position + 1].content).masked
            if MARK in masked and block.start not in claims and _LABEL_ALONE.fullmatch(masked.replace(MARK, "")):
                block.first = block.last = "marker"
            else:
                block.leads_in = masked.rstrip(MARK + " \n*_").endswith((":", "："))
        found.append(block)
    for above, following in zip([None, *found], [*(block.start for block in found), len(lines)], strict=True):
        filled = next((at for at in range(above.end if above else 0, following) if lines[at].strip()), following)
        if above:
            above.end = filled
            yield above
        if filled < following:
            yield _Piece("comment", "comment", filled, following)
