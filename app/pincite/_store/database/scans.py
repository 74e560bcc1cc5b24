"""Reads every version or revision of a wiki, a few megabytes at a time."""

from collections.abc import Iterator

from pincite._core.model import limits
from pincite._store.database.connections import Record, Transaction, as_json

_ROWS_AT_ONCE = 500
_TEXT_AT_ONCE = 2 * limits.MIB


def versions(tx: Transaction, wiki: int, query: str) -> Iterator[Record]:
    """`query` takes `keys`, a JSON list of source ids with their versions."""
    return _scan(tx, wiki, "scans.versions", "", query)


def revisions(tx: Transaction, wiki: int, query: str) -> Iterator[Record]:
    """`query` takes `keys`, a JSON list of document ids with their revisions."""
    return _scan(tx, wiki, "scans.revisions", 0, query)


def _scan(tx: Transaction, wiki: int, listing: str, first: object, query: str) -> Iterator[Record]:
    after = first, 0
    while rows := tx.all(listing, wiki=wiki, id=after[0], number=after[1], limit=_ROWS_AT_ONCE):
        keys, size = [], 0
        for row in rows:
            keys.append(after := (row.id, row.number))
            size += row.length
            if size >= _TEXT_AT_ONCE or row is rows[-1]:
                yield from tx.all(query, wiki=wiki, keys=as_json(keys))
                keys, size = [], 0
