"""Retracting and reinstating a source."""

from typing import Any

from pydantic import ConfigDict

from pincite._core.model.errors import Conflict, NotFound
from pincite._core.model.fields import Input, Reason
from pincite._core.model.urls import source_name, url_id
from pincite._core.staleness.lock import Retraction
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Record, Transaction
from pincite._store.sources import sources
from pincite._store.status.versions import retraction_of
from pincite._store.store import Store

WATCH = "Retraction Watch, run by "
"""How the author starts where a journal's notice, and no person, decided."""
_FROM_A_LOCK = ", from a lock: "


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
        latest = tx.first("retractions.latest", wiki=wiki, source=source.source_id)
        # A person's reasons are recorded beside a journal's, so that they outlast its reinstatement.
        if latest and latest.covers_uploads and not is_from_watch(latest.author):
            return affected(tx, latest, dry_run, [f"{source.source_id} was already retracted."]), False
        record = tx.one("retractions.add", wiki=wiki, source=source.source_id, reason=given.reason, author=author)
        return affected(tx, record, dry_run, []), True


def reinstate(
    store: Store, wiki_name: str, given: RetractionInput, author: str, dry_run: bool = False
) -> replies.Affected:
    """Undoes the source's latest standing retraction."""
    with store.database.write(author, keep=not dry_run) as tx:
        wiki, source = _enter(tx, wiki_name, given.source)
        latest = tx.first("retractions.latest", wiki=wiki, source=source.source_id)
        if source.erased_at or (latest and latest.erased):
            raise Conflict(f"{source.source_id} was erased, which cannot be undone. Another text goes in with reissue.")
        if latest is None:
            mend = f" Reinstate {source.retracted_source} instead." if source.retracted_at else ""
            raise Conflict(f"{source.source_id} {retraction_of(source) or 'is not retracted.'}{mend}")
        record = tx.one(
            "retractions.reinstate",
            wiki=wiki,
            source=source.source_id,
            retraction=latest.retraction_id,
            reason=given.reason,
            author=author,
        )
        still = retraction_of(tx.one("sources.current", wiki=wiki, ids=[source.source_id]))
        return affected(tx, record, dry_run, [f"{source.source_id} stays retracted: it {still}"] if still else [])


def is_from_watch(author: str) -> bool:
    return author.rpartition(_FROM_A_LOCK)[2].startswith(WATCH)


def standing(tx: Transaction, wiki: int) -> list[Retraction]:
    """For a lock."""
    return [Retraction.model_validate(row._asdict()) for row in tx.all("retractions.standing", wiki=wiki)]


def adopt(store: Store, wiki_name: str, listed: list[Retraction], author: str, notices: list[str]) -> list[Retraction]:
    """Records a lock's retractions. Returns those that stand: one that was reinstated here since then does not."""
    kept = []
    with store.database.write(author) as tx:
        wiki = wikis.enter(tx, wiki_name, alone=bool(listed)).id
        for entry in listed:
            key = {"wiki": wiki, "source": source_name(entry.source)}
            known = tx.one("retractions.known", **key, sha256s=entry.sha256, since=entry.retracted_at)
            if known.reinstated and not known.standing:
                notices.append(f"pincite.lock has {entry.source} as retracted, but it was reinstated here since.")
                continue
            kept.append(entry)
            if not known.standing:
                by = f"{author}{_FROM_A_LOCK}{entry.author} on {entry.retracted_at:%Y-%m-%d}"
                scope = {"sha256s": entry.sha256, "covers_source": not entry.reissued}
                tx.run("retractions.adopt", **key, **scope, reason=entry.reason, author=by)
    return kept


def _enter(tx: Transaction, wiki_name: str, source_id: str) -> tuple[int, Record]:
    source_id = source_name(source_id)
    wiki = wikis.enter(tx, wiki_name, alone=True)
    sources.add_urls(tx, wiki.id, {source_id} if url_id(source_id) else set())
    source = tx.first("sources.current", wiki=wiki.id, ids=[source_id])
    if source is None:
        raise NotFound(f"There is no source {source_id!r} in {wiki.name}.")
    return wiki.id, source


def affected(tx: Transaction, record: Record, dry_run: bool, notices: list[str]) -> replies.Affected:
    names: dict[str, Any] = {"sources": [], "pages": [], "answers": [], "edges": []}
    rows = tx.all("retractions.affected", wiki=record.wiki_id, retraction=record.retraction_id)
    for row in rows:
        names[f"{row.kind}s"].append(row.name)
    if pinning := sum(row.only_pins for row in rows):
        notices = [
            *notices,
            f"{pinning:,} of the pages only pin it: their claims cite other sources, which stay as they are.",
        ]
    return replies.Affected(**record._asdict(), **names, source=record.source_id, dry_run=dry_run, notices=notices)
