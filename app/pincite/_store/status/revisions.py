"""Reads a revision of a page, answer or edge, with its statuses today or at some moment."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from pincite._core.model.errors import InvalidInput, NotFound
from pincite._core.model.status import worst
from pincite._schemas import replies
from pincite._store.database.connections import Transaction
from pincite._store.status.citations import citation_of
from pincite._store.store import Store
from pincite._store.wikis import Wiki


@dataclass(frozen=True)
class Revision:
    fields: dict[str, Any]

    def as_page(self) -> replies.Page:
        return replies.Page(**self.fields, slug=self.fields["name"], markdown=self.fields["body"])

    def as_answer(self) -> replies.Answer:
        return replies.Answer(**self.fields, id=self.fields["name"], answer=self.fields["body"])

    def as_edge(self) -> replies.Edge:
        [claim], name = self.fields["claims"], self.fields["name"]
        parts: dict[str, Any] = dict(
            zip(("subject", "predicate", "object"), map(unquote, name.split("-")), strict=True)
        )
        return replies.Edge(**self.fields, **parts, id=name, reason=claim.reason, citations=claim.citations)


def read(
    tx: Transaction,
    store: Store,
    wiki: Wiki,
    kind: str,
    name: str,
    number: int | None = None,
    as_of: datetime | None = None,
) -> Revision:
    """The current revision unless one is named. An archived page is read only by naming one."""
    if as_of and number:
        raise InvalidInput("Give `revision` or `as_of`, and not both.")
    if as_of:
        then = tx.first("documents.revision_then", wiki=wiki.id, kind=kind, name=name, moment=as_of)
        if then is None:
            raise NotFound(f"There was no live {kind} {name!r} at {as_of.isoformat()}.")
        number = then.revision
    row = tx.first("documents.revision", wiki=wiki.id, kind=kind, name=name, revision=number)
    if row is None:
        raise NotFound(f"There is no {kind} {name!r}" + (f" with a revision {number}." if number else "."))
    if row.archived_at and number is None:
        raise NotFound(f"The {kind} {name!r} is archived. Its last revision was {row.revision}.")
    key = {"wiki": wiki.id, "document": row.document_id, "revision": row.revision, "moment": as_of}
    when = "_then" if as_of else ""
    citations: dict[int | None, list[replies.Citation]] = defaultdict(list)
    for cited in tx.all(f"documents.citations{when}", **key):
        citations[cited.claim].append(citation_of(cited, store.sources_url(wiki.name)))
    described = [
        claim_of(claim._asdict(), citations[claim.claim]) for claim in tx.all(f"documents.claims{when}", **key)
    ]
    pins = citations[None]
    broken_pins = [pin.status for pin in pins if pin.status in ("stale", "retracted")]
    status = worst([*(claim.status for claim in described), *broken_pins])
    fields = row._asdict() | {"claims": described, "pins": pins, "status": status}
    if kind == "answer":
        fields |= tx.one("answers.trail", **key)._asdict()
    return Revision(fields)


def claim_of(row: dict[str, Any], citations: list[replies.Citation]) -> replies.Claim:
    span = None if row["start"] is None else replies.Offsets(start=row["start"], end=row["end"])
    edge_path = next((citation.edge_path for citation in citations if citation.edge_path), None)
    return replies.Claim(**row, citations=citations, span=span, edge_path=edge_path)
