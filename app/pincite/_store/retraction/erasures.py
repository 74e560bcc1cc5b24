"""Erasing a source, and dropping a wiki. What changes history is in sql/erasure.sql."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from pydantic import BaseModel, Field

from pincite._core.model.errors import InvalidInput, NotFound
from pincite._core.model.names import shorten
from pincite._core.model.urls import source_name
from pincite._core.retraction.erasure import Wording
from pincite._core.rules.registry import all_rules
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database import scans
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.retraction import retractions
from pincite._store.search import index, keywords
from pincite._store.store import Store

_DRAFTS_AT_ONCE = 20


class Repeat(BaseModel):
    kind: Literal["page", "answer", "edge", "source", "refusal", "draft", "file"]
    id: str
    revisions: list[int] = Field(description="Of a source, its versions. A refusal, held draft or file has none.")


class Erasure(replies.Affected):
    versions: int = Field(description="How many were emptied.")
    quotes: int = Field(description="How many spans lost their quote.")
    repeats: list[Repeat] = Field(description="What still holds its words. None of it was changed.")


class Dropped(BaseModel):
    wiki: str
    counts: replies.Counts
    dry_run: bool


def erase(
    store: Store, name: str, given: retractions.RetractionInput, author: str, dry_run: bool = False
) -> tuple[Erasure, bool]:
    """All in one transaction. Also says whether it is new: a retry gets the first erasure's report."""
    source_id = source_name(given.source)
    with store.database.write(author, keep=not dry_run) as tx:
        wiki = wikis.enter(tx, name, alone=True)
        source = tx.first("sources.current", wiki=wiki.id, ids=[source_id])
        if source is None:
            raise NotFound(f"There is no source {source_id!r} in {wiki.name}.")
        numbers = [row.version for row in tx.all("erasures.texts", wiki=wiki.id, source=source_id)]
        if not numbers:
            record = tx.one("erasures.latest", wiki=wiki.id, sha256=source.sha256)
            return _report(tx, record, dry_run, [f"{source_id} was already erased."]), False
        versions = (tx.one("sources.version", wiki=wiki.id, id=source_id, version=n, raw=False) for n in numbers)
        wording = Wording(f"{version.title or ''}\n\n{version.text}" for version in versions)
        spared = [rule.name for rule in all_rules().values() if not rule.quotes_source]
        record = tx.one(
            "erasures.erase", wiki=wiki.id, source=source_id, reason=given.reason, author=author, spared_rules=spared
        )
        repeats = as_json([repeat.model_dump() for repeat in _repeats(tx, wiki.id, wording)])
        tx.run("erasures.add_repeats", wiki=wiki.id, retraction=record.retraction_id, rows=repeats)
        if not dry_run:
            _clear_index(tx, wiki.id, tx.one("erasures.destroyed", wiki=wiki.id, moment=record.created_at).current)
        return _report(tx, record, dry_run, []), True


def _report(tx: Transaction, record: Record, dry_run: bool, notices: list[str]) -> Erasure:
    destroyed = tx.one("erasures.destroyed", wiki=record.wiki_id, moment=record.created_at)
    rows = tx.all("erasures.repeats", wiki=record.wiki_id, retraction=record.retraction_id)
    affected = retractions.affected(tx, record, dry_run, notices)
    return Erasure(**dict(affected), **destroyed._asdict(), repeats=[Repeat(**row._asdict()) for row in rows])


@dataclass(slots=True)
class _StoredText:
    kind: Literal["page", "answer", "edge", "source"]
    name: str
    revision: int
    text: str


def _repeats(tx: Transaction, wiki: int, wording: Wording) -> Iterator[Repeat]:
    found = defaultdict(list)
    revisions = scans.revisions(tx, _StoredText, "erasures.revisions", wiki)
    versions = scans.versions(tx, _StoredText, "erasures.versions", wiki)
    for stored in chain(revisions, versions):
        if wording.is_in(stored.text):
            found[stored.kind, stored.name].append(stored.revision)
    yield from (Repeat(kind=kind, id=name, revisions=numbers) for (kind, name), numbers in found.items())
    for kind in ("refusal", "draft", "file"):
        after = None
        while rows := tx.all(f"erasures.{kind}", wiki=wiki, after=after, limit=_DRAFTS_AT_ONCE):
            for row in rows:
                if wording.is_in(f"{row.bytes.decode(errors='replace')}\n\n{row.text}"):
                    yield Repeat(kind=kind, id=str(row.id), revisions=[])
            after = rows[-1].id


def _clear_index(tx: Transaction, wiki: int, sources: list[str]) -> None:
    tx.run("index.lock_keywords", wiki=wiki)
    tx.run("erasures.lock_vectors")  # a batch that is being embedded lands before this, or finds its entries gone
    index.remove(tx, wiki, sources=sources)
    # A removed entry's terms stay in their segments, as do those of the source's earlier versions.
    keywords.purge(tx, wiki)
    tx.run("erasures.forget_unused_vectors", wiki=wiki)


def drop_wiki(store: Store, name: str, confirmed: str, author: str, dry_run: bool = False) -> Dropped:
    """With its history and its tokens. Only an event remains."""
    with store.database.write(author) as tx:
        wiki = wikis.enter(tx, name, alone=True)
        counts = replies.Counts(**tx.one("wikis.describe", wiki=wiki.id)._asdict())
        if not dry_run:
            if confirmed != wiki.name:
                raise InvalidInput(f"Nothing was dropped: the wiki is {wiki.name}, not {shorten(confirmed)!r}.")
            tx.run("erasures.drop_wiki", wiki=wiki.id, author=author)
    return Dropped(wiki=wiki.name, counts=counts, dry_run=dry_run)
