"""The judge's part in a write: it is asked between transactions, and a score counts only for the locked text."""

from pincite._core.model.draft import Draft
from pincite._core.model.evidence import Evidence
from pincite._core.model.findings import Finding, in_order
from pincite._core.model.judging import SUPPORTED, UNSUPPORTED, Pair, pairs
from pincite._core.model.names import shorten
from pincite._core.model.verdict import Verdict
from pincite._core.rules.registry import all_rules
from pincite._store.gate import score_cache
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_ROUNDS = 3


class Unjudged(Exception):
    """Ends the gate's transaction, so that no lock is held while the model runs."""

    def __init__(self, wiki: int, wanted: list[Pair]) -> None:
        self.wiki, self.wanted = wiki, wanted


class Scoring:
    def __init__(self, store: Store) -> None:
        self._store, self._rounds = store, 0
        self._scores: dict[str, int | None] = {}
        self._failure = "its sources kept changing"
        self.judge = store.judge.name if store.judge else None

    def ask(self, unjudged: Unjudged) -> None:
        scored = score_cache.scores(self._store, unjudged.wiki, unjudged.wanted)
        self._scores |= {pair.digest: scored.scores.get(pair.digest) for pair in unjudged.wanted}
        self._failure = scored.failure or self._failure
        self._rounds += 1

    def apply(self, wiki: Wiki, draft: Draft, verdict: Verdict, evidence: Evidence) -> dict[int, int | None]:
        """Adds to the verdict, and returns each claim's score. Raises `Unjudged` for what is not yet judged."""
        rule = all_rules()["claim-unsupported"]
        severity = rule.severity_under(wiki.policy)
        if not (self.judge and severity):
            return {}
        cited = pairs(draft, verdict, evidence)
        if (wanted := [pair for pair in cited.values() if pair.digest not in self._scores]) and self._rounds < _ROUNDS:
            raise Unjudged(wiki.id, wanted)
        scores = {position: self._scores.get(pair.digest) for position, pair in cited.items()}
        findings = []
        for position, score in scores.items():
            if score != SUPPORTED:
                verdict.reasons.setdefault(position, rule.name)
            if score not in (SUPPORTED, None):
                claim = draft.claims[position]
                fact = "does not bear out" if score == UNSUPPORTED else "only partly bears out"
                message = (
                    f'The judge scores {score} of 2: the cited text {fact} "{shorten(claim.text)}". '
                    "Say what the source says, or cite the lines that do."
                )
                line, column = claim.place or (None, None)
                text = shorten(claim.text, 300)
                findings.append(Finding(rule.name, severity, message, draft.slug, line, column, position, text))
        verdict.findings = in_order([*verdict.findings, *findings])
        if failed := sum(score is None for score in scores.values()):
            verdict.notices.append(
                f"{failed:,} of the claims went unjudged and are unverified, because {self._failure}. "
                "Send it again to have them judged."
            )
        return scores
