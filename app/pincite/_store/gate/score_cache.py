"""A judge's scores, kept as rows so that no pair is judged twice."""

from collections.abc import Iterable
from dataclasses import dataclass

from pincite._core.model.judging import Pair, Scored
from pincite._models.judge import Progress
from pincite._store.database.transactions import as_json
from pincite._store.store import Store


@dataclass
class _ScoreRow:
    digest: str
    score: int


def scores(
    store: Store, wiki_id: int, pairs: Iterable[Pair], keep: bool = True, progress: Progress | None = None
) -> Scored:
    """Score the pairs that have no score yet, and return all. Call it with no transaction open: it may take minutes."""
    judge, wanted = store.judge, list(pairs)
    if judge is None or not wanted:
        return Scored()
    key = {"wiki": wiki_id, "judge": judge.identity}
    with store.database.read() as tx:
        rows = tx.fetch_all(
            _ScoreRow, "score_cache.known", **key, digests=[bytes.fromhex(pair.digest) for pair in wanted]
        )

    def add(new: dict[str, int]) -> None:
        if keep:
            with store.database.write("judge") as tx:
                tx.run("score_cache.add", **key, scores=as_json(new))

    return judge.score_new(wanted, {row.digest: row.score for row in rows}, add, progress)
