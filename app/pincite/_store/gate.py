"""The gate. Every page, answer and edge is written by `write`, which runs the rules inside the transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pincite._core.check import Verdict, check, claim_ids
from pincite._core.contracts import Contract
from pincite._core.draft import Draft
from pincite._core.errors import Conflict
from pincite._core.evidence import Earlier, Evidence
from pincite._core.findings import Refused, has_errors
from pincite._core.locate import needs
from pincite._core.wikilinks import page_keys
from pincite._store import documents, sources, wikis
from pincite._store.evidence import StoredEvidence, Surroundings
from pincite._store.rows import anchor_columns, ref_of, span_columns
from pincite._store.search import index
from pincite._store.server.database import Record, Transaction, as_json
from pincite._store.store import Store


@dataclass
class Write:
    name: str
    draft: Draft
    contract: Contract | None = None
    """The contract under which the draft was parsed, if one was needed."""
    markdown: Callable[[list[list[str]]], str] | None = None
    """For a page that came as JSON: makes its Markdown from each claim's refs."""
    precondition: Callable[[Record], None] | None = None
    """Sees the locked document, and raises to stop the write."""
    around: Surroundings = field(default_factory=Surroundings)
    earlier: Callable[[Evidence], Sequence[Earlier]] | None = None
    """The bindings to carry, where they are not simply the last revision's."""
    earlier_sources: set[str] = field(default_factory=set)
    imported_from: str | None = None
    metadata: dict[str, Any] | None = None
    also: Callable[[Transaction, dict[str, Any]], None] | None = None
    """Writes what else belongs to the revision, given its `wiki`, `document` and `revision`."""


@dataclass(frozen=True)
class Landed:
    revision: documents.Revision
    created: bool
    changed: bool


def write(store: Store, wiki_name: str, request: Write, author: str, dry_run: bool = False) -> Landed:
    """Raises `Refused`, with every finding, if any is an error."""
    draft = request.draft
    try:
        with store.database.write(author, keep=not dry_run) as tx:
            wiki = wikis.enter(tx, wiki_name)
            if request.contract not in (None, wiki.contract):
                raise Conflict("The wiki's contract changed while the page was being read. Send it again.")
            tx.run("gate.add_document", wiki=wiki.id, kind=draft.kind, name=request.name)
            tx.run("gate.lock_document", wiki=wiki.id, kind=draft.kind, name=request.name)
            document = tx.one("gate.document", wiki=wiki.id, kind=draft.kind, name=request.name)
            if request.precondition:
                request.precondition(document)
            wanted = needs(draft, wiki.contract)
            wanted.sources |= request.earlier_sources
            sources.add_urls(tx, wiki.id, wanted.urls)
            evidence = StoredEvidence(tx, wiki, wanted, document, request.around, lock=True)
            earlier = request.earlier(evidence) if request.earlier else None
            verdict = check(draft, evidence, wiki.contract, wiki.policy, earlier)
            if has_errors(verdict.findings):
                raise Refused(verdict.findings)

            body = request.markdown(_refs(draft, verdict)) if request.markdown else draft.body
            created = not document.current_revision or document.archived_at is not None
            same_bindings = [e.binding.target for e in evidence.earlier()] == [
                c.binding.target for c in verdict.citations
            ]
            changed = created or body != document.body or not same_bindings
            number = document.current_revision + changed
            key = {"wiki": wiki.id, "document": document.document_id, "revision": number}
            if changed:
                _store_revision(tx, wiki, key, request, body, verdict)
            if draft.kind == "page":
                tx.run("gate.update_page", **key, link_keys=page_keys(draft), path=request.imported_from)
            if request.also:
                request.also(tx, key)
            revision = documents.read(tx, store, wiki, draft.kind, request.name)
    except Refused as refusal:
        if not dry_run:
            _log_refusal(store, wiki.id, request, refusal, author)
        raise
    revision.fields.update(findings=verdict.findings, notices=verdict.notices + wiki.policy.notices(), dry_run=dry_run)
    return Landed(revision, created, changed)


def _refs(draft: Draft, verdict: Verdict) -> list[list[str]]:
    refs: list[list[str]] = [[] for _ in draft.claims]
    for citation in verdict.citations:
        binding, claim = citation.binding, citation.claim
        # What proves nothing must not turn into proof when the Markdown is exported and read again.
        proves = not binding.reason and verdict.reasons.get(claim or 0) in (None, "unpinned")
        if claim is not None and (proves or binding.reason == "unpinned"):
            refs[claim].append(ref_of(binding.source, binding.version, binding.span, binding.whole))
    return refs


def _store_revision(
    tx: Transaction, wiki: wikis.Wiki, key: dict[str, Any], request: Write, body: str, verdict: Verdict
) -> None:
    draft = request.draft
    ids = claim_ids(wiki.name, request.name, draft, verdict)
    tx.run(
        "gate.add_revision",
        **key,
        body=body,
        title=draft.title,
        question=draft.question,
        metadata=None if request.metadata is None else as_json(request.metadata),
        findings=as_json([finding.as_json() for finding in verdict.findings]),
        author=tx.author,
    )
    claims = [
        {
            "claim": position,
            "claim_id": claim_id,
            "text": claim.text,
            "heading": claim.heading,
            "line": claim.place and claim.place[0],
            "paragraph": position if draft.structured else claim.paragraph,
            "lead_in": claim.lead_in,
            "body_start": claim.span and claim.span[0],
            "body_end": claim.span and claim.span[1],
            "reason": verdict.reasons.get(position),
        }
        for position, (claim, claim_id) in enumerate(zip(draft.claims, ids, strict=True))
    ]
    spans, anchors, citations = {}, {}, []
    for position, citation in enumerate(verdict.citations):
        binding = citation.binding
        target = {"source_id": binding.source, "version": binding.version, "whole": binding.whole}
        target |= span_columns(binding.span)
        if binding.span:
            spans[binding.target] = target | {"quote": binding.quote}
        elif binding.memory:
            target["memory"] = binding.memory.model_dump(mode="json")
        if binding.anchor:
            anchors[binding.target] = target | anchor_columns(*binding.anchor)
        how: dict[str, Any] = {"marker": citation.marker, "locator": citation.key, "via_claim": citation.via_claim}
        how["edge_path"] = citation.edge_path
        citations.append(target | how | {"citation": position, "claim": citation.claim, "reason": binding.reason})
    tx.run("gate.add_claims", **key, rows=as_json(claims))
    tx.run("gate.add_spans", **key, rows=as_json(list(spans.values())))
    if anchors:
        tx.run("gate.add_anchors", **key, rows=as_json(list(anchors.values())))
    tx.run("gate.add_citations", **key, rows=as_json(citations))
    if draft.kind == "page":
        index.remove(tx, wiki.id, document=key["document"])
        index.add(tx, wiki.id, wiki.language, index.claim_entries(key["document"], draft, ids))


def _log_refusal(store: Store, wiki: int, request: Write, refusal: Refused, author: str) -> None:
    draft = request.draft
    with store.database.write(author) as tx:
        tx.run(
            "gate.add_refusal",
            wiki=wiki,
            kind=draft.kind,
            name=None if draft.kind == "answer" else request.name,
            body=draft.body,
            question=draft.question,
            refs=[draft.written(marker).content.strip() for marker in draft.markers()],
            findings=as_json([finding.as_json() for finding in refusal.findings]),
            author=author,
        )
