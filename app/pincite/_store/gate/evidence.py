"""The evidence of an open transaction: locked for a write, and read in a fixed number of statements."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pincite._core.locating.locators import Needs
from pincite._core.locating.vault_query import MOST_MATCHES, VaultQuery
from pincite._core.model import limits
from pincite._core.model.errors import TooLarge
from pincite._core.model.evidence import Binding, Earlier, LiveClaim, Unpinnable, Version
from pincite._core.staleness.carry import fingerprint
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.search import keywords
from pincite._store.status.citations import binding_of
from pincite._store.status.versions import version_of
from pincite._store.wikis import Wiki

_DOCUMENTS_AT_ONCE = 30


@dataclass(frozen=True)
class Surroundings:
    """What the folder that a page comes from knows, and the store does not."""

    pages: set[str] = field(default_factory=set)
    """Link keys of the pages that are written along with it."""
    unpinnable: Mapping[str, Unpinnable] | None = None


class StoredEvidence:
    def __init__(
        self, tx: Transaction, wiki: Wiki, wanted: Needs, document: Record, around: Surroundings, lock: bool
    ) -> None:
        self._tx, self._wiki, self._around = tx, wiki, around
        self._candidates = {
            query: self._search_vault(VaultQuery(query, wiki.language)) for query in sorted(wanted.queries)
        }
        names = wanted.sources.union(*self._candidates.values())
        edges = tx.all("evidence.edges", wiki=wiki.id, edges=sorted(wanted.edges)) if wanted.edges else ()
        self._edges: dict[str, str] = {row.name: row.claim_id for row in edges}
        claims = sorted({*wanted.claims, *self._edges.values()})
        last = {"wiki": wiki.id, "document": document.document_id, "revision": document.current_revision}
        # Once locked, none of these sources can change until the commit.
        locking = {"lock": "FOR SHARE" if lock else ""}
        reached = tx.run_spliced("evidence.sources", locking, **last, sources=sorted(names), claims=claims)
        self._sources = {row.source_id: row for row in reached}

        self._earlier = [
            Earlier(row.marker, row.locator, row.claim_text and fingerprint(row.claim_text), binding_of(row))
            for row in (tx.all("evidence.earlier", **last) if document.current_revision else ())
        ]
        names |= {citation.binding.source for citation in self._earlier}
        numbers = {(name, row.current_version) for name, row in self._sources.items() if name in names}
        self._versions: dict[tuple[str, int], Version] = {}
        self._read_versions(numbers | {key for key in wanted.versions if self._has_version(*key)})

        self._claims: dict[str, LiveClaim] = {}
        bindings: dict[str, list[Binding]] = defaultdict(list)
        of_edges = list(self._edges.values())
        for row in tx.all("evidence.claims", wiki=wiki.id, claims=claims, of_edges=of_edges) if claims else ():
            # A claim that appeared after the lock was taken rests on sources that are not locked.
            if row.source_id is None or row.source_id in self._sources:
                live = LiveClaim(row.claim_reason, bindings[row.claim_id], row.claim_id, row.edge_path)
                self._claims.setdefault(row.claim_id, live)
                bindings[row.claim_id] += [binding_of(row)] if row.source_id else []

        self._unpinnable = around.unpinnable or {}
        if wiki.contract.is_code and around.unpinnable is None:
            rows = tx.all("evidence.unpinnable", wiki=wiki.id, paths=sorted(wanted.sources - self._sources.keys()))
            self._unpinnable = {row.path: row.kind for row in rows if row.kind}

        keys = sorted(wanted.link_keys - around.pages)
        rows = tx.all("evidence.pages", wiki=wiki.id, keys=keys, self=document.document_id) if keys else ()
        self._pages = {row.key for row in rows}

    def _read_versions(self, wanted: set[tuple[str, int]]) -> None:
        most = limits.CITED_SOURCE_CHARS
        for row in self._tx.all("evidence.versions", wiki=self._wiki.id, wanted=as_json(sorted(wanted)), most=most):
            if row.text is None:
                raise TooLarge("The text of the sources that this cites", most, "characters")
            self._versions[row.source_id, row.version] = version_of(row)

    def _search_vault(self, query: VaultQuery) -> list[str]:
        """The index narrows it to documents with every term. Phrases need their text."""
        found: list[str] = []
        postings = keywords.Index(self._tx, self._wiki.id, sorted(query.terms)).postings
        if not postings or len(postings) < len(query.terms):
            return found
        entries = as_json([postings[term].entries.tolist() for term in postings])
        holders = self._tx.all("evidence.with_terms", wiki=self._wiki.id, entries=entries)
        for start in range(0, len(holders), _DOCUMENTS_AT_ONCE):
            wanted = as_json([tuple(row) for row in holders[start : start + _DOCUMENTS_AT_ONCE]])
            for row in self._tx.all("evidence.versions", wiki=self._wiki.id, wanted=wanted, most=2**62):
                if not row.retracted_at and query.matches(row.source_id, row.title, row.text):
                    found.append(row.source_id)
            if len(found) > MOST_MATCHES:
                break
        return sorted(found)[: MOST_MATCHES + 1]

    def _has_version(self, source: str, number: int) -> bool:
        return source in self._sources and 0 < number <= self._sources[source].current_version

    def has_source(self, source: str) -> bool:
        return source in self._sources and source not in self._unpinnable

    def is_archived(self, source: str) -> bool:
        return source in self._sources and self._sources[source].archived_at is not None

    def version(self, source: str, number: int | None = None) -> Version | None:
        if source not in self._sources:
            return None
        key = source, self._sources[source].current_version if number is None else number
        if key not in self._versions and self._has_version(*key):
            self._read_versions({key})  # an old version, which only repin and export ask for
        return self._versions.get(key)

    @cached_property
    def _source_ids(self) -> list[str]:
        return [row.source_id for row in self._tx.all("evidence.source_ids", wiki=self._wiki.id)]

    def source_ids(self) -> Sequence[str]:
        return self._source_ids

    def unpinnable(self, path: str) -> Unpinnable | None:
        return self._unpinnable.get(path)

    def matches(self, query: str) -> list[str]:
        # Again, since a candidate may have changed before it was locked.
        vault, versions = VaultQuery(query, self._wiki.language), map(self.version, self._candidates.get(query, ()))
        live = (v for v in versions if v and not v.retraction and not self.is_archived(v.source))
        return [version.source for version in live if vault.matches(version.source, version.title, version.text.value)]

    def has_page(self, link_key: str) -> bool:
        return link_key in self._pages or link_key in self._around.pages

    def claim(self, claim_id: str) -> LiveClaim | None:
        return self._claims.get(claim_id)

    def edge(self, edge_id: str) -> LiveClaim | None:
        return self._claims.get(self._edges.get(edge_id, ""))

    def earlier(self) -> Sequence[Earlier]:
        return self._earlier
