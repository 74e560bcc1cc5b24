"""Publishing committed events, and reading them in order."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, NotFound
from pincite._core.model.names import shorten
from pincite._schemas import replies
from pincite._schemas.events import AffectedCounts, AffectedDocument, Event, EventData, Feed
from pincite._store import wikis
from pincite._store.background import Job
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.store import Store

_START = "start"
"""The cursor of a feed that has no event yet. Any other cursor is an event's id."""
_BATCH = 5_000


@dataclass
class EventKey:
    event_id: int
    name: str
    position: int


class _EventRow(BaseModel):
    id: str
    type: str
    timestamp: datetime
    source: str | None
    version: int | None
    superseded_by: str | None
    erased: bool | None
    review: int | None
    slug: str | None
    claim: str | None
    score: int | None
    counts: AffectedCounts
    documents: list[AffectedDocument]


class _AffectedRow(AffectedDocument):
    place: int


def publish(store: Store, wiki: str) -> wikis.Wiki:
    """Put every event that has been committed in the wiki's feed, and return the wiki."""
    with store.database.read() as tx:
        stored = wikis.find(tx, wiki)
        is_behind = tx.finds("feed.is_behind", wiki=stored.id)
    while is_behind:
        with store.database.write("feed") as tx:
            is_behind = tx.fetch_value(int, "feed.publish", wiki=stored.id, most=_BATCH) == _BATCH
    return stored


@operation("app")
def read(store: Store, caller: Caller, wiki: str, after: str | None, limit: int) -> Feed:
    """Return the events that follow a cursor, without the answers and drafts that the caller may not read."""
    stored = publish(store, wiki)
    with store.database.read() as tx:
        position = _position_of(tx, stored, after)
        found = _events(tx, stored, position, limit + 1, caller.answer_authors, caller.has_role("editor"))
        if len(found) > limit:
            return Feed(items=found[:limit], next_cursor=found[limit - 1].id, has_more=True)
        last = tx.fetch_column(str, "feed.last", wiki=stored.id)
    return Feed(items=found, next_cursor=next(iter(last), _START), has_more=False)


@operation("app")
def list_affected(
    store: Store, caller: Caller, wiki: str, event: str, cursor: str | None, limit: int
) -> replies.Listing[AffectedDocument]:
    """List all that an event affected: pages, then edges, then the answers that the caller may read."""
    with store.database.read() as tx:
        event_id = find(tx, wikis.find(tx, wiki).id, event).event_id
        part = {"after": replies.after_number(cursor), "limit": limit + 1}
        rows = tx.fetch_all(_AffectedRow, "feed.affected", event=event_id, authors=caller.answer_authors, **part)
    listed = replies.listing(rows, limit, lambda row: str(row.place))
    items = [AffectedDocument(**dict(row)) for row in listed.items]
    return replies.Listing(items=items, next_cursor=listed.next_cursor)


def find(tx: Transaction, wiki_id: int, event: str) -> EventKey:
    if key := _key_of(tx, wiki_id, event):
        return key
    raise NotFound(f"There is no event {shorten(event)!r}.")


def event_at(tx: Transaction, wiki: wikis.Wiki, position: int) -> Event:
    """Return an event as an admin reads it now."""
    [event] = _events(tx, wiki, position - 1, 1, authors=None, with_drafts=True)
    return event


def _key_of(tx: Transaction, wiki_id: int, event: str) -> EventKey | None:
    if not event.isprintable():
        return None
    return tx.fetch_first(EventKey, "feed.find", wiki=wiki_id, name=event)


def _position_of(tx: Transaction, wiki: wikis.Wiki, cursor: str | None) -> int:
    if not cursor or cursor == _START:
        return 0
    if key := _key_of(tx, wiki.id, cursor):
        return key.position
    raise InvalidInput(
        f"The cursor is not one of the feed of {wiki.name}. Pass `next_cursor` unchanged. "
        "If the store was restored from a backup that is older than the cursor, read the feed from its start."
    )


def _events(
    tx: Transaction, wiki: wikis.Wiki, after: int, limit: int, authors: list[str] | None, with_drafts: bool
) -> list[Event]:
    part = {"after": after, "limit": limit, "most": limits.EVENT_DOCUMENTS}
    rows = tx.fetch_all(_EventRow, "feed.read", wiki=wiki.id, authors=authors, with_drafts=with_drafts, **part)
    return [_as_event(wiki.name, row) for row in rows]


def _as_event(wiki: str, row: _EventRow) -> Event:
    ids: dict[str, list[str]] = {"page": [], "answer": [], "edge": []}
    users: dict[str, list[str]] = {}
    for document in row.documents:
        ids[document.kind].append(document.id)
        if document.user is not None:
            users.setdefault(document.user, []).append(document.id)
    data = EventData(
        **dict(row),
        wiki=wiki,
        pages=ids["page"],
        answers=ids["answer"],
        edges=ids["edge"],
        users=users,
        truncated=len(row.documents) < row.counts.pages + row.counts.answers + row.counts.edges,
    )
    return Event(id=row.id, type=row.type, timestamp=row.timestamp, data=data)


def _step(store: Store, wiki: str) -> bool:
    publish(store, wiki)
    return False  # it leaves nothing, so the next round can wait


JOB = Job("feed.waiting_wikis", _step)
