"""Writes the frontmatter that pins a page's sources, so that nobody has to copy a digest by hand."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pincite._core.contracts import Contract, captured_html, pdf_archive
from pincite._core.contracts.code_paths import BLOBS, file_of
from pincite._core.markdown.frontmatter import Frontmatter, Unreadable, body_start
from pincite._core.model.draft import Draft
from pincite._core.model.findings import Fix

_OPENS_A_BLOCK = re.compile(r"[^\n:]*:[ \t]*(?:#.*)?\n(?=(?:[ \t]*(?:#.*)?\n)*( *)(- )?)")


@dataclass(frozen=True)
class Pinnable:
    id: str
    sha256: str
    blob_id: str
    url: str | None
    captured_at: str | None


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _entry(**fields: str) -> list[str]:
    return [f"{'  ' if at else '- '}{key}: {_quoted(value)}" for at, (key, value) in enumerate(fields.items())]


def _wanted(draft: Draft, contract: Contract, source: Pinnable) -> dict[str, list[str]]:
    """The lines to add under each key. What the store does not know is left empty, for the gate to ask for."""
    name = source.id
    pins = [marker.pin for marker in draft.pins if marker.pin and name in (file_of(marker.content), marker.pin.name)]
    if contract.is_code:
        blobs = [] if any(pin.digest for pin in pins) else [f"{_quoted(name)}: {_quoted(source.blob_id)}"]
        return {"source_paths": [] if pins else [f"- {_quoted(name)}"], BLOBS: blobs}
    if pins or name in draft.broken_pins:
        return {}
    if contract is pdf_archive.CONTRACT:
        return {"sources": _entry(id=name, local_pdf=name, local_pdf_sha256=source.sha256, vault_id=name)}
    if contract is captured_html.CONTRACT:
        capture = {"url": source.url or "", "captured": (source.captured_at or "")[:10]}
        return {"sources": _entry(id=name, local_html=name, local_html_sha256=source.sha256, **capture)}
    return {}


def _added(head: str, key: str, lines: list[str]) -> str | None:
    """None if the key's value is on its own line, as in `[a, b]`."""
    at = Frontmatter(head).offset_of(key)
    if at is None:
        closing = head.rstrip("\n").rindex("\n") + 1
        return f"{head[:closing]}{key}:\n" + "".join(f"  {line}\n" for line in lines) + head[closing:]
    if not (block := _OPENS_A_BLOCK.match(head, at)):
        return None
    indent = block[1] if block[1] or block[2] else "  "
    return head[: block.end()] + "".join(f"{indent}{line}\n" for line in lines) + head[block.end() :]


def pinned(draft: Draft, contract: Contract, sources: Iterable[Pinnable]) -> Fix | None:
    """The whole frontmatter, with a pin of each source that has none. The page has LF line ends and no BOM."""
    wanted: dict[str, list[str]] = {}
    for source in sources:
        for key, lines in _wanted(draft, contract, source).items():
            wanted.setdefault(key, []).extend(lines)
    end = body_start(draft.body)
    head: str | None = draft.body[:end] or "---\n---\n\n"
    try:
        for key, lines in wanted.items():
            head = _added(head, key, lines) if head and lines else head
        Frontmatter(head or "")
    except Unreadable:
        return None
    return Fix(0, end, head, sure=False) if head and any(wanted.values()) else None
