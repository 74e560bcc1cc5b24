"""Retracting and reinstating a source."""

from typing import Any

from pydantic import ConfigDict

from pincite._core.errors import Conflict, NotFound
from pincite._core.fields import Input, Reason
from pincite._core.names import path_name
from pincite._store import replies, wikis
from pincite._store.rows import retraction_of
from pincite._store.server.database import Record, Transaction
from pincite._store.store import Store


class RetractionInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"source": "memo.md", "reason": "Withdrawn by Finance."}]}
    )

    source: str
    reason: Reason


def retract(
    store: Store, wiki_name: str, given: RetractionInput, author: str, dry_run: bool = False
) -> tuple[replies.Affected, bool]:
    """Also says whether the retraction is new. Retracting twice records nothing, so that a retry is safe."""
    with store.database.write(author, keep=not dry_run) as tx:
        wiki, source = _enter(tx, wiki_name, given.source)
        standing = tx.first("retractions.latest", wiki=wiki, source=source.source_id)
        if standing and standing.covers_uploads:
            return _affected(tx, standing, dry_run, [f"{source.source_id} was already retracted."]), False
        record = tx.one("retractions.add", wiki=wiki, source=source.source_id, reason=given.reason, author=author)
        return _affected(tx, record, dry_run, []), True


def reinstate(
    store: Store, wiki_name: str, given: RetractionInput, author: str, dry_run: bool = False
) -> replies.Affected:
    """Undoes the source's latest standing retraction."""
    with store.database.write(author, keep=not dry_run) as tx:
        wiki, source = _enter(tx, wiki_name, given.source)
        standing = tx.first("retractions.latest", wiki=wiki, source=source.source_id)
        if standing is None:
            mend = f" Reinstate {source.retracted_source} instead." if source.retracted_at else ""
            raise Conflict(f"{source.source_id} {retraction_of(source) or 'is not retracted.'}{mend}")
        record = tx.one(
            "retractions.reinstate",
            wiki=wiki,
            source=source.source_id,
            retraction=standing.retraction_id,
            reason=given.reason,
            author=author,
        )
        still = retraction_of(tx.one("sources.current", wiki=wiki, ids=[source.source_id]))
        return _affected(tx, record, dry_run, [f"{source.source_id} stays retracted: it {still}"] if still else [])


def _enter(tx: Transaction, wiki_name: str, source_id: str) -> tuple[int, Record]:
    source_id = path_name(source_id, "source id")
    wiki = wikis.enter(tx, wiki_name, alone=True)
    source = tx.first("sources.current", wiki=wiki.id, ids=[source_id])
    if source is None:
        raise NotFound(f"There is no source {source_id!r} in {wiki.name}.")
    return wiki.id, source


def _affected(tx: Transaction, record: Record, dry_run: bool, notices: list[str]) -> replies.Affected:
    names: dict[str, Any] = {"sources": [], "pages": [], "answers": [], "edges": []}
    for row in tx.all("retractions.affected", wiki=record.wiki_id, retraction=record.retraction_id):
        names[f"{row.kind}s"].append(row.name)
    return replies.Affected(**record._asdict(), **names, source=record.source_id, dry_run=dry_run, notices=notices)
