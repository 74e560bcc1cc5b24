"""What the rules make of a draft: its findings, and the citations that it would be stored with."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field

from pincite._core.model.draft import Draft, Pin, Place, Via
from pincite._core.model.evidence import Binding
from pincite._core.model.findings import Finding
from pincite._core.model.refs import Locator
from pincite._core.model.status import ClaimStatus, claim_status


@dataclass(frozen=True, slots=True)
class Citation:
    claim: int | None
    marker: int
    key: str
    binding: Binding
    via: Via | None = None
    locator: Locator | None = None
    pin: Pin | None = None
    place: Place | None = None

    @property
    def asked_for(self) -> str:
        """Return what its writer named, without any quote or pin."""
        if self.via:
            return self.via.key
        return self.locator.ref if self.locator else self.key


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)
    """Claims that are unverified for a reason other than their own citations."""
    notices: list[str] = field(default_factory=list)
    inherited_reasons: dict[int, str] = field(default_factory=dict)
    """Those that claims took from a claim or edge that they cite, before any rule ran."""


def claim_statuses(draft: Draft, verdict: Verdict) -> list[ClaimStatus]:
    """Return the status that each claim of the draft would have in the store."""
    bindings: list[list[Binding]] = [[] for _ in draft.claims]
    for citation in verdict.citations:
        if citation.claim is not None:
            bindings[citation.claim].append(citation.binding)
    return [claim_status(verdict.reasons.get(position), own) for position, own in enumerate(bindings)]


def claim_ids(wiki: str, name: str, draft: Draft, verdict: Verdict) -> list[str]:
    """Return each claim's id. It depends on the document, its text and its markers, and survives any other edit."""
    keys: list[set[str]] = [set() for _ in draft.claims]
    for citation in verdict.citations:
        if citation.claim is not None:
            keys[citation.claim].add(citation.asked_for)
    seen: Counter[str] = Counter()
    ids = []
    for claim, own in zip(draft.claims, keys, strict=True):
        identity = json.dumps([wiki, draft.kind, name, claim.text, sorted(own)])
        seen[identity] += 1
        ids.append("c_" + hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:24])
    return ids
