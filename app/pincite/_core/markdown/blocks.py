"""Markdown's block structure, as a tree whose text can be traced back to offsets in the page."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pincite._core.markdown.frontmatter import Unreadable
from pincite._core.model import limits
from pincite._core.model.text import Text

_DEEPEST = 2 * limits.NESTING  # a list and its item are a level each
# With these two rules on, the parser would swallow lines that may hold claims and markers.
_PARSER = MarkdownIt("commonmark", {"maxNesting": _DEEPEST + 4}).enable("table").disable(["html_block", "reference"])
_KINDS = {
    "bullet_list": "list",
    "ordered_list": "list",
    "list_item": "item",
    "blockquote": "quote",
    "tr": "row",
    "fence": "code",
    "code_block": "code",
}
_CONTENT_START = itemgetter(0)
_IGNORED = ("thead", "tbody", "th", "td")
# A heading or paragraph between blank lines, each line of which starts with a letter and has no `|`.
_PLAIN = re.compile(
    r"^(?:\A|(?<=\n\n))(?:(?P<hashes>#{1,6}) (?=[^#\n]++$))?"
    r"(?P<text>[^\W\d_][^\n|]*+(?(hashes)|(?:\n[^\W\d_][^\n|]*+)*+))"
    r"(?<!\s)(?=\n\n|\n?\Z)",
    re.MULTILINE,
)
_UNBROKEN = re.compile(r"(?:^[ \t]*+[^\n]++\n){20,}+", re.MULTILINE)
# A quoted line whose next line is not quoted, or is quoted less deeply.
_QUOTE_THEN_OTHER = re.compile(r"^[ \t*+-]*+>.*+\n(?![ \t]*>)|^[ \t]*>[ \t]*>.*+\n(?![ \t]*>[ \t]*>)", re.MULTILINE)
_MOST_QUOTE_WORK = 500_000
_CONTAINER_PREFIX = re.compile(r"[ \t>]*")


@dataclass(eq=False)
class Block:
    """`kind` is paragraph, heading, code, list, item, quote, table, row or hr."""

    kind: str
    content: str = ""
    level: int = 0
    language: str = ""
    unclosed: bool = False
    children: list["Block"] = field(default_factory=list)
    _lines: list[tuple[int, int]] = field(default_factory=list)

    def offset(self, position: int) -> int:
        """Return the page offset of a position in `content`."""
        content_start, page_start = self._lines[bisect_right(self._lines, position, key=_CONTENT_START) - 1]
        return page_start + position - content_start

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def _fill(self, content: str, text: Text, first_line: int) -> None:
        self.content = content
        position = 0
        for number, line in enumerate(content.split("\n"), first_line):
            source = text.lines(number, number)
            found = max(0, text[source].rfind(line.strip()))
            self._lines.append((position, source.start + found - (len(line) - len(line.lstrip()))))
            position += len(line) + 1


def _refuse_tangled_quotes(text: Text) -> None:
    """Refuse what would take quadratic time: from each quote that it opens, the parser reads on to a blank line."""
    if ">" not in text.value:
        return
    work = 0
    for run in _UNBROKEN.finditer(text.value):
        work += len(_QUOTE_THEN_OTHER.findall(run[0])) * run[0].count("\n")
        if work > _MOST_QUOTE_WORK:
            message = "Hundreds of quoted and unquoted lines alternate here. Put a blank line after each quote."
            raise Unreadable(message, run.start())


def parse_blocks(text: Text) -> list[Block]:
    """Return the top-level blocks of a text whose lines end in LF."""
    _refuse_tangled_quotes(text)
    value, blocks, position = text.value, [], 0
    if "```" in value or "~~~" in value:
        return _parse(text, 0, len(value))
    # Outside a code fence, plain prose and headings between blank lines can be nothing else, and need no parser.
    for plain in _PLAIN.finditer(value):
        blocks += _parse(text, position, plain.start())
        hashes = plain["hashes"] or ""
        blocks.append(
            Block("heading" if hashes else "paragraph", plain["text"], len(hashes), _lines=[(0, plain.start("text"))])
        )
        position = plain.end()
    return blocks + _parse(text, position, len(value))


def _parse(text: Text, start: int, end: int) -> list[Block]:
    source = text.value[start:end]
    if not source.strip():
        return []
    tokens: list[Token] = []
    _PARSER.block.parse(source, _PARSER, {}, tokens)
    first_line = text.line_at(start)
    stack = [Block("page")]
    for token in tokens:
        name = token.type.removesuffix("_open").removesuffix("_close")
        line = first_line + (token.map[0] if token.map else 0)
        if token.level > _DEEPEST:
            message = f"Lists and quotes are nested too deeply: the limit is {limits.NESTING} levels."
            raise Unreadable(message, text.line_start(line))
        if name in _IGNORED:
            continue
        if token.nesting < 0:
            stack.pop()
        elif name == "inline":
            if stack[-1].kind != "row":
                stack[-1]._fill(token.content, text, line)
        else:
            block = _new_block(token, name, text, line)
            stack[-1].children.append(block)
            if token.nesting > 0:
                stack.append(block)
    return stack[0].children


def _new_block(token: Token, name: str, text: Text, line: int) -> Block:
    block = Block(_KINDS.get(name, name))
    if block.kind == "heading":
        block.level = int(token.tag[1])
    elif block.kind == "code" and token.content.strip():
        is_fenced = name == "fence"
        block._fill(token.content.rstrip("\n"), text, line + 1 if is_fenced else line)
        block.language = token.info.strip().lower()
        block.unclosed = is_fenced and _lacks_closing_fence(token)
    elif block.kind == "row":
        # The raw line, because the parser drops cells past the header's width, and a marker often is one.
        raw = text[text.lines(line, line)]
        block._fill(_CONTAINER_PREFIX.sub("", raw, count=1), text, line)
    return block


def _lacks_closing_fence(token: Token) -> bool:
    """Return whether the block has only one line more than its code, which is the opening fence."""
    code_lines = token.content.removesuffix("\n").count("\n") + 1
    return token.map is not None and token.map[1] - token.map[0] == code_lines + 1
