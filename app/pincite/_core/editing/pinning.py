"""Writes the frontmatter that pins a page's sources, so that nobody has to copy a digest by hand."""

import re
from collections.abc import Iterable

from pincite._core.contracts import Contract
from pincite._core.contracts.base import Pinnable
from pincite._core.markdown.frontmatter import Frontmatter, Unreadable, body_start
from pincite._core.model.draft import Draft
from pincite._core.model.findings import Fix

_OPENS_A_BLOCK = re.compile(r"[^\n:]*:[ \t]*(?:#.*)?\n(?=(?:[ \t]*(?:#.*)?\n)*( *)(- )?)")


def _added(head: str, key: str, lines: list[str]) -> str | None:
    """Return the frontmatter with the lines under the key. None if its value is on the key's line, as in `[a, b]`."""
    at = Frontmatter(head).offset_of(key)
    if at is None:
        closing = head.rstrip("\n").rindex("\n") + 1
        return f"{head[:closing]}{key}:\n" + "".join(f"  {line}\n" for line in lines) + head[closing:]
    if not (block := _OPENS_A_BLOCK.match(head, at)):
        return None
    indent = block[1] if block[1] or block[2] else "  "
    return head[: block.end()] + "".join(f"{indent}{line}\n" for line in lines) + head[block.end() :]


def pinned(draft: Draft, contract: Contract, sources: Iterable[Pinnable]) -> Fix | None:
    """Return the whole frontmatter, with a pin of each source that has none. The page has LF line ends and no BOM."""
    wanted: dict[str, list[str]] = {}
    for source in sources:
        for key, lines in contract.write_pin(source, draft).items():
            wanted.setdefault(key, []).extend(lines)
    wanted = {key: lines for key, lines in wanted.items() if lines}
    if not wanted:
        return None
    end = body_start(draft.body)
    head = _with_all(draft.body[:end] or "---\n---\n\n", wanted)
    return Fix(0, end, head, sure=False) if head else None


def _with_all(head: str, wanted: dict[str, list[str]]) -> str | None:
    """Return the frontmatter with all the lines added, or None if that cannot be done safely."""
    try:
        for key, lines in wanted.items():
            longer = _added(head, key, lines)
            if longer is None:
                return None
            head = longer
        Frontmatter(head)
    except Unreadable:
        return None
    return head
