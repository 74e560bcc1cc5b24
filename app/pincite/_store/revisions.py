"""Turns a draft that has passed the gate into rows."""

from typing import Any

from pincite._core.check import Verdict
from pincite._core.draft import Draft
from pincite._store.rows import anchor_columns, span_columns
from pincite._store.search import index
from pincite._store.server.database import Transaction, as_json
from pincite._store.wikis import Wiki


def add(
    tx: Transaction,
    wiki: Wiki,
    key: dict[str, Any],
    draft: Draft,
    ids: list[str],
    verdict: Verdict,
    body: str,
    metadata: dict[str, Any] | None,
) -> None:
    tx.run(
        "gate.add_revision",
        **key,
        body=body,
        title=draft.title,
        question=draft.question,
        metadata=None if metadata is None else as_json(metadata),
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
