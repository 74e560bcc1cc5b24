"""The rows of a pack's CSV: whom to tell, what they were told, and what the source says now."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from pincite._core.model import limits
from pincite._core.staleness.indexed_text import IndexedText
from pincite._core.staleness.similar_lines import then_and_now
from pincite._store.database.transactions import Transaction
from pincite._store.reports.packs.records import Citation, Record
from pincite._store.sources import renames, versions
from pincite._store.status.versions import text_of

COLUMNS = (
    *("user", "question", "old_text", "new_text", "reason", "answer_id", "answered_at", "status"),
    *("handled", "handled_by", "handled_at", "handled_note", "claims", "conversation", "external_id", "receipt"),
)
_CUT = " [Cut to fit a cell. The receipt or the source's file has it all.]"
_TEXTS_KEPT, _SPANS_KEPT = 3, 1_000


@dataclass(frozen=True)
class _Read:
    source_id: str
    number: int
    text: IndexedText
    superseded_by: list[str]
    is_withdrawn: bool


class AffectedUsers:
    def __init__(self, tx: Transaction, wiki_id: int) -> None:
        self._tx, self._wiki_id = tx, wiki_id
        self._read = lru_cache(_TEXTS_KEPT)(self._read_version)
        self._compared = lru_cache(_SPANS_KEPT)(self._compare)
        self.cells_cut = 0

    def row(self, answer: Record, receipt: str | None) -> list[object]:
        """Return an affected answer's cells. Where several passages were hit, a blank line parts them."""
        hit = [citation for citation in answer.citations if citation.cause]
        texts = list(dict.fromkeys(map(self._old_and_new, hit)))
        cells = {
            "old_text": "\n\n".join(old for old, _ in texts),
            "new_text": "\n\n".join(new or "[none]" for _, new in texts) if any(new for _, new in texts) else "",
            "reason": _each_once(map(_reason, hit)),
            "claims": _each_once(citation.claim for citation in hit),
            "answer_id": answer.name,
            "answered_at": answer.created_at,
            "status": answer.status,
            "handled": "yes" if answer.handled_at else "no",
            "receipt": receipt,
        }
        if answer.erased_at or answer.expired_at:
            cells["question"] = "[erased]"
        known = dict(answer) | cells
        return [self._fitted(known[column]) for column in COLUMNS]

    def _fitted(self, cell: object) -> object:
        """Cut a text that Excel would spill into the next rows. It counts in UTF-16."""
        if not isinstance(cell, str) or len(units := cell.encode("utf-16-le")) <= 2 * limits.CELL_CHARS:
            return cell
        self.cells_cut += 1
        return units[: 2 * limits.CELL_CHARS].decode("utf-16-le", errors="ignore") + _CUT

    def _old_and_new(self, citation: Citation) -> tuple[str, str]:
        if citation.span_start is None or citation.span_end is None:
            return "[no passage was located]", ""
        if citation.whole:
            return "[the whole source]", ""
        old = citation.quote or ""
        if citation.cause == "contradicted":
            return old, citation.contradicted_by or ""
        texts = self._compared(citation.source_id, citation.version, citation.span_start, citation.span_end)
        return texts or (old, "")

    def _compare(self, source_id: str, number: int, start: int, end: int) -> tuple[str, str] | None:
        """Return a span's text, and what is most like it in what has taken its version's place."""
        for newer in self._in_force(source_id):
            old = self._read(source_id, number).text
            if (newer.source_id, newer.number) == (source_id, number) or not old.original.value:  # or it was erased
                return None
            if texts := then_and_now(old, old.original.span(start, end), newer.text, limits.CELL_CHARS + 1):
                return texts
        return None

    def _in_force(self, source_id: str) -> Iterator[_Read]:
        """Yield the source's latest version, or those of the sources that supersede it in the end."""
        latest = self._read(source_id, None)
        for name in latest.superseded_by:
            yield from self._in_force(renames.id_of(self._tx, self._wiki_id, name))
        if not (latest.superseded_by or latest.is_withdrawn):
            yield latest

    def _read_version(self, source_id: str, number: int | None) -> _Read:
        row = versions.read(self._tx, self._wiki_id, source_id, number)
        text = IndexedText(row.source_name, text_of(row), row.media_type)
        return _Read(source_id, row.version, text, row.superseded_by, bool(row.retracted_at or row.archived_at))


def _each_once(texts: Iterable[str | None]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _reason(citation: Citation) -> str:
    match citation.cause:
        case "retracted" if citation.retracted_source != citation.source_name and not citation.is_excerpt:
            retracted = f"{citation.retracted_source}, which was retracted: {citation.retraction_reason}"
            return f"The cited version of {citation.source_name} is a copy of {retracted}"
        case "retracted":
            return f"{citation.source_name} was retracted: {citation.retraction_reason}"
        case "superseded":
            return f"{citation.source_name} was superseded by {', '.join(citation.superseded_by or [])}."
        case "contradicted":
            return f"{citation.source_name} gained a sentence that contradicts the answer."
        case "archived":
            return f"{citation.source_name} was archived."
        case _:
            return f"{citation.source_name} has changed since version {citation.version}, which the answer cited."
