"""Reads a revision of a page, answer or edge, with its statuses today or at some moment."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel

from pincite._core.model.draft import Kind
from pincite._core.model.errors import InvalidInput, NotFound
from pincite._core.model.findings import Finding, has_errors
from pincite._core.model.status import Status, worst
from pincite._core.retraction.erasure import ERASED_QUOTE
from pincite._schemas import replies
from pincite._store.database.transactions import Transaction
from pincite._store.status import places
from pincite._store.status.citations import ChunkCitationRow, citation_of
from pincite._store.store import Store
from pincite._store.wikis import Wiki


class RevisionRow(BaseModel):
    document_id: int
    name: str
    revision: int
    body: str
    title: str | None
    question: str | None
    metadata: dict[str, Any] | None
    findings: list[Finding]
    author: str
    created_at: datetime
    archived_at: datetime | None
    model: str | None


class _StoredMark(BaseModel):
    mark: tuple[int, int] | None
    number: int | None
    sentence: tuple[int, int] | None
    sentence_of_whole: str | None
    """The sentence's text, where the citation is of a whole file and so has no quote."""

    def add_to(self, citation: replies.Citation, answer: str) -> None:
        citation.number = self.number
        if self.mark:
            citation.mark = answer[slice(*self.mark)] or None
        if self.sentence and citation.span and citation.quote and citation.quote != ERASED_QUOTE:
            start, end = (offset - citation.span.start for offset in self.sentence)
            citation.sentence = citation.quote[start:end]
        else:
            citation.sentence = self.sentence_of_whole or None


class AnswerTrail(replies.AppIds, BaseModel):
    """How an answer came about."""

    model: str | None = None
    numbered: bool = False
    """It came as prose, with marks such as `[1]`."""
    shown: bool = False
    cut_off: bool = False
    marks: list[_StoredMark] = []
    """One for each citation. Answers of earlier releases have none."""
    retrieved: list[replies.Retrieval] = []
    expired_at: datetime | None = None


@dataclass
class ClaimRow:
    claim: int
    claim_id: str
    text: str
    status: Status
    reason: str | None
    line: int | None
    start: int | None
    end: int
    judge: str | None
    score: int | None
    overridden: str | None
    awaits_judge: bool
    decision: dict[str, Any] | None


@dataclass
class _CitationOfClaim(ChunkCitationRow):
    claim: int | None
    renamed_to: str | None


@dataclass
class Revision:
    row: RevisionRow
    claims: list[replies.Claim]
    pins: list[replies.Citation]
    trail: AnswerTrail
    notices: list[str] = field(default_factory=list)
    dry_run: bool = False

    @property
    def status(self) -> Status:
        """Return the worst status of its claims, and of those pins that no longer hold."""
        broken_pins = [pin.status for pin in self.pins if pin.status in ("stale", "retracted")]
        return worst([*(claim.status for claim in self.claims), *broken_pins])

    def _as_document(self) -> replies.Document:
        return replies.Document(
            status=self.status,
            claims=self.claims,
            findings=self.row.findings,
            author=self.row.author,
            created_at=self.row.created_at,
            dry_run=self.dry_run,
            notices=self.notices,
        )

    def as_page(self) -> replies.Page:
        row = self.row
        return replies.Page(
            **dict(self._as_document()),
            slug=row.name,
            revision=row.revision,
            title=row.title,
            markdown=row.body,
            model=row.model,
            pins=self.pins,
        )

    def as_answer(self) -> replies.Answer:
        row, findings = self.row, defaultdict(list)
        for finding in row.findings:
            findings[finding.claim].append(finding)
        for position, claim in enumerate(self.claims):
            claim.findings = findings[position]
        return replies.Answer(
            **dict(self._as_document()),
            id=row.name,
            question=row.question,
            answer=row.body,
            metadata=row.metadata,
            model=self.trail.model,
            shown=self.trail.shown,
            would_refuse=has_errors(row.findings),
            cut_off=self.trail.cut_off,
            retrieved=self.trail.retrieved,
            **self.trail.model_dump(include={"user", "conversation", "external_id", "expired_at"}),
            pins=self.pins,
        )

    def as_edge(self) -> replies.Edge:
        [claim] = self.claims
        subject, predicate, object = map(unquote, self.row.name.split("-"))
        return replies.Edge(
            **dict(self._as_document()),
            id=self.row.name,
            subject=subject,
            predicate=predicate,
            object=object,
            revision=self.row.revision,
            reason=claim.reason,
            citations=claim.citations,
        )


def read(
    tx: Transaction,
    store: Store,
    wiki: Wiki,
    kind: Kind,
    name: str,
    number: int | None = None,
    as_of: datetime | None = None,
) -> Revision:
    """Read the current revision, unless one is named by its number or by a moment.

    An archived page is read only by naming one.
    """
    row = _find(tx, wiki, kind, name, number, as_of)
    key = {"wiki": wiki.id, "document": row.document_id, "revision": row.revision, "moment": as_of}
    when = "_then" if as_of else ""
    sources_url = store.sources_url(wiki.name)
    citations: dict[int | None, list[replies.Citation]] = defaultdict(list)
    trail = tx.fetch_one(AnswerTrail, "answers.trail", **key) if kind == "answer" else AnswerTrail()
    for position, cited in enumerate(tx.fetch_all(_CitationOfClaim, f"revisions.citations{when}", **key)):
        citations[cited.claim].append(citation := citation_of(cited, sources_url, cited.renamed_to))
        if trail.marks:
            trail.marks[position].add_to(citation, row.body)
    places.add(tx, wiki.id, chain.from_iterable(citations.values()))
    claims = [
        claim_of(claim, citations[claim.claim], wiki)
        for claim in tx.fetch_all(ClaimRow, f"revisions.claims{when}", **key)
    ]
    return Revision(row, claims, citations[None], trail)


def _find(
    tx: Transaction, wiki: Wiki, kind: Kind, name: str, number: int | None, as_of: datetime | None
) -> RevisionRow:
    if as_of and number:
        raise InvalidInput("Give `revision` or `as_of`, and not both.")
    if as_of:
        live_then = tx.fetch_column(int, "revisions.revision_then", wiki=wiki.id, kind=kind, name=name, moment=as_of)
        if not live_then:
            raise NotFound(f"There was no live {kind} {name!r} at {as_of.isoformat()}.")
        number = live_then[0]
    row = tx.fetch_first(RevisionRow, "revisions.revision", wiki=wiki.id, kind=kind, name=name, revision=number)
    if row is None:
        raise NotFound(f"There is no {kind} {name!r}" + (f" with a revision {number}." if number else "."))
    if row.archived_at and number is None:
        raise NotFound(f"The {kind} {name!r} is archived. Its last revision was {row.revision}.")
    return row


def claim_of(
    row: ClaimRow, citations: list[replies.Citation], wiki: Wiki, findings: list[Finding] | None = None
) -> replies.Claim:
    return replies.Claim(
        claim_id=row.claim_id,
        text=row.text,
        status=row.status,
        reason=row.reason,
        line=row.line,
        citations=citations,
        span=None if row.start is None else replies.Offsets(start=row.start, end=row.end),
        edge_path=next((citation.edge_path for citation in citations if citation.edge_path), None),
        judge=row.judge,
        score=row.score,
        overridden=row.overridden,
        findings=findings,
        awaits_judge=row.awaits_judge,
        judge_off=row.score is None and not wiki.has_judge,
        decision=replies.Decision(**row.decision) if row.decision else None,
    )
