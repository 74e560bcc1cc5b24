"""The judge's part in a write: it is asked between transactions, and a score counts only for the locked text."""

from pincite._core.judging.pairs import pairs
from pincite._core.model.draft import Draft
from pincite._core.model.evidence import Evidence
from pincite._core.model.judging import Pair
from pincite._core.model.verdict import Verdict
from pincite._core.rules.check import apply_scores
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
        """Add the scores' findings to the verdict, and return them. Raises `Unjudged` for what has none yet."""
        if not (self.judge and wiki.policy.is_on("claim-unsupported")):
            return {}
        cited = pairs(draft, verdict, evidence)
        if (wanted := [pair for pair in cited.values() if pair.digest not in self._scores]) and self._rounds < _ROUNDS:
            raise Unjudged(wiki.id, wanted)
        scores = {position: self._scores.get(pair.digest) for position, pair in cited.items()}
        apply_scores(draft, verdict, evidence, wiki.contract, wiki.policy, scores)
        if failed := sum(score is None for score in scores.values()):
            verdict.notices.append(
                f"{failed:,} of the claims went unjudged and are unverified, because {self._failure}. "
                "Send it again to have them judged."
            )
        return scores
