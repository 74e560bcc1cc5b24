"""Reads a record of history as the parts to which its leaf commits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pincite._core.log import receipts
from pincite._core.log.receipts import Json
from pincite._core.retraction.erasure import ERASED_QUOTE
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.log.tables import TABLES

_REVISIONS_AT_ONCE = 10
"""Each may have many megabytes of quotes."""


class Named(Protocol):
    """A leaf, or a row of the queue."""

    kind: str
    key: Json


@dataclass
class Record:
    place: str
    """What to call it in a message."""
    parts: Json = field(default_factory=dict)
    """None of them, if its row is gone."""
    erased: set[str] = field(default_factory=set)
    """The parts that a recorded erasure accounts for."""
    written_at: str | None = None
    shown: Json = field(default_factory=dict)
    """What a receipt can show of a revision."""


@dataclass(slots=True)
class _Row:
    place: int
    columns: Json | None
    erasures: list[str]
    """The kinds that the wiki has recorded: `source`, `answer` and `expiry`."""


@dataclass(slots=True)
class _Version:
    place: int
    is_erased: bool
    lasting: Json
    content: Json


@dataclass(slots=True)
class _Revision:
    place: int
    about: Json
    question: str | None
    content: Json
    claims: list[Json]
    citations: list[Json]
    asker: list[Any]
    lasting: str
    retrieved: str
    notes: str
    is_wholly_erased: bool | None
    """False if only its question has expired, and None if nothing has."""
    erased_sources: list[str]
    is_touched_by_source_erasure: bool


def read(tx: Transaction, wiki: int, wanted: Sequence[Named]) -> Iterator[tuple[int, Record]]:
    """Yield each record once, in any order, with its place in `wanted`."""
    places = defaultdict(list)
    for place, named in enumerate(wanted):
        places[named.kind].append(place)
    for kind, of_kind in places.items():
        step = _REVISIONS_AT_ONCE if kind == "revisions" else len(of_kind)
        for start in range(0, len(of_kind), step):
            batch = of_kind[start : start + step]
            found = _fetch(tx, wiki, kind, [wanted[place].key for place in batch])
            for number, place in enumerate(batch, 1):
                yield place, found.get(number) or Record(describe(kind, wanted[place].key))


def describe(kind: str, key: Json) -> str:
    return f"table {kind}, key {as_json(key)}"


def _fetch(tx: Transaction, wiki: int, kind: str, keys: list[Json]) -> dict[int, Record]:
    """Return the records by their places in `keys`, counted from 1."""
    given = {"wiki": wiki, "keys": as_json(keys)}
    if kind == "versions":
        return {row.place: _version(row) for row in tx.fetch_all(_Version, "records.versions", **given)}
    if kind == "revisions":
        return {row.place: _revision(row) for row in tx.fetch_all(_Revision, "records.revisions", **given)}
    if kind not in TABLES:
        return {}
    table = TABLES[kind]
    spliced = {
        "table": kind,
        "columns": ", ".join(f"{table.key} {table.lasting} {table.emptied} {table.moved}".split()),
        "key": ", ".join(table.key.split()),
        "wanted": ", ".join(f"wanted.{column}" for column in table.key.split()),
    }
    rows = tx.fetch_spliced(_Row, "records.rows", spliced, **given)
    return {row.place: _plain(kind, keys[row.place - 1], row) for row in rows}


def _plain(kind: str, key: Json, row: _Row) -> Record:
    table, record = TABLES[kind], Record(describe(kind, key))
    if row.columns is None:
        if table.is_deleted_by_erasure and "answer" in row.erasures:
            record.erased.add("row")
        return record
    record.written_at = row.columns.get("created_at")
    record.parts = {name: row.columns.pop(name) for name in f"{table.emptied} {table.moved}".split()}
    record.parts["row"] = row.columns
    if any(erasure in row.erasures for erasure in table.emptied_by.split()):
        record.erased = {name for name in table.emptied.split() if record.parts[name] in (None, ERASED_QUOTE)}
    if "answer" in row.erasures and "reason" in record.erased:
        record.erased.update(table.moved.split())
    return record


def _version(row: _Version) -> Record:
    place = f"source {row.lasting['source_id']}, version {row.lasting['version']}"
    erased = {"content"} if row.is_erased else set()
    return Record(place, {"row": row.lasting, "content": row.content}, erased, row.lasting["created_at"])


def _revision(row: _Revision) -> Record:
    citations = defaultdict(list)
    for citation in row.citations:
        citation["sha256"] = citation["sha256"] or ""  # null if somebody has deleted its version
        citations[citation.pop("claim")].append(citation)
    claims = [claim | {"citations": citations[number]} for number, claim in enumerate(row.claims)]
    shown = {
        "about": row.about,
        "question": row.question,
        "content": row.content,
        "claims": claims,
        "pins": citations[None],
    }
    withheld = {"asker": row.asker, "row": row.lasting, "retrieved": row.retrieved, "notes": row.notes}
    parts = receipts.parts_of(shown) | withheld
    place = "{kind} {id}, revision {revision}".format(**row.about)
    return Record(place, parts, _erased_parts(row, parts), row.about["written_at"], shown)


def _erased_parts(row: _Revision, parts: Json) -> set[str]:
    """Return what sql/erasure.sql and sql/answer_erasure.sql destroy. That it is gone is checked by `verify`."""
    if row.is_wholly_erased:
        return set(parts) - {"about", "row"}
    erased = {receipts.QUOTES + digest for digest in row.erased_sources}
    if row.is_wholly_erased is not None:
        erased |= {"question", "asker"}
    if row.is_touched_by_source_erasure:
        erased.add("notes")
        if row.about["kind"] == "edge":
            erased.add("content")
    return erased
