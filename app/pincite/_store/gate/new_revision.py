"""Turns a draft that has passed the gate into rows."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from types import SimpleNamespace
from typing import Any, cast

from pincite._core.model.draft import Draft
from pincite._core.model.status import Status, worst
from pincite._core.model.verdict import Verdict
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.search import index
from pincite._store.status import revisions
from pincite._store.status.citations import anchor_columns, citation_of, span_columns
from pincite._store.wikis import Wiki

Row = dict[str, Any]


@dataclass
class NewRevision:
    key: Row
    draft: Draft
    body: str
    verdict: Verdict
    ids: list[str]

    @cached_property
    def _claims(self) -> list[Row]:
        return [
            {
                "claim": position,
                "claim_id": claim_id,
                "text": claim.text,
                "heading": claim.heading,
                "line": claim.place and claim.place[0],
                "paragraph": position if self.draft.structured else claim.paragraph,
                "lead_in": claim.lead_in,
                "body_start": claim.span and claim.span[0],
                "body_end": claim.span and claim.span[1],
                "reason": self.verdict.reasons.get(position),
            }
            for position, (claim, claim_id) in enumerate(zip(self.draft.claims, self.ids, strict=True))
        ]

    @cached_property
    def _citations(self) -> list[Row]:
        rows = []
        for position, citation in enumerate(self.verdict.citations):
            binding = citation.binding
            row: Row = {"source_id": binding.source, "version": binding.version, "whole": binding.whole}
            row |= span_columns(binding.span) | {
                "citation": position,
                "claim": citation.claim,
                "reason": binding.reason,
            }
            row |= {"marker": citation.marker, "locator": citation.key}
            row |= {"via_claim": citation.via_claim, "edge_path": citation.edge_path}
            if binding.saved_context and not binding.span:
                row["memory"] = binding.saved_context.model_dump(mode="json")
            rows.append(row)
        return rows

    def add(self, tx: Transaction, wiki: Wiki, metadata: Row | None) -> datetime:
        """Returns the time that the server gave it."""
        draft, key = self.draft, self.key
        added = tx.one(
            "gate.add_revision",
            **key,
            body=self.body,
            title=draft.title,
            question=draft.question,
            metadata=None if metadata is None else as_json(metadata),
            findings=as_json([finding.as_json() for finding in self.verdict.findings]),
            author=tx.author,
        )
        spans, anchors = {}, {}
        for citation, row in zip(self.verdict.citations, self._citations, strict=True):
            binding = citation.binding
            if binding.span:
                spans[binding.target] = row | {"quote": binding.quote}
            if binding.anchor:
                anchors[binding.target] = row | anchor_columns(*binding.anchor)
        tx.run("gate.add_claims", **key, rows=as_json(self._claims))
        tx.run("gate.add_spans", **key, rows=as_json(list(spans.values())))
        if anchors:
            tx.run("gate.add_anchors", **key, rows=as_json(list(anchors.values())))
        tx.run("gate.add_citations", **key, rows=as_json(self._citations))
        if draft.kind == "page":
            if key["revision"] > 1:
                index.remove(tx, wiki.id, document=key["document"])
            index.add(tx, wiki.id, wiki.language, index.claim_entries(key["document"], draft, self.ids))
        return cast(datetime, added.created_at)

    def as_written(self, created_at: datetime, author: str, sources_url: str) -> revisions.Revision | None:
        """A page whose citations all hold as they were written, which saves reading it back. None for any other."""
        bindings = [citation.binding for citation in self.verdict.citations]
        if self.draft.kind != "page" or not all(b.holds and b.span and not b.anchor and not b.reason for b in bindings):
            return None
        citations = defaultdict(list)
        for binding, row in zip(bindings, self._citations, strict=True):
            read = SimpleNamespace(
                **row, quote=binding.quote, status="verified", to_version=None, created_at=created_at
            )
            citations[row["claim"]].append(citation_of(cast(Record, read), sources_url))
        claims = []
        for row in self._claims:
            own = citations[row["claim"]]
            reason = row["reason"] or (None if own else "claim-uncited")
            status: Status = "unverified" if reason else "verified"
            standing = {"status": status, "reason": reason, "start": row["body_start"], "end": row["body_end"]}
            claims.append(revisions.claim_of(row | standing, own))
        fields: Row = {
            "name": self.draft.slug,
            "revision": self.key["revision"],
            "body": self.body,
            "title": self.draft.title,
        }
        fields |= {"author": author, "created_at": created_at, "status": worst(claim.status for claim in claims)}
        return revisions.Revision(fields | {"claims": claims, "pins": citations[None]})
