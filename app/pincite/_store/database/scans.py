"""Reads every version or revision of a wiki, a few megabytes at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from pincite._core.model import limits
from pincite._store.database.transactions import Transaction, as_json

_Row = TypeVar("_Row")

_ROWS_AT_ONCE = 500
_TEXT_AT_ONCE = 2 * limits.MIB


@dataclass(slots=True)
class _Listed:
    """The key of a version or revision, and the size of its text."""

    id: str | int
    number: int
    length: int


def versions(tx: Transaction, shape: type[_Row], query: str, wiki: int) -> Iterator[_Row]:
    """Yield the rows of `query` for every version. It takes `keys`, a JSON list of source ids with their versions."""
    for keys in _batches(tx, "scans.versions", wiki, lowest_id=""):
        yield from tx.fetch_all(shape, query, wiki=wiki, keys=as_json(keys))


def revisions(tx: Transaction, shape: type[_Row], query: str, wiki: int) -> Iterator[_Row]:
    """Yield the rows of `query` for every revision. It takes `keys`, a JSON list of document ids with revisions."""
    for keys in _batches(tx, "scans.revisions", wiki, lowest_id=0):
        yield from tx.fetch_all(shape, query, wiki=wiki, keys=as_json(keys))


def _batches(tx: Transaction, listing: str, wiki: int, lowest_id: str | int) -> Iterator[list[tuple[str | int, int]]]:
    """Yield all the keys in order, in batches whose texts add up to a few megabytes."""
    last_id, last_number = lowest_id, 0
    while rows := tx.fetch_all(_Listed, listing, wiki=wiki, id=last_id, number=last_number, limit=_ROWS_AT_ONCE):
        keys, size = [], 0
        for row in rows:
            keys.append((row.id, row.number))
            size += row.length
            if size >= _TEXT_AT_ONCE or row is rows[-1]:
                yield keys
                keys, size = [], 0
        last_id, last_number = rows[-1].id, rows[-1].number
