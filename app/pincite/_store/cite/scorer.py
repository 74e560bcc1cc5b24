"""The judge and the reranker, for a search for citations."""

from collections.abc import Sequence

from pincite._core.model.judging import Failure, Pair
from pincite._models import reranker
from pincite._models.answer_ranker import NoRanker
from pincite._store.database.transactions import Transaction
from pincite._store.judging import score_cache
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_NO_JUDGE = Failure("PINCITE_JUDGE is none here")


class Scorer:
    """It ends its transaction before a model runs. A further statement begins another."""

    def __init__(self, store: Store, tx: Transaction, wiki: Wiki) -> None:
        self._store, self._tx, self.wiki = store, tx, wiki
        self._scores: dict[str, int] = {}
        self.failures: dict[str, Failure] = {}
        """Why each pair that has no score has none, by digest."""
        self._down: Failure | None = None
        self._no_reranker: NoRanker | None = None

    def rerank(self, claim: str, texts: Sequence[str]) -> list[float] | None:
        self._tx.close()
        if self._store.answer_ranker and self.wiki.language == "english" and not self._no_reranker:
            try:
                return reranker.relevance(claim, texts)
            except NoRanker as why:
                self._no_reranker = why
        return None

    def score(self, wanted: list[Pair]) -> dict[str, int]:
        """Return the scores so far by digest, with these. The gate of this process will not have them read again."""
        new = [pair for pair in wanted if pair.digest not in self._scores and pair.digest not in self.failures]
        judge, recent = self._store.judge, self._store.recent_scores
        if not new:
            return self._scores
        if judge is None or self._down:
            self.failures |= {pair.digest: self._down or _NO_JUDGE for pair in new}
            return self._scores
        known = recent.known(self.wiki.id, judge.identity, new)
        known |= score_cache.known(self._tx, self.wiki.id, judge, new)
        self._tx.close()
        scored = judge.score_new(new, known, keep=self._scores.update)
        recent.add(self.wiki.id, judge.identity, scored.scores)
        self._scores |= scored.scores
        self.failures |= scored.failures
        # Each round would wait for it to fail again.
        if not scored.new:
            self._down = next((failure for failure in scored.failures.values() if not failure.lasting), None)
        return self._scores
