"""Edits ranges, refs and digests in a page's Markdown, and leaves every other byte alone."""

import json
import re
from collections.abc import Iterator, Sequence

from pincite._core.contracts.code_paths import BLOBS
from pincite._core.draft import Draft, Marker, Place
from pincite._core.frontmatter import body_start
from pincite._core.refs import Locator, format_lines, read_lines
from pincite._core.text import BOM, LINE_END, Text, with_lf

Edit = tuple[int, int, str]

_WRITTEN = re.compile(
    r"(?P<ref>doc://[^\s\],;#`]++(?:#char=[0-9]++, ?[0-9]++|#[^\s\],;`]++)?)"
    r"|(?:[:#,;：，]|\b(?:lines?|and)\b|(?<![\w/.])(?=L))[\s>]*+(?:lines? ?)?"
    r"(?P<range>(?P<L>L?)[0-9]++(?:(?P<dash> ?[-‐‑‒–—−~] ?L?)[0-9]++)?)(?!\w|\.\w)",
    re.IGNORECASE,
)


class Rewriter:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._text = draft, Text(draft.body)

    def _offset(self, place: Place | None) -> int:
        line, column = place or (1, 1)
        return self._text.line_start(line) + column - 1

    def locators(self, marker: Marker, moves: Sequence[tuple[Locator, Locator]]) -> Iterator[Edit]:
        """`moves` has each of the marker's locators in the order written, and what it should become."""
        written = self._draft.written(marker)
        position = self._offset(written.place)
        end = position + 2 * len(written.content) + 200
        for old, new in moves:
            for match in _WRITTEN.finditer(self._draft.body, position, end):
                if match["ref"] and (old.version is not None or old.chars or match["ref"] == old.ref):
                    edit = (*match.span(), new.ref)
                elif (
                    old.lines
                    and (asked := match["range"] or match["ref"].partition("#")[2])
                    and read_lines(asked) == old.lines
                ):
                    lines = format_lines(*new.lines or old.lines).replace("-", match["dash"] or f"-{match['L'] or ''}")
                    edit = (*match.span("range"), match["L"] + lines) if match["range"] else (*match.span(), new.ref)
                else:
                    continue
                position = match.end()
                if new.ref != old.ref:
                    yield edit
                break

    def digest(self, place: Place | None, old: str, new: str) -> Iterator[Edit]:
        if found := re.compile(re.escape(old), re.IGNORECASE).search(self._draft.body, self._offset(place)):
            yield *found.span(), new

    def add_blobs(self, blobs: dict[str, str]) -> Iterator[Edit]:
        body = self._draft.body
        ending = found[0] if (found := LINE_END.search(body)) else "\n"
        plain = with_lf(body.removeprefix(BOM))
        closing = self._text.line_start(plain.count("\n", 0, body_start(plain) - 1) + 1)
        pairs = [f'{json.dumps(path, ensure_ascii=False)}: "{blob}"' for path, blob in blobs.items()]
        field = re.compile(rf"(?i)(?<=[\r\n]){BLOBS}:[ \t]*(\{{|~|null)?([^\r\n]*)(?:\r\n?|\n)( *)").search(
            body, 0, closing
        )
        if field and field[1] == "{":
            yield field.end(1), field.end(1), ", ".join(pairs) + ("" if field[2].lstrip().startswith("}") else ", ")
        elif field:
            if field[1]:
                yield *field.span(1), ""
            yield field.start(3), field.start(3), "".join(f"{field[3] or '  '}{pair}{ending}" for pair in pairs)
        else:
            yield closing, closing, f"{BLOBS}:{ending}" + "".join(f"  {pair}{ending}" for pair in pairs)

    def apply(self, edits: set[Edit]) -> str:
        parts, position = [], 0
        for start, end, text in sorted(edits):
            parts += [self._draft.body[position:start], text]
            position = end
        return "".join(parts) + self._draft.body[position:]
