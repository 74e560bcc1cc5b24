"""The rules and the judge, run as the gate runs them but with no lock, and with nothing written."""

from collections import defaultdict
from dataclasses import dataclass

from pincite._core.judging.pairs import needing_a_score, pairs
from pincite._core.model.draft import Draft, Marker
from pincite._core.model.findings import Finding
from pincite._core.model.judging import JUDGE_OFF, UNJUDGED
from pincite._core.model.status import ClaimStatus
from pincite._core.model.verdict import Citation, claim_statuses
from pincite._core.rules.check import apply_scores, check
from pincite._store.cite.scorer import Scorer
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.gate.unlocked_evidence import UnlockedEvidence
from pincite._store.status.citations import span_columns
from pincite._store.store import Store
from pincite._store.wikis import Wiki


@dataclass(frozen=True)
class Assessed:
    """What the gate would make of a draft. Claims go by their position."""

    statuses: list[ClaimStatus]
    citations: dict[int, list[Citation]]
    errors: list[Finding]
    markers: list[Marker]
    """By the number that a citation has for its own."""


class Reader(Scorer):
    def __init__(self, store: Store, tx: Transaction, wiki: Wiki, evidence: UnlockedEvidence) -> None:
        super().__init__(store, tx, wiki)
        self.evidence = evidence

    def assess(self, draft: Draft) -> Assessed:
        wiki, evidence = self.wiki, self.evidence
        evidence.place_chunks(draft)
        verdict = check(draft, evidence, wiki.contract, wiki.policy)
        if wiki.has_judge:
            needed = needing_a_score(verdict)
            asked = pairs(draft, verdict, evidence, only=needed)
            known = self.score(list(asked.values()))
            scores = {claim: known[pair.digest] for claim, pair in asked.items() if pair.digest in known}
            for claim in needed.keys() - scores.keys():
                verdict.reasons[claim] = self.failures[asked[claim].digest].reason if claim in asked else UNJUDGED
            apply_scores(draft, verdict, evidence, wiki.contract, wiki.policy, scores)
        errors = [finding for finding in verdict.findings if finding.severity == "error"]
        for error in errors:
            if error.claim is not None:
                verdict.reasons.setdefault(error.claim, error.rule)
        cited = defaultdict(list)
        for citation in verdict.citations:
            if citation.claim is not None:
                cited[citation.claim].append(citation)
        verdict.reasons |= dict.fromkeys(self._disputed(draft, cited), "disputed")
        return Assessed(claim_statuses(draft, verdict), dict(cited), errors, list(draft.markers()))

    def notices(self) -> list[str]:
        if not self.wiki.has_judge:
            return [f"{JUDGE_OFF} Only a sentence that a source has word for word gets a citation."]
        notices = [
            f"The judge did not read every sentence, because {cause}. Such a sentence is unverified, and has a "
            "citation only where a source has nearly all its words."
            for cause in dict.fromkeys(failure.cause for failure in self.failures.values())
        ]
        if self._no_reranker:
            notices.append(f"Sentences were ranked only by their words, because {self._no_reranker}.")
        return notices

    def _disputed(self, draft: Draft, citations: dict[int, list[Citation]]) -> list[int]:
        rows = []
        for position, own in citations.items():
            claim = draft.claims[position]
            cited = [
                {"wiki_id": self.wiki.id, "source_id": self.evidence.id_of(binding.source), "version": binding.version}
                | {"whole": binding.whole, **span_columns(binding.span)}
                for binding in (citation.binding for citation in own)
            ]
            context = {"heading": claim.heading, "lead_in": claim.lead_in}
            rows.append({"claim": position, "text": claim.text, "cited": cited, **context})
        disputed = self._tx.fetch_column(int, "cite.disputed", wiki=self.wiki.id, claims=as_json(rows))
        self._tx.close()
        return disputed
