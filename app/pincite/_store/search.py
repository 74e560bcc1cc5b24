"""Hybrid search: BM25 and cosine over one index, fused, and filtered by each entry's status at that moment."""

from collections import Counter, defaultdict
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from pincite._core import limits
from pincite._core.fields import Filled, Input
from pincite._core.terms import terms
from pincite._store import replies, vectors, wikis
from pincite._store.embedder import NoEmbedder
from pincite._store.rows import citation_of
from pincite._store.server.database import Transaction
from pincite._store.store import Store
from pincite._store.wikis import Wiki

K1, B = 1.2, 0.75
_CANDIDATES = 100

Ranking = dict[int, float]
"""Scores by entry, best first."""


class SearchInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "how long do refunds take", "limit": 5}]})

    query: Annotated[Filled, Field(max_length=limits.QUERY_CHARS)]
    limit: int = Field(default=10, ge=1, le=limits.HITS)
    mode: Literal["hybrid", "bm25", "dense"] = "hybrid"
    kinds: list[Literal["claim", "passage"]] = Field(default=["claim", "passage"], min_length=1)
    include: list[Literal["stale", "unverified"]] = Field(default=[], description="Retracted evidence is never served.")


def search(store: Store, wiki_name: str, asked: SearchInput) -> replies.Results:
    wiki = wikis.load(store, wiki_name)
    mode, notices, vector = asked.mode, [], None
    if mode != "bm25":
        try:
            vector = vectors.as_text(vectors.embedder_for(store, wiki).embed(asked.query))
        except NoEmbedder as why:
            mode = "bm25"
            notices.append(f"Search is keyword-only, because {why}.")
    served = {"wiki": wiki.id, "kinds": asked.kinds, "statuses": ["verified", *asked.include]}
    depth = max(_CANDIDATES, asked.limit) if mode == "hybrid" else asked.limit
    keyword: Ranking = {}
    dense: Ranking = {}
    with store.database.read() as tx:
        if mode != "dense":
            counts = Counter(terms(asked.query))
            if not counts:
                notices.append("The query has no keyword: it holds only punctuation or words as common as 'the'.")
            query = {"terms": list(counts), "weights": list(counts.values()), "k1": K1, "b": B}
            keyword = {row.entry_id: row.score for row in tx.all("search.bm25", **served, **query, limit=depth)}
        if vector:
            dense = {row.entry_id: row.score for row in tx.all("search.dense", **served, vector=vector, limit=depth)}
            if pending := tx.one("search.pending", wiki=wiki.id).pending:
                notices.append(f"{pending:,} entries have no vector yet, and are found by keyword alone.")
        ranking = fuse(keyword, dense) if mode == "hybrid" else keyword or dense
        best = dict(list(ranking.items())[: asked.limit])
        return replies.Results(hits=_hits(tx, store, wiki, best, keyword, dense), mode=mode, notices=notices)


def fuse(*rankings: Ranking) -> Ranking:
    """The mean of min-max scaled scores, which unlike rank fusion keeps how far ahead a hit is."""
    fused: Ranking = defaultdict(float)
    for ranking in filter(None, rankings):
        # A short list holds every match there is, so what lies below it scores 0.
        low = min(ranking.values()) if len(ranking) >= _CANDIDATES else min(0.0, *ranking.values())
        spread = max(ranking.values()) - low
        for entry, score in ranking.items():
            fused[entry] += ((score - low) / spread if spread else 1.0) / len(rankings)
    return dict(sorted(fused.items(), key=lambda item: (-item[1], item[0])))


def _hits(
    tx: Transaction, store: Store, wiki: Wiki, best: Ranking, keyword: Ranking, dense: Ranking
) -> list[replies.Hit]:
    citations = defaultdict(list)
    for row in tx.all("search.citations", wiki=wiki.id, entries=list(best)):
        citations[row.entry_id].append(citation_of(row, store.sources_url(wiki.name)))
    rows = {row.entry_id: row for row in tx.all("search.hits", wiki=wiki.id, entries=list(best))}
    return [
        replies.Hit(
            **rows[entry]._asdict(),
            score=score,
            scores=replies.Scores(bm25=keyword.get(entry), dense=dense.get(entry)),
            citations=citations[entry],
        )
        for entry, score in best.items()
    ]
