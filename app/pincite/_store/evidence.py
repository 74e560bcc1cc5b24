"""The evidence of an open transaction: locked, then read in a fixed number of statements."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from pincite._core import limits
from pincite._core.check import Needs
from pincite._core.errors import TooLarge
from pincite._core.evidence import Binding, Earlier, LiveClaim, Version
from pincite._core.text import Text
from pincite._store.rows import binding_of, retraction_of
from pincite._store.server.database import Record, Transaction, as_json


class LockedEvidence:
    def __init__(self, tx: Transaction, wiki: int, wanted: Needs, document: Record, other_pages: set[str]) -> None:
        self._tx, self._wiki = tx, wiki
        claims = sorted(wanted.claims)
        # From here until the commit, none of these sources can change.
        locked = tx.all("evidence.lock", wiki=wiki, sources=sorted(wanted.sources), claims=claims)
        self._sources = {row.source_id: row for row in locked}

        numbers = {(row.source_id, row.current_version) for row in locked if row.source_id in wanted.sources}
        numbers |= {(source, number) for source, number in wanted.versions if self._has_version(source, number)}
        self._versions: dict[tuple[str, int], Version] = {}
        most = limits.CITED_SOURCE_CHARS
        for row in tx.all("evidence.versions", wiki=wiki, wanted=as_json(sorted(numbers)), most=most):
            if row.text is None:
                raise TooLarge("The text of the sources that this cites", most, "characters")
            version = Version(row.source_id, row.version, Text(row.text), retraction_of(row))
            self._versions[row.source_id, row.version] = version

        self._earlier: list[Earlier] = []
        if document.current_revision:
            rows = tx.all(
                "evidence.earlier", wiki=wiki, document=document.document_id, revision=document.current_revision
            )
            self._earlier = [Earlier(row.marker, row.locator, row.claim_text, binding_of(row)) for row in rows]

        self._claims: dict[str, LiveClaim] = {}
        bindings: dict[str, list[Binding]] = defaultdict(list)
        for row in tx.all("evidence.claims", wiki=wiki, claims=claims) if claims else ():
            # A claim that appeared after the lock was taken rests on sources that are not locked.
            if row.source_id is None or row.source_id in self._sources:
                self._claims[row.claim_id] = LiveClaim(row.claim_reason, bindings[row.claim_id])
                bindings[row.claim_id] += [binding_of(row)] if row.source_id else []

        self._other_pages, self._pages = other_pages, set[str]()
        if keys := sorted(wanted.link_keys - other_pages):
            self._pages = {row.key for row in tx.all("evidence.pages", wiki=wiki, keys=keys, self=document.document_id)}

    def _has_version(self, source: str, number: int) -> bool:
        return source in self._sources and number <= self._sources[source].current_version

    def has_source(self, source: str) -> bool:
        return source in self._sources

    def is_archived(self, source: str) -> bool:
        return source in self._sources and self._sources[source].archived_at is not None

    def version(self, source: str, number: int | None = None) -> Version | None:
        if source not in self._sources:
            return None
        return self._versions.get((source, self._sources[source].current_version if number is None else number))

    @cached_property
    def _source_ids(self) -> list[str]:
        return [row.source_id for row in self._tx.all("evidence.source_ids", wiki=self._wiki)]

    def source_ids(self) -> Sequence[str]:
        return self._source_ids

    def has_page(self, link_key: str) -> bool:
        return link_key in self._pages or link_key in self._other_pages

    def claim(self, claim_id: str) -> LiveClaim | None:
        return self._claims.get(claim_id)

    def earlier(self) -> Sequence[Earlier]:
        return self._earlier
