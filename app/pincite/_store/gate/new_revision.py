"""Turns a draft that has passed the gate into rows."""

from dataclasses import dataclass

from pincite._core.model.draft import Draft
from pincite._core.model.judging import UNJUDGED, UNREAD_REASONS
from pincite._core.model.verdict import Citation
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.gate.checking import Checked
from pincite._store.gate.documents import Document
from pincite._store.gate.request import Write
from pincite._store.search import index
from pincite._store.status.citations import anchor_columns, span_columns
from pincite._store.wikis import Wiki

Columns = dict[str, object]
"""A row to insert. Many travel as one JSON parameter, and the statement declares their types."""

_UP_TO_THE_JUDGE = (None, "claim-unsupported", *UNREAD_REASONS)


@dataclass
class StoredResult:
    claim: int
    text: str
    reason: str | None
    judge: str | None
    score: int | None


def stored_results(tx: Transaction, document: Document) -> list[StoredResult]:
    return tx.fetch_all(StoredResult, "gate.results", **document.key())


def is_assessed_anew(tx: Transaction, document: Document, checked: Checked) -> bool:
    """Return whether the rules or the judge say something new of an unchanged draft."""
    results = stored_results(tx, document)
    if len(results) != len(checked.claim_ids):
        return True  # an earlier release found other claims in the same text
    for stored in results:
        reason, score = checked.verdict.reasons.get(stored.claim), checked.judged.scores.get(stored.claim)
        if score is None and reason in UNREAD_REASONS and stored.reason in _UP_TO_THE_JUDGE:
            continue  # no judge has read it now, so what one said before stays
        if stored.reason != reason or score not in (None, stored.score):
            return True
    return False


def add(tx: Transaction, wiki: Wiki, request: Write, document: Document, checked: Checked) -> int:
    """Insert the next revision with its claims, citations and scores, and index it. Return its number."""
    draft, number = request.draft, document.current_revision + 1
    key = document.key(number)
    metadata = request.answer.metadata if request.answer else None
    tx.run(
        "gate.add_revision",
        **key,
        body=checked.body,
        title=draft.title,
        question=draft.question,
        metadata=None if metadata is None else as_json(metadata),
        findings=as_json(checked.verdict.findings),
        author=tx.author,
        only_moves_markers=bool(request.repinning and request.repinning.only_moves_markers),
        is_repin=bool(request.repinning),
        is_compiled=bool(request.compiling),
        model=request.compiling and request.compiling.model,
    )
    tx.run("gate.add_claims", **key, rows=as_json(_claim_rows(draft, checked)))
    _add_citations(tx, key, checked)
    if draft.kind == "page":
        if number > 1:
            index.remove(tx, wiki.id, document=document.document_id)
        index.add(tx, wiki.id, wiki.language, index.claim_entries(document.document_id, draft, checked.claim_ids))
    judged = checked.judged
    if judged.scores:
        tx.run("gate.add_scores", **key, judge=judged.judge, scores=as_json(judged.scores))
    # A claim on which a reviewer has accepted a finding is unverified whatever a judge would say.
    if waiting := [claim for claim in judged.waiting if checked.verdict.reasons[claim] == UNJUDGED]:
        tx.run("score_queue.add", **key, claims=waiting)
    return number


def _claim_rows(draft: Draft, checked: Checked) -> list[Columns]:
    return [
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
            "reason": checked.verdict.reasons.get(position),
            "from_json": claim.from_json,
            "declared_unverified": claim.declared_unverified,
            "inherited_reason": checked.verdict.inherited_reasons.get(position),
        }
        for position, (claim, claim_id) in enumerate(zip(draft.claims, checked.claim_ids, strict=True))
    ]


def _add_citations(tx: Transaction, key: dict[str, int], checked: Checked) -> None:
    """Insert the citations, after the spans that they name and the anchors of those in old versions."""
    rows: list[Columns] = []
    spans: dict[object, Columns] = {}
    anchors: dict[object, Columns] = {}
    for position, citation in enumerate(checked.verdict.citations):
        binding = citation.binding
        target = {"source_id": checked.id_of(binding.source), "version": binding.version, "whole": binding.whole}
        target |= span_columns(binding.span)
        rows.append(target | _citation_columns(position, citation))
        if binding.span:
            spans[binding.target] = target | {"quote": binding.quote}
        if binding.anchor:
            anchors[binding.target] = target | anchor_columns(*binding.anchor)
    tx.run("gate.add_spans", **key, rows=as_json(list(spans.values())))
    if anchors:
        tx.run("gate.add_anchors", **key, rows=as_json(list(anchors.values())))
    tx.run("gate.add_citations", **key, rows=as_json(rows))


def _citation_columns(position: int, citation: Citation) -> Columns:
    binding, via = citation.binding, citation.via
    columns: Columns = {
        "citation": position,
        "claim": citation.claim,
        "marker": citation.marker,
        "locator": via.key if via else citation.key,
        "reason": binding.reason,
        "via_claim": via and via.claim_id,
        "edge_path": via and via.edge_path,
    }
    if binding.saved_context and not binding.span:
        columns["memory"] = binding.saved_context
    return columns
