"""Takes sentences out of a page's Markdown and puts others in. Every other line stays byte for byte."""

import re
from collections.abc import Iterable, Sequence

from pincite._core.compiling.names import has_amount, key_of, usable
from pincite._core.markdown.blocks import parse_blocks
from pincite._core.markdown.claim_text import is_navigation
from pincite._core.markdown.frontmatter import body_start
from pincite._core.model.text import BOM, Text, with_lf

SUMMARY, DETAILS, DISAGREEMENTS, RELATED = "Summary", "Details", "Where sources disagree", "Related"

_HEADING = re.compile(r"## +(.*?)(?: +#+)? *$")
_GONE = "\0"
_EMPTIED_LINE = re.compile(rf"^[ \t>]*(?:[-*+] |[0-9]+[.)] )?(?:[ \t]*{_GONE})+[ \t]*(?:\n|\Z)", re.MULTILINE)
_MARKER = re.compile(r"[ \t]*(?<!\\)(?:\^\[[^\]]*\]|\[\^[^\]\s]+\])")


def section_name(given: str, evidence: str) -> str:
    """Return the section that a model's name stands for. It cannot name one that has a meaning of its own."""
    name = usable(given, evidence)
    if name is None or has_amount(given) or is_navigation(name) or key_of(name) == key_of(DISAGREEMENTS):
        return DETAILS
    return SUMMARY if key_of(name) in ("summary", "overview", "introduction") else name


def with_markers(written: str, markers: str) -> str:
    """Return a sentence or a row with these markers in place of its own."""
    bare = _MARKER.sub("", written)
    if bare.endswith("|"):
        return f"{bare[:-1].rstrip()} {markers} |"
    return f"{bare} {markers}"


def replaced(markdown: str, changes: Iterable[tuple[tuple[int, int], str]]) -> str:
    """Put a new text in each span, and end lines in LF. A line of which nothing is left goes."""
    for (start, end), text in sorted(changes, reverse=True):
        markdown = markdown[:start] + (text or _GONE) + markdown[end:]
    markdown = re.sub(rf"(?:{_GONE}[ \t]*)+", _GONE, with_lf(markdown.removeprefix(BOM)))
    markdown = _EMPTIED_LINE.sub(_GONE, markdown)
    # A paragraph that is gone takes the empty line after it along.
    return re.sub(rf"(?<=\n\n){_GONE}+\n|{_GONE}", "", markdown)


def with_line_ends_of(original: str, markdown: str) -> str:
    return markdown.replace("\n", "\r\n") if "\r\n" in original else markdown


class Layout:
    """A page as its frontmatter, the text above its first section, and its sections. Lines must end in LF."""

    def __init__(self, markdown: str) -> None:
        start = body_start(markdown)
        self.head, lines = markdown[:start], markdown[start:].split("\n")
        # A line of code may look like a heading.
        text = Text(markdown[start:])
        blocks = (block for block in parse_blocks(text) if block.kind == "heading" and block.content)
        headings = {text.line_at(block.offset(0)) - 1 for block in blocks}
        self._sections: list[tuple[str, list[str]]] = [(SUMMARY, [])]
        for number, line in enumerate(lines):
            heading = _HEADING.match(line) if number in headings else None
            if heading:
                self._sections.append((heading[1], []))
            self._sections[-1][1].append(line)

    @property
    def section_names(self) -> list[str]:
        return [name for name, _ in self._sections[1:] if name != DISAGREEMENTS and not is_navigation(name)]

    def add_list(self, section: str, items: Sequence[str]) -> None:
        """It takes another bullet than the list above it, or the two would be one."""
        above = [line for name, own in self._sections if name == section for line in own if line.strip()]
        bullet = "*" if above and above[-1].startswith("-") else "-"
        self.add_paragraph(section, [f"{bullet} {item}" for item in items])

    def add_paragraph(self, section: str, lines: Sequence[str]) -> None:
        """Add it to a section's own text, above any smaller heading. A new section goes above the closing ones."""
        own = next((own for name, own in self._sections if key_of(name) == key_of(section)), None)
        if own is None:
            own = [f"## {section}", ""]
            later = (at for at, (name, _) in enumerate(self._sections) if _rank(name) > _rank(section))
            self._sections.insert(next(later, len(self._sections)), (section, own))
        end = next((at for at, line in enumerate(own) if line.startswith("### ")), len(own))
        while end and not own[end - 1].strip():
            end -= 1
        own[end:end] = ["", *lines]

    def remove(self, section: str) -> None:
        self._sections[1:] = [each for each in self._sections[1:] if each[0] != section]

    def drop_empty_sections(self) -> None:
        self._sections[1:] = [(name, own) for name, own in self._sections[1:] if "".join(own[1:]).strip()]

    def markdown(self) -> str:
        texts = ("\n".join(own).strip("\n") for _, own in self._sections)
        return "\n\n".join(filter(None, (self.head.rstrip("\n"), *texts))) + "\n"


def _rank(section: str) -> int:
    if is_navigation(section):
        return 2
    return int(section == DISAGREEMENTS)
