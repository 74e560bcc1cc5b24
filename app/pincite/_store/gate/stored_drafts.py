"""Makes the draft of a stored page again, with the claims that came as JSON as they were sent."""

import json
from collections import defaultdict
from dataclasses import dataclass

from pincite._core.contracts import Contract
from pincite._core.markdown.pages import parse_page
from pincite._core.model.draft import Draft, Via
from pincite._core.model.json_claims import REASONS_NOT_SHOWN, JsonClaim, JsonRef, locator_of, shown_in
from pincite._core.model.refs import Locator
from pincite._store.database.transactions import Transaction
from pincite._store.gate.documents import Document
from pincite._store.status.citations import BindingRow, binding_of


@dataclass
class _ClaimRow:
    claim: int
    text: str
    reason: str | None
    declared_unverified: bool
    inherited_reason: str | None
    body_start: int | None
    """Null in a revision that was sent as JSON, whose body is all view."""
    body_end: int | None


@dataclass
class _CitationRow(BindingRow):
    claim: int | None


def draft_of(tx: Transaction, page: Document, contract: Contract) -> Draft:
    return parse_page(page.name, (page.body or "").encode(), contract, json_claims(tx, page))


def json_claims(tx: Transaction, page: Document) -> list[JsonClaim]:
    """Return the claims of the page's current revision that came as JSON, from their rows."""
    if not (page.has_json_claims and page.body):
        return []
    rows = tx.fetch_all(_ClaimRow, "gate.json_claims", **page.key())
    citations = defaultdict(list)
    for citation in tx.fetch_all(_CitationRow, "evidence.earlier", **page.key()):
        citations[citation.claim].append(citation)
    last_paragraphs = page.body.split("\n\n")[-len(rows) :]
    claims = []
    for row in rows:
        paragraph = last_paragraphs[row.claim] if row.body_start is None else page.body[row.body_start : row.body_end]
        claims.append(_claim_of(row, paragraph, [_ref_of(citation) for citation in citations[row.claim]]))
    return claims


def _claim_of(row: _ClaimRow, paragraph: str, refs: list[JsonRef]) -> JsonClaim:
    return JsonClaim(
        text=row.text,
        refs=refs,
        shown=shown_in(paragraph),
        unverified=row.declared_unverified,
        # What it rests on may be gone by now, and it must never prove more than it did.
        inherited_reason=row.reason if row.reason in REASONS_NOT_SHOWN else row.inherited_reason,
    )


def _ref_of(row: _CitationRow) -> JsonRef:
    if row.via_claim is None:
        # The column has the locator's key: its ref, and then any pin, reason and quotes as a JSON list.
        ref, _, rest = row.locator.partition(" ")
        quotes = json.loads(rest)[2:] if rest else []
        return JsonRef(ref=ref, quote=quotes[0] if quotes else None)
    binding = binding_of(row)
    resolved = binding.span is not None or binding.saved_context is not None
    locator = locator_of(binding)
    via = Via(row.locator, row.via_claim, row.edge_path, locator.unproved, resolved)
    return JsonRef(ref=locator.ref if resolved else Locator(binding.source).ref, via=via)
