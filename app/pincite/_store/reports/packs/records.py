"""Reads what a pack is about: a source's versions, its history, and the revisions that rested on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from pincite._core.model import limits
from pincite._core.model.status import Status, worst
from pincite._schemas.packs import Period
from pincite._store.database.transactions import Transaction

Kind = Literal["page", "edge", "answer"]
_RECORDS_AT_ONCE = 50
_BYTES_AT_ONCE = 8 * limits.MIB


@dataclass
class _VersionKey:
    source_id: str
    version: int


@dataclass
class Version(_VersionKey):
    source_name: str
    sha256: str
    size: int
    media_type: str
    title: str | None
    author: str
    created_at: datetime
    retracted_at: datetime | None
    erased_at: datetime | None
    is_copy: bool
    is_latest: bool
    was_in_force: bool
    """At some time in the period."""


@dataclass
class Event:
    source_name: str
    what: str
    reason: str | None
    author: str
    created_at: datetime
    is_in_period: bool


@dataclass(slots=True)
class _Resting:
    kind: Kind
    document_id: int
    revision: int
    belongs: bool


@dataclass
class _Bytes:
    data: bytes


class Citation(BaseModel):
    source_id: str
    source_name: str
    version: int
    is_excerpt: bool
    whole: bool
    span_start: int | None
    span_end: int | None
    quote: str | None
    claim: str | None
    status: Status
    """That of its claim, or its own if it is a pin."""
    cause: Literal["retracted", "changed", "archived", "contradicted", "superseded"] | None
    """None if it holds."""
    retracted_source: str | None
    retraction_reason: str | None
    superseded_by: list[str] | None
    contradicted_by: str | None


class Record(BaseModel):
    """A revision of a page or an edge, or an answer."""

    kind: Kind
    name: str
    document_id: int
    revision: int
    is_current: bool
    title: str | None
    question: str | None
    author: str
    created_at: datetime
    user: str | None
    conversation: str | None
    external_id: str | None
    erased_at: datetime | None
    expired_at: datetime | None
    handled_by: str | None
    handled_at: datetime | None
    handled_note: str | None
    citations: list[Citation]

    @property
    def status(self) -> Status:
        """That of the claims which rest on the source."""
        return worst(citation.status for citation in self.citations)

    @property
    def is_affected(self) -> bool:
        return self.kind == "answer" and any(citation.cause for citation in self.citations)


class Records:
    """One source's, for one period. Only the keys of its revisions are kept in memory."""

    def __init__(self, tx: Transaction, wiki_id: int, source_id: str, period: Period) -> None:
        self._tx, self._wiki_id = tx, wiki_id
        scope = {"wiki": wiki_id, "source": source_id, "start": period.start, "end": period.end}
        self.read_at = tx.fetch_value(datetime, "packs.now")
        self.versions = tx.fetch_all(Version, "packs.versions", **scope)
        self.history = tx.fetch_all(Event, "packs.history", **scope)
        self.only_retrieved = tx.fetch_value(int, "packs.only_retrieved", **scope)
        covered = tx.fetch_all(_VersionKey, "packs.covered_versions", **scope)
        self._covered = {(key.source_id, key.version) for key in covered}
        resting = tx.fetch_all(_Resting, "packs.resting", **scope)
        self._keys = [key for key in resting if key.belongs]
        self.outside_period = len(resting) - len(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def of_kind(self, *kinds: Kind) -> Iterator[Record]:
        """Yield each record, with only its citations of the source."""
        keys = [key for key in self._keys if key.kind in kinds]
        for start in range(0, len(keys), _RECORDS_AT_ONCE):
            batch = keys[start : start + _RECORDS_AT_ONCE]
            wanted = {"documents": [key.document_id for key in batch], "revisions": [key.revision for key in batch]}
            longest = limits.CELL_CHARS + 1
            for record in self._tx.fetch_all(Record, "packs.records", wiki=self._wiki_id, longest=longest, **wanted):
                record.citations = [
                    each for each in record.citations if (each.source_id, each.version) in self._covered
                ]
                yield record

    def bytes_of(self, version: Version) -> Iterator[bytes]:
        key = {"wiki": self._wiki_id, "source": version.source_id, "version": version.version}
        for offset in range(0, version.size, _BYTES_AT_ONCE):
            yield self._tx.fetch_in_binary(_Bytes, "packs.bytes", **key, offset=offset, length=_BYTES_AT_ONCE).data
