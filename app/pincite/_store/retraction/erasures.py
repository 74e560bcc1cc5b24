"""Erasing a source. What changes history is in sql/erasure.sql."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from pincite._core.model.errors import NotFound
from pincite._core.model.urls import source_name
from pincite._core.retraction.erasure import Wording
from pincite._core.rules.registry import all_rules
from pincite._schemas.retraction import Erasure, Repeat, RetractionInput
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database import scans
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.retraction import retractions
from pincite._store.retraction.retractions import RetractionRow
from pincite._store.search import index, keywords
from pincite._store.sources import versions
from pincite._store.store import Store

_DRAFTS_AT_ONCE = 20


@dataclass
class _Destroyed:
    versions: int
    quotes: int
    current: list[str]
    """The sources whose current version was among them."""


@dataclass
class _StoredText:
    kind: Literal["page", "answer", "edge", "source"]
    name: str
    revision: int
    text: str


@dataclass
class _OtherText:
    """A refusal, a held draft or an imported file."""

    id: int | str
    bytes: bytes
    text: str


@operation("admin")
def erase(
    store: Store, caller: Caller, wiki: str, given: RetractionInput, dry_run: bool = False
) -> tuple[Erasure, bool]:
    """Retract a source for good and destroy its text, in one transaction.

    Return the report, and whether the erasure is new: a retry gets the first one's report.
    """
    source_id = source_name(given.source)
    with store.database.write(caller.author, keep=not dry_run) as tx:
        stored = wikis.enter(tx, wiki, alone=True)
        source = versions.current(tx, stored.id, [source_id]).get(source_id)
        if source is None:
            raise NotFound(f"There is no source {source_id!r} in {stored.name}.")
        numbers = tx.fetch_column(int, "erasures.texts", wiki=stored.id, source=source_id)
        if not numbers:
            record = tx.fetch_one(RetractionRow, "erasures.latest", wiki=stored.id, sha256=source.sha256)
            return _report(tx, record, dry_run, [f"{source_id} was already erased."]), False
        # Its words are taken first, to find afterwards what still repeats them.
        texts = (versions.read(tx, stored.id, source_id, number) for number in numbers)
        wording = Wording(f"{version.title or ''}\n\n{version.text}" for version in texts)
        record = tx.fetch_one(
            RetractionRow,
            "erasures.erase",
            wiki=stored.id,
            source=source_id,
            reason=given.reason,
            author=caller.author,
            spared_rules=[rule.name for rule in all_rules().values() if not rule.quotes_source],
        )
        repeats = as_json(list(_repeats(tx, stored.id, wording)))
        tx.run("erasures.add_repeats", wiki=stored.id, retraction=record.retraction_id, rows=repeats)
        if not dry_run:
            _clear_index(tx, stored.id, _destroyed(tx, record).current)
        return _report(tx, record, dry_run, []), True


def _destroyed(tx: Transaction, record: RetractionRow) -> _Destroyed:
    return tx.fetch_one(_Destroyed, "erasures.destroyed", wiki=record.wiki_id, moment=record.created_at)


def _report(tx: Transaction, record: RetractionRow, dry_run: bool, notices: list[str]) -> Erasure:
    destroyed = _destroyed(tx, record)
    repeats = tx.fetch_all(Repeat, "erasures.repeats", wiki=record.wiki_id, retraction=record.retraction_id)
    affected = retractions.affected(tx, record, dry_run, notices)
    return Erasure(**dict(affected), versions=destroyed.versions, quotes=destroyed.quotes, repeats=repeats)


def _repeats(tx: Transaction, wiki_id: int, wording: Wording) -> Iterator[Repeat]:
    """Find whatever in the wiki still has the erased words."""
    found = defaultdict(list)
    of_revisions = scans.revisions(tx, _StoredText, "erasures.revisions", wiki_id)
    of_versions = scans.versions(tx, _StoredText, "erasures.versions", wiki_id)
    for stored in chain(of_revisions, of_versions):
        if wording.is_in(stored.text):
            found[stored.kind, stored.name].append(stored.revision)
    yield from (Repeat(kind=kind, id=name, revisions=numbers) for (kind, name), numbers in found.items())
    for kind in ("refusal", "draft", "file"):
        after = None
        while rows := tx.fetch_all(_OtherText, f"erasures.{kind}", wiki=wiki_id, after=after, limit=_DRAFTS_AT_ONCE):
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
