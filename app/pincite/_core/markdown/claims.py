"""From blocks to claims: which text is a claim, and which markers cover it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, takewhile

from pincite._core.language.sentences import MARK, split_sentences
from pincite._core.markdown.blocks import Block
from pincite._core.markdown.inline import Found, Inline, scan
from pincite._core.model import limits
from pincite._core.model.draft import Claim, Listing, Marker, Place
from pincite._core.model.errors import TooLarge
from pincite._core.model.names import shorten
from pincite._core.model.text import Text

_NAVIGATION_WORDS = (
    r"related(?: (?:concepts?|pages?|topics?|articles?|links?|notes?|entries|resources))?|see also|sources?"
    r"|references?|further reading|(?:external |back)?links|table of contents|bibliography|citations|footnotes"
    r"|相关(?:概念|页面|链接)?|参见|另见|(?:资料)?来源|参考(?:资料|文献)?"
    r"|関連(?:項目)?|出典|관련(?: ?(?:개념|문서|항목))?|출처"
    r"|siehe auch|quellen|voir aussi|véase también|fuentes|см\. также|источники"
)
_NAVIGATION = re.compile(rf"[\W\d_]*+(?:{_NAVIGATION_WORDS})[\W_]*+", re.IGNORECASE)
_LINK = re.compile(
    r"\[\[X*+\]\]|!?\[[^\[\]]*+\]\([^()\s]*+(?:\([^()]*+\))?[^()]*+\)|<?https?://\S++"
    r"|<summary>[^<>]*+</summary>|</?[a-z][^<>]*+>"
)
_LINK_DEFINITION = re.compile(r"(?:\[[^\^\]][^\]]*+\]: *+\S++(?: ++[\"(][^\n]*+)?(?:\n|$))++")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_.!?。\n]{1,80}\1:?")
_WORD = re.compile(r"[^\W_]")
_CALLOUT_TAG = re.compile(r"\[![A-Za-z]+\][+-]?\s*")
_CALLOUT = re.compile(
    r"\[![A-Za-z]+\]|[\u2139\u203c\u2049\u2190-\u21ff\u2300-\u2bff\U0001f000-\U0001faff※!]|:[a-z_]++:"
    r"|(\*\*|__)[^*_\n]{1,60}?(?:[:：]\1|\1 ?(?:[:：—–]|- |\n|$))"
    r"|[*_]*+(?:note|nb|warning|tip|hint|important|caution|info|todo|tl;dr|summary|example|see also|sources?|status"
    r"|update|disclaimer|key \w++|hinweis|achtung|remarque|nota|примечание|注意?|提示|참고|주의)[*_]*+ ?[:：!—–]",
    re.IGNORECASE,
)
_INTRODUCED = ("list", "table", "code", "quote", "heading")


class ClaimReader:
    """Reads one page. Offsets come from `parsed`, whose lines end in LF, and are reported in terms of `original`."""

    def __init__(self, parsed: Text, original: Text, numbered: bool = False) -> None:
        self._parsed, self._original, self._numbered = parsed, original, numbered
        self.markers: list[Marker] = []
        self.wikilinks: list[tuple[str, Place]] = []
        self.notices: list[str] = []
        self.listings: list[Listing] = []
        self.first_heading: str | None = None
        self._heading: str | None = None
        self._lead_in: str | None = None
        self._claims: dict[Block, list[Claim]] = {}
        self._own: dict[Block, list[Marker]] = {}
        self._code: dict[Block, Claim] = {}
        self._claim_count = self._citation_count = 0

    def read(self, blocks: list[Block]) -> list[Claim]:
        prose: list[Block] = []
        navigation_level = 0
        for position, block in enumerate(blocks):
            if block.kind == "heading" and (not navigation_level or block.level <= navigation_level):
                is_title = position == 0 and block.level == 1
                navigation_level = block.level if not is_title and _NAVIGATION.fullmatch(block.content) else 0
            if not navigation_level:
                prose.append(block)
                continue
            for inner in block.walk():
                if inner.kind != "code":
                    self._scan(inner)
            if block.kind == "paragraph" and self._own[block] and re.match(r"[^^\[]{15}", block.content):
                line = self._place(block, 0)[0]
                self.notices.append(f"Line {line}: under this heading, text makes no claim and its markers are pins.")
            prose.append(Block("hr"))
        self._read_siblings(prose, in_item=False)
        claims = [claim for block in prose for claim in self._within(block)]
        uncited_code = {id(claim) for claim in self._code.values() if not claim.markers}
        return [claim for claim in claims if id(claim) not in uncited_code]

    def _read_siblings(self, blocks: list[Block], in_item: bool) -> None:
        above: Block | None = None
        lead_in: list[Marker] = []
        introduction: str | None = None
        alone: dict[Block, list[Marker]] = defaultdict(list)
        for position, block in enumerate(blocks):
            if block.kind == "paragraph":
                inline = self._scan(block)
                if _is_marker_alone(inline.masked):
                    if above:
                        alone[above] += self._own[block]
                    continue
                introduces = position + 1 < len(blocks) and blocks[position + 1].kind in _INTRODUCED
                lead_in = self._read_paragraph(block, inline, in_item, introduces)
                bare = not self._claims.get(block) and not self._own[block]
                introduction = (
                    shorten(" ".join(block.content.split()), 300) if bare and block.content.endswith(":") else None
                )
            else:
                outer = self._lead_in
                self._lead_in = introduction or outer
                self._read_structure(block)
                self._cover(block, lead_in)
                if above and block.kind in ("list", "table") and above.kind in ("paragraph", "heading"):
                    self._note_listing(above, blocks[position : position + 100])
                self._lead_in, lead_in, introduction = outer, [], None
            above = block
        for block, markers in alone.items():
            self._cover(block, markers, only_uncited=block.kind in ("paragraph", "quote"))

    def _note_listing(self, above: Block, blocks: list[Block]) -> None:
        """`blocks` starts with the list or table."""
        masked = scan(above.content, self._numbered).masked
        start, end = (split_sentences(masked) or [(0, 0)])[-1]
        first, *rest = blocks
        if first.kind == "table":
            columns = first.children[0].content.strip("| ").count("|") + 1
            counts = [len(first.children) - 1, len(first.children) - 2, columns, columns - 1]
        else:
            leaves = [item for item in first.walk() if item.kind == "item"]
            counts = [len(first.children), len(leaves), len(leaves) - len(first.children)]
            counts += [sum(all(child.kind != "list" for child in item.children) for item in leaves)]
            # Code or a remark may break one list into several.
            later = [len(b.children) for b in takewhile(lambda b: b.kind != "heading", rest) if b.kind == "list"]
            counts += list(accumulate(later, initial=counts[0]))
        last = self._claims.get(above, [])[-1:]
        claim = last[0] if last and last[0].place == self._place(above, start) else None
        if claim:
            claim.introduces = tuple(counts)
        words = "".join(c for c, mask in zip(above.content[start:end], masked[start:end], strict=True) if mask != MARK)
        self.listings.append(Listing(words, self._place(above, start), tuple(counts), claim))

    def _read_structure(self, block: Block) -> None:
        if block.kind == "heading":
            self._heading = shorten(_plain(block.content, self._scan(block).markers, 0, len(block.content)), 300)
            if block.level == 1 and self.first_heading is None:
                self.first_heading = self._heading
            if self._own[block]:
                self._heading = None  # it asserts something, so it must not be served with the claims below it
        elif block.kind == "code" and block.content:
            self._code[block] = self._add(block, block.content, 0, len(block.content), [])
            self._code[block].is_code = True
        elif block.kind == "quote":
            self._read_siblings(block.children, in_item=False)
            opening = next((inner for inner in block.walk() if inner.content), None)
            if opening and opening.kind != "heading" and not _CALLOUT.match(opening.content):
                for claim in self._within(block):
                    claim.quoted = True
        elif block.kind == "table":
            self._read_table(block)
        elif block.kind == "list":
            for item in block.children:
                self._read_siblings(item.children, in_item=True)
            *earlier, last = block.children
            if not any(self._own.get(inner) for item in earlier for inner in item.walk()):
                paragraphs = [child for child in last.children if child.kind == "paragraph"]
                claims = [claim for paragraph in paragraphs for claim in self._within(paragraph)]
                # A marker that leads into a nested list speaks for that list alone.
                if claims and not claims[-1].text.endswith((":", "：")):
                    markers = list(claims[-1].markers)
                    for item in earlier:
                        self._cover(item, markers)

    def _read_table(self, table: Block) -> None:
        for_all: list[Marker] = []
        for position, row in enumerate(table.children):
            inline = self._scan(row)
            if position == 0 or _is_marker_alone(inline.masked):
                for_all += self._own[row]
                if position == 0:
                    self._lead_in = shorten(_plain(row.content, inline.markers, 0, len(row.content)).strip("| "), 300)
            elif _asserts(inline.masked):
                text = _plain(row.content, inline.markers, 0, len(row.content)).strip("| ")
                self._add(row, text, 0, len(row.content), self._own[row])
        self._cover(table, for_all)

    def _read_paragraph(self, block: Block, inline: Inline, in_item: bool, introduces: bool) -> list[Marker]:
        """Returns the markers of its lead-in, which also cover the block below."""
        masked, markers = inline.masked, self._own[block]
        if not markers and (_LINK_DEFINITION.fullmatch(masked) or (not in_item and _BOLD_LINE.fullmatch(masked))):
            return []
        starts = [found.start for found in inline.markers]
        tag = _CALLOUT_TAG.match(masked)
        skip = tag.end() if tag else 0
        found = split_sentences(masked[skip:], most=limits.PARAGRAPH_SENTENCES)
        if len(found) > limits.PARAGRAPH_SENTENCES:
            raise TooLarge(f"The paragraph on line {self._place(block, 0)[0]}", limits.PARAGRAPH_SENTENCES, "sentences")
        pieces = [(start + skip, end + skip) for start, end in found]
        if in_item:
            pieces = _join_until_marker(pieces, masked)
        waiting: list[Claim] = []
        for start, end in pieces:
            sentence = masked[start:end]
            # A marker in front of the first sentence has nothing before it to cover.
            opening = end - len(sentence.lstrip(MARK + " \n,;")) if start == pieces[0][0] else start
            first, last = bisect_left(starts, opening), bisect_left(starts, end)
            own = markers[first:last]
            leads_in = introduces and end == pieces[-1][1] and sentence.rstrip(MARK + " \n*_").endswith((":", "："))
            if own:
                adjacent = _adjacent(inline.markers[first:last], masked)
                self._attach(waiting, own[:adjacent])
                waiting = []
            if _asserts(sentence) and (own or not leads_in):
                text = _plain(block.content, inline.markers[bisect_left(starts, start) : last], start, end)
                claim = self._add(block, text, start, end, own)
                if not own:
                    waiting.append(claim)
            if leads_in:
                return own
        return []

    def _scan(self, block: Block) -> Inline:
        inline = scan(block.content, self._numbered, most=max(limits.CITATIONS, limits.WIKILINKS))
        if len(self.markers) + len(inline.markers) > limits.CITATIONS:
            raise TooLarge("The page", limits.CITATIONS, "citations")
        if len(self.wikilinks) + len(inline.wikilinks) > limits.WIKILINKS:
            raise TooLarge("The page", limits.WIKILINKS, "wikilinks")
        self._own[block] = [
            Marker(found.form, found.content, self._place(block, found.start)) for found in inline.markers
        ]
        self.markers += self._own[block]
        self.wikilinks += [(found.content, self._place(block, found.start)) for found in inline.wikilinks]
        return inline

    def _add(self, block: Block, text: str, start: int, end: int, markers: list[Marker]) -> Claim:
        self._claim_count += 1
        if self._claim_count > limits.CLAIMS:
            raise TooLarge("The page", limits.CLAIMS, "claims")
        place = self._place(block, start)
        if self._original is self._parsed:
            span = block.offset(start), block.offset(end - 1) + 1
        else:
            span = self._offset(place), self._offset(self._place(block, end - 1)) + 1
        claim = Claim(text, [], place, span, self._heading, len(self._claims) - (block in self._claims), self._lead_in)
        self._attach([claim], markers)
        self._claims.setdefault(block, []).append(claim)
        return claim

    def _cover(self, block: Block, markers: list[Marker], only_uncited: bool = False) -> None:
        if markers:
            self._attach([claim for claim in self._within(block) if not (only_uncited and claim.markers)], markers)

    def _attach(self, claims: Iterable[Claim], markers: list[Marker]) -> None:
        for claim in claims:
            self._citation_count += len(markers)
            if self._citation_count > limits.CITATIONS:
                raise TooLarge("The page", limits.CITATIONS, "citations")
            claim.markers += markers

    def _within(self, block: Block) -> list[Claim]:
        if not block.children:
            return self._claims.get(block, [])
        return [claim for inner in block.walk() for claim in self._claims.get(inner, ())]

    def _place(self, block: Block, position: int) -> Place:
        return self._parsed.place(block.offset(position))

    def _offset(self, place: Place) -> int:
        return self._original.line_start(place[0]) + place[1] - 1


def _is_marker_alone(masked: str) -> bool:
    """Also true of `Source: ^[a.md]`."""
    if MARK not in masked:
        return False
    rest = masked.replace(MARK, "")
    return not _WORD.search(rest) or bool(_NAVIGATION.fullmatch(rest))


def _asserts(masked: str) -> bool:
    """False for punctuation, for links alone, and for `See also:` with links."""
    if "[" not in masked and "<" not in masked and "://" not in masked:
        return bool(_WORD.search(masked))
    rest, links = _LINK.subn(" ", masked)
    if links:
        rest = re.sub(r"\b(?:and|or)\b|^\W*+[Ss]ee\b(?! also)", " ", rest)
    return bool(_WORD.search(rest)) and not (links and _NAVIGATION.fullmatch(rest))


def _join_until_marker(sentences: list[tuple[int, int]], masked: str) -> list[tuple[int, int]]:
    """A list item is one claim, unless a marker divides it or it ends in a lead-in."""
    joined: list[tuple[int, int]] = []
    open_ended = False
    for start, end in sentences:
        if open_ended and not masked.endswith((":", "："), start, end):
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
        open_ended = MARK not in masked[start:end]
    return joined


def _adjacent(found: list[Found], masked: str) -> int:
    """How many markers stand together with the first."""
    count = 1
    while count < len(found) and not _WORD.search(masked, found[count - 1].end, found[count].start):
        count += 1
    return count


def _plain(content: str, markers: list[Found], start: int, end: int) -> str:
    """The text without its markers, on one line."""
    parts: list[str] = []
    for found in markers:
        between = content[start : found.start].rstrip()
        if not parts or between.strip(",; "):
            parts.append(between)
        start = found.end
        if content[start : start + 1].isalnum() and content[found.start - 1 : found.start] == " ":
            parts.append(" ")
    before, after = "".join(parts), content[start:end]
    if markers and before.endswith("(") and after.startswith(")"):
        before, after = before[:-1].rstrip(), after[1:]
    if markers and before.endswith(".") and after == ".":
        after = ""
    return " ".join((before + after).split())
