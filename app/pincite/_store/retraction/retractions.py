"""Retracting and reinstating a source."""

from dataclasses import dataclass
from datetime import datetime

from pincite._core.model.errors import Conflict, NotFound
from pincite._core.model.urls import source_name, url_id
from pincite._core.staleness.lock import Retraction
from pincite._schemas import replies
from pincite._schemas.retraction import RetractionInput
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.sources import versions
from pincite._store.sources.versions import CurrentVersion
from pincite._store.status.versions import retraction_of
from pincite._store.store import Store

WATCH = "Retraction Watch, run by "
"""How the author starts where a journal's notice, and no person, decided."""
_FROM_A_LOCK = ", from a lock: "


@dataclass
class RetractionRow:
    """A retraction, or the reinstatement that undoes one."""

    wiki_id: int
    retraction_id: int
    source_id: str
    reason: str
    author: str
    created_at: datetime


@dataclass
class _Standing(RetractionRow):
    covers_uploads: bool
    erased: bool


@dataclass
class _Known:
    """Whether the wiki has a retraction that a lock lists. Both are null if it never had."""

    standing: bool | None
    reinstated: bool | None


@dataclass
class _Reached:
    """A source, page, answer or edge that a retraction reaches."""

    kind: str
    name: str
    only_pins: bool


@operation("reviewer")
def retract(
    store: Store, caller: Caller, wiki: str, given: RetractionInput, dry_run: bool = False
) -> tuple[replies.Affected, bool]:
    """Retract a source. Return what that affects, and whether it is new: a retry records nothing."""
    with store.database.write(caller.author, keep=not dry_run) as tx:
        wiki_id, source = _lock(tx, wiki, given.source)
        key = {"wiki": wiki_id, "source": source.source_id}
        latest = tx.fetch_first(_Standing, "retractions.latest", **key)
        # A person's reasons are recorded beside a journal's, so that they outlast its reinstatement.
        if latest and latest.covers_uploads and not is_from_watch(latest.author):
            return affected(tx, latest, dry_run, [f"{source.source_id} was already retracted."]), False
        record = tx.fetch_one(RetractionRow, "retractions.add", **key, reason=given.reason, author=caller.author)
        return affected(tx, record, dry_run, []), True


@operation("reviewer")
def reinstate(
    store: Store, caller: Caller, wiki: str, given: RetractionInput, dry_run: bool = False
) -> replies.Affected:
    """Undo the source's latest standing retraction."""
    with store.database.write(caller.author, keep=not dry_run) as tx:
        wiki_id, source = _lock(tx, wiki, given.source)
        name = source.source_id
        latest = tx.fetch_first(_Standing, "retractions.latest", wiki=wiki_id, source=name)
        if source.erased_at or (latest and latest.erased):
            raise Conflict(f"{name} was erased, which cannot be undone. Another text goes in with reissue.")
        if latest is None:
            mend = f" Reinstate {source.retracted_source} instead." if source.retracted_at else ""
            raise Conflict(f"{name} {retraction_of(source) or 'is not retracted.'}{mend}")
        record = tx.fetch_one(
            RetractionRow,
            "retractions.reinstate",
            wiki=wiki_id,
            source=name,
            retraction=latest.retraction_id,
            reason=given.reason,
            author=caller.author,
        )
        still = retraction_of(versions.current(tx, wiki_id, [name])[name])
        return affected(tx, record, dry_run, [f"{name} stays retracted: it {still}"] if still else [])


def _lock(tx: Transaction, wiki_name: str, source_id: str) -> tuple[int, CurrentVersion]:
    """Shut out every other writer of the wiki, and return its id and the source."""
    source_id = source_name(source_id)
    wiki = wikis.enter(tx, wiki_name, alone=True)
    if url_id(source_id):
        versions.add_urls(tx, wiki.id, {source_id})
    source = versions.current(tx, wiki.id, [source_id]).get(source_id)
    if source is None:
        raise NotFound(f"There is no source {source_id!r} in {wiki.name}.")
    return wiki.id, source


def affected(tx: Transaction, record: RetractionRow, dry_run: bool, notices: list[str]) -> replies.Affected:
    """List the sources that a retraction covers, and the live documents that cite them."""
    reached = tx.fetch_all(_Reached, "retractions.affected", wiki=record.wiki_id, retraction=record.retraction_id)
    if pinning := sum(row.only_pins for row in reached):
        notice = f"{pinning:,} of the pages only pin it: their claims cite other sources, which stay as they are."
        notices = [*notices, notice]

    def names(kind: str) -> list[str]:
        return [row.name for row in reached if row.kind == kind]

    return replies.Affected(
        source=record.source_id,
        reason=record.reason,
        author=record.author,
        created_at=record.created_at,
        sources=names("source"),
        pages=names("page"),
        answers=names("answer"),
        edges=names("edge"),
        dry_run=dry_run,
        notices=notices,
    )


def is_from_watch(author: str) -> bool:
    return author.rpartition(_FROM_A_LOCK)[2].startswith(WATCH)


def standing(tx: Transaction, wiki_id: int) -> list[Retraction]:
    """Return the retractions that stand, as a lock lists them."""
    return tx.fetch_all(Retraction, "retractions.standing", wiki=wiki_id)


def adopt(store: Store, caller: Caller, wiki: str, listed: list[Retraction], notices: list[str]) -> list[Retraction]:
    """Record a lock's retractions. Return those that stand: one that was reinstated here since then does not."""
    kept = []
    with store.database.write(caller.author) as tx:
        wiki_id = wikis.enter(tx, wiki, alone=bool(listed)).id
        for entry in listed:
            key = {"wiki": wiki_id, "source": source_name(entry.source), "sha256s": entry.sha256}
            known = tx.fetch_one(_Known, "retractions.known", **key, since=entry.retracted_at)
            if known.reinstated and not known.standing:
                notices.append(f"pincite.lock has {entry.source} as retracted, but it was reinstated here since.")
                continue
            kept.append(entry)
            if not known.standing:
                author = f"{caller.author}{_FROM_A_LOCK}{entry.author} on {entry.retracted_at:%Y-%m-%d}"
                tx.run("retractions.adopt", **key, covers_source=not entry.reissued, reason=entry.reason, author=author)
    return kept
