"""The web app's sessions, and what backlinks and the overview are read from.

To fill `documents.links_to`, this holds its own copy of how pincite found wikilinks at this revision. It must not
follow later changes to the package's parser. It checks no size limit, since the pages are stored ones.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import regex
from alembic import op
from markdown_it import MarkdownIt
from markdown_it.token import Token

revision = "0003"
down_revision = "0002"

_LINKING = """
SELECT d.wiki_id, d.document_id, r.body
FROM documents d
JOIN revisions r ON (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision)
WHERE (d.wiki_id, d.document_id) > (%s, %s) AND d.kind = 'page' AND strpos(r.body, '[[') > 0
ORDER BY d.wiki_id, d.document_id
LIMIT 200
"""

_LEADING_REASONING = re.compile(r"\s*+<think>(?:(?!</think>).)*+</think>(?=\s*?\n---\n[\w-]+:)", re.DOTALL)
_FRONTMATTER_OPENING = re.compile(r"\ufeff?\s*?^\ufeff?---[ \t]*\n", re.MULTILINE)
_FRONTMATTER_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_PAGE_TOKEN = re.compile(
    r"^[ \t>]*+(?:[-*+] +|[0-9]+[.)] +)?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)"
    r"|^ {0,3}(?P<footnote>\[\^[^\s\[\]]++\]:)"
    r"|\\.|(?P<ticks>`++)|^[ \t]*+<(?P<tag>think(?:ing)?)>"
    r"|(?P<orphan>^</think>[ \t]*$)|(?P<comment><!--)",
    re.MULTILINE | re.IGNORECASE,
)
_TICKS_OR_BREAK = re.compile(r"`+|\n[ \t]*\n|\n[ \t>]*(?:```|~~~|[-*+#] )")
_END_OF_FOOTNOTE = re.compile(
    r"\n(?:[ \t]*+\n)++(?! {4}|\t)|\n {0,3}(?:\[\^[^\s\[\]]++\]:|#{1,6} |```|~~~|[-*+>] |---)|\Z"
)
# An escape, backticks, a citation's marker (closed or not), a footnote's mark, or a wikilink.
_INLINE_TOKEN = re.compile(
    r"\\[!-~]|(?P<ticks>`++)|\^\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]|\^\[[^\s\[]*+"
    r"|\[\^[^\s\[\]]++\]|(?P<embed>!)?\[\[(?P<link>[^\[\]]++)\]\]"
)
_NOT_IN_KEY = regex.compile(r"[^\p{L}\p{M}\p{N}\s-]+")
_PARSER = MarkdownIt("commonmark", {"maxNesting": 68}).enable("table").disable(["html_block", "reference"])
_LONGEST_CODE_SPAN = 2_000
_LONGEST_KEY = 300
_FILLER = "\x1f"  # white space to Python, but not to Markdown


def upgrade() -> None:
    connection = op.get_bind()
    script = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
    connection.exec_driver_sql(script, execution_options={"no_parameters": True})
    after = 0, 0
    while pages := connection.exec_driver_sql(_LINKING, after).all():
        for page in pages:
            after = page.wiki_id, page.document_id
            connection.exec_driver_sql(
                "UPDATE documents SET links_to = %s::text[] WHERE (wiki_id, document_id) = (%s, %s)",
                (_linked_keys(page.body), *after),
            )


def _linked_keys(body: str) -> list[str]:
    text = body.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if leading := _LEADING_REASONING.match(text):
        text = re.sub(".", " ", leading[0]) + text[leading.end() :]
    opening = _FRONTMATTER_OPENING.match(text)
    closing = opening and _FRONTMATTER_CLOSING.search(text, opening.end())
    start = closing.end() if closing else 0
    prose = _blank_out(text, [(0, start), *_non_prose(text, start)])
    return sorted({key for block in _blocks(prose) for link in _wikilinks(block) for key in _keys(link)})


def _non_prose(text: str, start: int) -> list[tuple[int, int]]:
    """Find the footnote definitions, comments and `<think>` blocks that are not in code."""
    regions: list[tuple[int, int]] = []
    has_reasoning, position = False, start
    last_comment_end = text.rfind("-->")
    while match := _PAGE_TOKEN.search(text, position):
        position = match.end()
        if fence := match["fence"]:
            position = _end_of(rf"(?m)^[ \t>]*+{fence[0]}{{{len(fence)},}}[ \t]*$", text, position)
        elif match["ticks"]:
            position = _after_code_span(text, position, match["ticks"])
        elif match["footnote"]:
            position = next(_END_OF_FOOTNOTE.finditer(text, position)).start()
            regions.append((match.start("footnote"), position))
        elif match["comment"] and position <= last_comment_end:
            position = _end_of("-->", text, position)
            regions.append((match.start(), position))
        elif match["tag"]:
            position = _end_of(f"(?i)</{match['tag'].lower()}>", text, position)
            regions.append((match.start(), position))
            has_reasoning = True
        elif match["orphan"] and not has_reasoning:
            # A closing tag alone: all that stands before it is reasoning.
            regions, has_reasoning = [(start, position)], True
    return regions


def _end_of(closing: str, text: str, position: int) -> int:
    found = re.compile(closing).search(text, position)
    return found.end() if found else len(text)


def _after_code_span(text: str, position: int, ticks: str) -> int:
    for match in _TICKS_OR_BREAK.finditer(text, position, position + _LONGEST_CODE_SPAN):
        if match[0] == ticks:
            return match.end()
        if match[0].startswith("\n"):
            break
    return position


def _blank_out(text: str, regions: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in regions:
        lines = [" " * len(line) for line in text[start:end].split("\n")]
        opens_line = len(lines) > 1 or text[start - 1 : start] in "\n"
        if opens_line and text[end : end + 1] not in ("", "\n"):
            # Spaces alone would turn the rest of this line into indented code.
            lines[-1] = _FILLER * len(lines[-1])
        parts += [text[position:start], "\n".join(lines)]
        position = end
    return "".join(parts) + text[position:]


def _blocks(prose: str) -> Iterator[str]:
    """Yield the text of each paragraph, heading and table row."""
    tokens: list[Token] = []
    _PARSER.block.parse(prose, _PARSER, {}, tokens)
    lines = prose.split("\n")
    for token, following in pairwise(tokens):
        if token.type in ("paragraph_open", "heading_open"):
            yield following.content
        elif token.type == "tr_open" and token.map:
            # The raw line, because the parser splits a link at its pipe, and drops cells past the header's width.
            yield lines[token.map[0]]


def _wikilinks(block: str) -> Iterator[str]:
    last_run = {len(run[0]): run.start() for run in re.finditer("`+", block)}
    position = 0
    while match := _INLINE_TOKEN.search(block, position):
        position = match.end()
        ticks = match["ticks"]
        if ticks and last_run.get(len(ticks), -1) >= position:
            position = _end_of(f"(?<!`){ticks}(?!`)", block, position)
        elif match["link"] and not match["embed"]:
            yield match["link"]


def _keys(link: str) -> Iterator[str]:
    """Yield the key of the link's target as written, without its heading, and without its folder and suffix."""
    target = re.split(r"\\?\|", link, maxsplit=1)[0].strip()
    page = target.partition("#")[0].strip()
    if not page:
        return
    for written in (target, page, re.sub(r"^(?:wiki/)?(?:concepts/|pages/)?|\.md$", "", page)):
        name = unicodedata.normalize("NFC", written)
        words = _NOT_IN_KEY.sub("", name.lower()).replace("-", " ").split()
        yield ("-".join(words) or name.strip())[:_LONGEST_KEY]
