"""Checks that today's rows are the leaves of the wiki's log, and that the log extends a checkpoint."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pincite._core.log import merkle
from pincite._core.log.checkpoints import Checkpoint
from pincite._core.log.receipts import Json
from pincite._schemas.verification import Checked, Extension
from pincite._store.database.transactions import Transaction
from pincite._store.log import records
from pincite._store.log.entering import Queued
from pincite._store.log.records import Record
from pincite._store.log.tables import TABLES
from pincite._store.log.trees import StoredLeaf
from pincite._store.reports.verification.damage import Damage
from pincite._store.wikis import Wiki

_AT_ONCE = 500
_LONGEST_WRITE = timedelta(minutes=15)
"""A record that misses a checkpoint may be so much older than one that it covers, if its transaction was slow."""


@dataclass(slots=True)
class _Unlogged:
    key: Json


class LogCheck:
    """Every hash is worked out here, from the rows. None that the database holds is taken on trust."""

    def __init__(self, tx: Transaction, wiki: Wiki, checked: Checked, kept: Checkpoint | None) -> None:
        self._tx, self._wiki, self._checked, self._kept = tx, wiki.id, checked, kept
        self._tree = merkle.Tree()
        self._is_tree_sound = True
        self._newest_covered: datetime | None = None
        self._added = Counter[str]()
        self._erased = 0

    @property
    def extension(self) -> Extension:
        """Return what has happened since the checkpoint, once `damage` has ended."""
        covered = self._kept.size if self._kept else 0
        return Extension(covered=covered, partly_erased=self._erased, added=dict(sorted(self._added.items())))

    def damage(self) -> Iterator[Damage]:
        yield from self._against_checkpoint()
        after = -1
        while batch := self._tx.fetch_all(StoredLeaf, "log.leaves", wiki=self._wiki, after=after, limit=_AT_ONCE):
            after = batch[-1].position
            yield from self._rows_of(batch)
            for stored in batch:
                yield from self._add_to_tree(stored)
        if self._kept and self._tree.size < self._kept.size:
            yield Damage("log", f"It has {self._tree.size:,} records, and the checkpoint had {self._kept.size:,}.")
        yield from self._queue()

    def _add_to_tree(self, stored: StoredLeaf) -> Iterator[Damage]:
        expected = self._tree.size, self._tree.add(stored.leaf.hash)
        # One wrong leaf makes many later hashes wrong.
        if self._is_tree_sound and (stored.position, stored.hashes) != expected:
            self._is_tree_sound = False
            yield Damage(f"log, leaf {expected[0]}", "It is gone, or does not have the hashes that were stored.")
        yield from self._against_checkpoint()

    def _against_checkpoint(self) -> Iterator[Damage]:
        if self._kept and self._kept.size == self._tree.size and self._kept.root != self._tree.root:
            yield Damage(
                "log",
                f"Its first {self._kept.size:,} records are not those of the checkpoint. "
                "Some were changed, removed or reordered, and the log was made again.",
            )

    def _rows_of(self, batch: Sequence[StoredLeaf]) -> Iterator[Damage]:
        later = []
        for place, record in records.read(self._tx, self._wiki, batch):
            stored = batch[place]
            self._checked.leaves += 1
            if differing := stored.differing_parts(record.parts, record.erased):
                yield Damage(record.place, _difference(record, differing))
            if self._kept and self._tree.size + place >= self._kept.size:
                later.append((stored, Record(record.place, written_at=record.written_at)))
            else:
                self._count_as_covered(stored, record)
        for stored, record in later:
            yield from self._added_since(stored, record)

    def _count_as_covered(self, stored: StoredLeaf, record: Record) -> None:
        if len(stored.salts) < len(stored.commitments):
            self._erased += 1
        if record.written_at:
            written = datetime.fromisoformat(record.written_at)
            self._newest_covered = max(written, self._newest_covered or written)

    def _queue(self) -> Iterator[Damage]:
        after = -1
        while self._kept and (
            batch := self._tx.fetch_all(Queued, "log.queued", wiki=self._wiki, after=after, limit=_AT_ONCE)
        ):
            after = batch[-1].turn
            for place, record in records.read(self._tx, self._wiki, batch):
                yield from self._added_since(batch[place], record)

    def _added_since(self, added: StoredLeaf | Queued, record: Record) -> Iterator[Damage]:
        """A log can be made longer honestly, and by a record that claims to be old."""
        self._added[TABLES[added.kind].noun if added.kind in TABLES else added.kind] += 1
        is_back_dated = added.late
        if record.written_at and self._newest_covered:
            is_back_dated |= datetime.fromisoformat(record.written_at) < self._newest_covered - _LONGEST_WRITE
        if is_back_dated:
            yield Damage(record.place, "It was added after the checkpoint, and claims to be from before.")


def _difference(record: Record, differing: list[str]) -> str:
    if not record.parts:
        return "The log has it, and it is gone."
    return f"It is not what the log holds, in: {', '.join(differing)}."


def unlogged(tx: Transaction, wiki: Wiki, limit: int) -> Iterator[Damage]:
    """Find the rows that were put in past the triggers."""
    for kind, table in TABLES.items():
        members = ", ".join(f"'{column}', {column}" for column in table.key.split())
        spliced = {"table": kind, "members": members, "condition": table.condition}
        for row in tx.fetch_spliced(_Unlogged, "log.unlogged", spliced, wiki=wiki.id, kind=kind, limit=limit):
            yield Damage(records.describe(kind, row.key), "It is not in the log.")
