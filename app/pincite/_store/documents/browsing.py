"""The lists and links by which a person finds their way about a wiki."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import BaseModel

from pincite._core.markdown.wikilinks import link_targets
from pincite._core.model.errors import NotFound
from pincite._core.model.names import link_key, nfc, path_name
from pincite._core.model.status import Status, worst
from pincite._core.model.urls import source_name
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Record
from pincite._store.store import Store


class Entry(replies.DocumentSummary):
    name: str
    title: str | None
    question: str | None
    opening: str
    claims: int
    status: Status


class Head(BaseModel):
    current_revision: int
    archived_at: datetime | None


def _rows(store: Store, wiki: str, query: str, **parameters: object) -> list[Record]:
    with store.database.read() as tx:
        return list(tx.all(f"browsing.{query}", wiki=wikis.find(tx, wiki).id, **parameters))


def _entries(store: Store, wiki: str, query: str, cursor: str | None, limit: int, **by: str) -> replies.Listing[Entry]:
    rows = _rows(store, wiki, query, after=replies.after(cursor), limit=limit + 1, **by)
    entries = [Entry(**row._asdict(), status=worst(row.statuses)) for row in rows]
    return replies.listing(entries, limit, lambda entry: entry.name)


def by_name(store: Store, wiki: str, kind: str, words: str, cursor: str | None, limit: int) -> replies.Listing[Entry]:
    """Live pages or edges with `words` in their name, title or aliases."""
    return _entries(store, wiki, "by_name", cursor, limit, kind=kind, words=nfc(words), key=link_key(words))


def newest_answers(store: Store, wiki: str, cursor: str | None, limit: int) -> replies.Listing[Entry]:
    return _entries(store, wiki, "answers", cursor, limit)


def backlinks(store: Store, wiki: str, slug: str, cursor: str | None, limit: int) -> replies.Listing[Entry]:
    return _entries(store, wiki, "backlinks", cursor, limit, slug=path_name(slug, "slug"))


def linked(store: Store, wiki: str, links: Iterable[str]) -> dict[str, str]:
    """The slug that each wikilink leads to, if any. A page's own slug wins over another's title."""
    targets = {link: sorted(link_targets(link)) for link in links}
    keys = sorted({key for own in targets.values() for key in own})
    rows = _rows(store, wiki, "linked", keys=keys) if keys else []
    slugs = {key: row.name for row in reversed(rows) for key in row.link_keys}
    slugs |= {link_key(row.name): row.name for row in reversed(rows)}
    return {link: slugs[key] for link, own in targets.items() for key in own if key in slugs}


def head(store: Store, wiki: str, kind: str, name: str) -> Head | None:
    rows = _rows(store, wiki, "document", kind=kind, name=path_name(name, "name"))
    return Head(**rows[0]._asdict()) if rows else None


def revisions(
    store: Store, wiki: str, slug: str, cursor: str | None, limit: int
) -> replies.Listing[replies.PageSummary]:
    """Newest first."""
    slug, before = path_name(slug, "slug"), replies.after_number(cursor) or 2**31
    rows = _rows(store, wiki, "revisions", slug=slug, before=before, limit=limit + 1)
    if not rows and not cursor:
        raise NotFound(f"There is no page {slug!r}.")
    found = [replies.PageSummary(**row._asdict(), slug=slug) for row in rows]
    return replies.listing(found, limit, lambda page: str(page.revision))


def sources(
    store: Store, wiki: str, words: str, cursor: str | None, limit: int
) -> replies.Listing[replies.SourceSummary]:
    """Those that are not archived and have `words` in their id."""
    rows = _rows(store, wiki, "sources", words=nfc(words), after=replies.after(cursor), limit=limit + 1)
    return replies.listing([replies.SourceSummary(**row._asdict()) for row in rows], limit, lambda source: source.id)


def source(store: Store, wiki: str, source_id: str) -> replies.SourceSummary:
    """Its current version, without the text. It may be archived."""
    rows = _rows(store, wiki, "source", source=source_name(source_id))
    if not rows:
        raise NotFound(f"There is no source {source_id!r}.")
    return replies.SourceSummary(**rows[0]._asdict())
