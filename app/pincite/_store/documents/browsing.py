"""The lists and links by which a person finds their way about a wiki."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from pincite._core.markdown.wikilinks import link_targets
from pincite._core.model.chunks import document_name
from pincite._core.model.draft import Kind
from pincite._core.model.errors import NotFound
from pincite._core.model.names import link_key, nfc, path_name
from pincite._core.model.status import Status, worst
from pincite._schemas import replies
from pincite._schemas.documents import Entry, Head
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.store import Store

_Row = TypeVar("_Row")


class _EntryRow(replies.DocumentSummary):
    name: str
    title: str | None
    claims: int
    statuses: list[Status]


class _RevisionRow(replies.DocumentSummary):
    title: str | None
    model: str | None


@dataclass
class _LinkedPage:
    name: str
    link_keys: list[str]


def _read(store: Store, wiki: str, shape: type[_Row], query: str, **parameters: object) -> list[_Row]:
    with store.database.read() as tx:
        return tx.fetch_all(shape, query, wiki=wikis.find(tx, wiki).id, **parameters)


def _entries(
    store: Store, wiki: str, query: str, cursor: str | None, limit: int, **by: object
) -> replies.Listing[Entry]:
    rows = _read(store, wiki, _EntryRow, query, after=replies.after(cursor), limit=limit + 1, **by)
    entries = [Entry(**dict(row), status=worst(row.statuses)) for row in rows]
    return replies.listing(entries, limit, lambda entry: entry.name)


@operation("reader")
def by_name(
    store: Store, caller: Caller, wiki: str, kind: Kind, words: str, cursor: str | None, limit: int
) -> replies.Listing[Entry]:
    """List the live pages or edges with `words` in their name, title or aliases."""
    return _entries(store, wiki, "browsing.by_name", cursor, limit, kind=kind, words=nfc(words), key=link_key(words))


@operation("reader")
def backlinks(
    store: Store, caller: Caller, wiki: str, slug: str, cursor: str | None, limit: int
) -> replies.Listing[Entry]:
    return _entries(store, wiki, "browsing.backlinks", cursor, limit, slug=path_name(slug, "slug"))


@operation("reader")
def linked(store: Store, caller: Caller, wiki: str, links: Iterable[str]) -> dict[str, str]:
    """Return the slug that each wikilink leads to, if any. A page's own slug wins over another's title."""
    targets = {link: sorted(link_targets(link)) for link in links}
    keys = sorted({key for own in targets.values() for key in own})
    rows = _read(store, wiki, _LinkedPage, "browsing.linked", keys=keys) if keys else []
    slugs = {key: row.name for row in reversed(rows) for key in row.link_keys}
    slugs |= {link_key(row.name): row.name for row in reversed(rows)}
    return {link: slugs[key] for link, own in targets.items() for key in own if key in slugs}


@operation("reader")
def head(store: Store, caller: Caller, wiki: str, kind: Kind, name: str) -> Head | None:
    """Return a page's or edge's current revision and whether it is archived, or None if it has never existed."""
    rows = _read(store, wiki, Head, "browsing.document", kind=kind, name=path_name(name, "name"))
    return rows[0] if rows else None


@operation("reader")
def revisions(
    store: Store, caller: Caller, wiki: str, slug: str, cursor: str | None, limit: int
) -> replies.Listing[replies.PageSummary]:
    """List a page's revisions, newest first."""
    slug, before = path_name(slug, "slug"), replies.after_number(cursor) or 2**31
    rows = _read(store, wiki, _RevisionRow, "browsing.revisions", slug=slug, before=before, limit=limit + 1)
    if not rows and not cursor:
        raise NotFound(f"There is no page {slug!r}.")
    found = [replies.PageSummary(**dict(row), slug=slug) for row in rows]
    return replies.listing(found, limit, lambda page: str(page.revision))


@operation("reader")
def sources(
    store: Store, caller: Caller, wiki: str, words: str, cursor: str | None, limit: int
) -> replies.Listing[replies.SourceSummary]:
    """List the sources that are not archived and have `words` in their id."""
    wanted = {"words": nfc(words), "after": replies.after(cursor)}
    found = _read(store, wiki, replies.SourceSummary, "browsing.sources", **wanted, limit=limit + 1)
    return replies.listing(found, limit, lambda source: source.id)


@operation("reader")
def source(store: Store, caller: Caller, wiki: str, source_id: str) -> replies.SourceSummary:
    """Return a source's current version, without the text. It may be archived, or only chunks may have named it."""
    rows = _read(store, wiki, replies.SourceSummary, "browsing.source", source=document_name(source_id))
    if not rows:
        raise NotFound(f"There is no source {source_id!r}.")
    return rows[0]
