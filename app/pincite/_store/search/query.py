"""Hybrid search: BM25 and cosine over one index, fused, and filtered by each entry's status at that moment."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import ConfigDict, Field

from pincite._core import limits
from pincite._core.fields import Filled, Input, IsoDate
from pincite._core.names import nfc
from pincite._core.terms import terms
from pincite._store import replies, wikis
from pincite._store.rows import citation_of
from pincite._store.search import keywords, vectors
from pincite._store.search.embedder import NoEmbedder, Vector, cause_of
from pincite._store.search.ranking import ABOUT_EQUAL, CANDIDATES, Ranking, fuse, newest_first
from pincite._store.server.database import Record, Transaction, as_json
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_WIDEST_HNSW_SEARCH = 1_000  # pgvector's limit
_embedding = ThreadPoolExecutor(thread_name_prefix="query-vector")


class Filters(Input):
    """A claim passes the filters on sources if one of the sources that it cites passes them all."""

    source_prefix: str | None = Field(default=None, description="How the source's id starts.")
    page: str | None = Field(default=None, description="A slug. Only that page's claims are searched.")
    metadata: dict[str, Any] | None = Field(default=None, description="What the source's metadata must contain.")
    published_from: IsoDate | None = Field(default=None, description="Inclusive. A source with no date is left out.")
    published_to: IsoDate | None = Field(default=None, description="Inclusive.")


class SearchInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "how long do refunds take", "limit": 5}]})

    query: Annotated[Filled, Field(max_length=limits.QUERY_CHARS)]
    limit: int = Field(default=10, ge=1, le=limits.HITS)
    mode: Literal["hybrid", "bm25", "dense"] = "hybrid"
    kinds: list[Literal["claim", "passage"]] = Field(default=["claim", "passage"], min_length=1)
    include: list[Literal["stale", "unverified", "superseded"]] = Field(
        default=[], description="Retracted evidence is never served."
    )
    filters: Filters = Field(default_factory=Filters)


def _embed(store: Store, query: str) -> Vector:
    embedder = store.embedder.get()
    try:
        return embedder.query(query)
    except Exception as error:  # whatever a model or an endpoint may raise
        raise NoEmbedder(f"the model {embedder.name} does not answer ({cause_of(error)})") from None


def search(store: Store, wiki_name: str, asked: SearchInput) -> replies.Results:
    # The model reads the query while the keyword half runs.
    vector = None if asked.mode == "bm25" else _embedding.submit(_embed, store, asked.query)
    with store.database.read() as tx:
        return _Search(tx, store, wikis.find(tx, wiki_name), asked).run(vector)


class _Search:
    def __init__(self, tx: Transaction, store: Store, wiki: Wiki, asked: SearchInput) -> None:
        self._tx, self._store, self._wiki, self._asked = tx, store, wiki, asked
        self._notices: list[str] = []
        self._matches, self._scores = np.empty(0, np.int64), np.empty(0)
        self._vector: str | None = None
        filters = asked.filters
        self._allowed = {
            "wiki": wiki.id,
            "kinds": asked.kinds,
            "statuses": ["verified", *asked.include],
            "page": filters.page and nfc(filters.page),
            "by_source": bool(filters.model_dump(exclude={"page"}, exclude_none=True)),
            "prefix": nfc(filters.source_prefix or ""),
            "metadata": as_json(filters.metadata or {}),
            "published_from": filters.published_from,
            "published_to": filters.published_to,
        }

    def run(self, vector: Future[Vector] | None) -> replies.Results:
        asked, mode = self._asked, self._asked.mode
        if mode != "dense":
            self._score_keywords()
        if vector and not self._take(vector):
            if mode == "dense":
                self._score_keywords()
            mode = "bm25"
        # More than are asked for, so that a few that may not be served cost no second round.
        wanted = asked.limit + 5
        depth = max(CANDIDATES, wanted)
        # Usually nearly everything may be served, and only the best few need to be checked.
        for thorough in (False, True):
            keyword = self._allowed_keywords(depth) if thorough else self._best_keywords(depth)
            dense = self._nearest(depth, thorough) if self._vector else {}
            ranking = fuse(keyword, dense) if mode == "hybrid" else keyword or dense
            rows = self._servable(list(islice(ranking, wanted)))
            if len(rows) >= asked.limit:
                break
        if any(row.dated for row in rows.values()):
            # The newest of a long run of about equal hits may be far down it.
            floor = ranking[list(rows)[: asked.limit][-1]] * (1 - ABOUT_EQUAL)
            rows |= self._servable([entry for entry in islice(ranking, wanted, None) if ranking[entry] >= floor])
        order = newest_first(
            {entry: ranking[entry] for entry in rows}, {entry: row.dated for entry, row in rows.items()}
        )
        hits = self._hits([rows[entry] for entry in order[: asked.limit]], ranking)
        return replies.Results(hits=hits, mode=mode, notices=self._notices)

    def _ask(self, query: str, claims: bool = True, **parameters: object) -> Sequence[Record]:
        spliced = {"claim_id": "e.claim_id" if claims else "NULL::text"}
        return self._tx.run_spliced(f"search.{query}", spliced, **self._allowed, **parameters).all()

    def _servable(self, entries: list[int]) -> dict[int, Record]:
        """In the order given."""
        rows: dict[int, Record] = {}
        # Passages first: without the part for claims, the plan is a third of the size and much quicker to start.
        for claims in (False, True):
            if rest := [entry for entry in entries if entry not in rows]:
                rows |= {row.entry_id: row for row in self._ask("hits", claims, entries=rest, vector=self._vector)}
        return {entry: rows[entry] for entry in entries if entry in rows}

    def _take(self, future: Future[Vector]) -> bool:
        try:
            vector = future.result()
            vectors.refuse_mixing(self._wiki, self._store.embedder.get(), len(vector))
        except NoEmbedder as why:
            self._notices.append(f"Search is keyword-only, because {why}.")
            return False
        self._vector = vectors.as_text(vector)
        return True

    def _score_keywords(self) -> None:
        query = Counter(terms(self._asked.query, self._wiki.language))
        if query:
            self._matches, self._scores = keywords.Index(self._tx, self._wiki.id, list(query)).scores(query)
        else:
            self._notices.append("The query has no keyword: it holds only punctuation or words as common as 'the'.")

    def _best_keywords(self, depth: int) -> Ranking:
        scores = self._scores
        best = (
            np.flatnonzero(scores >= np.partition(scores, -depth)[-depth])
            if len(scores) > depth
            else np.arange(len(scores))
        )
        best = best[np.lexsort((-self._matches[best], -scores[best]))[:depth]]
        return dict(zip(self._matches[best].tolist(), scores[best].tolist(), strict=True))

    def _allowed_keywords(self, depth: int) -> Ranking:
        """Goes down the ranking until enough may be served, or it ends."""
        found: Ranking = {}
        seen, reach = 0, 4 * depth
        while len(found) < depth and seen < len(self._matches):
            ranking = self._best_keywords(reach)
            rows = self._ask("allowed_among", entries=list(ranking)[seen:], limit=depth - len(found))
            found |= {row.entry_id: ranking[row.entry_id] for row in rows}
            seen, reach = reach, 8 * reach
        return found

    def _nearest(self, depth: int, thorough: bool) -> Ranking:
        wiki = self._wiki
        if not thorough:
            waiting = self._tx.one("search.prepare_dense", wiki=wiki.id, reach=str(depth))
            if waiting.entries:
                self._notices.append(f"{waiting.entries:,} entries have no vector yet, and are found by keyword alone.")
        if not wiki.dimensions:
            return {}
        if wiki.vector_index or not thorough:
            reach = _WIDEST_HNSW_SEARCH if thorough else depth
            if thorough:
                self._tx.run("search.prepare_dense", wiki=wiki.id, reach=str(reach))
            # These are in the statement's text, since a partial index is only chosen for a constant.
            spliced = {"wiki_id": str(wiki.id), "type": f"{wiki.vector_index or 'vector'}({wiki.dimensions})"}
            rows = self._tx.run_spliced("search.nearest", spliced, vector=self._vector, limit=reach).all()
            ranking: Ranking = {row.entry_id: row.score for row in rows}
            if not thorough:
                return ranking
            rows = self._ask("allowed_among", entries=list(ranking), limit=depth)
            if len(rows) >= 2 * self._asked.limit:
                return {row.entry_id: ranking[row.entry_id] for row in rows}
        rows = self._ask("nearest_allowed", vector=self._vector, limit=depth)
        return {row.entry_id: row.score for row in rows}

    def _hits(self, rows: list[Record], ranking: Ranking) -> list[replies.Hit]:
        citations, paragraphs = defaultdict(list), dict[int, str]()
        url = self._store.sources_url(self._wiki.name)
        if claims := [row.entry_id for row in rows if row.kind == "claim"]:
            for cited in self._tx.all("search.citations", wiki=self._wiki.id, entries=claims):
                citations[cited.entry_id].append(citation_of(cited, url))
            found = self._tx.all(
                "search.paragraphs", wiki=self._wiki.id, entries=claims, statuses=self._allowed["statuses"]
            )
            paragraphs = {row.entry_id: row.paragraph for row in found}
        return [
            replies.Hit(
                kind=row.kind,
                text=row.quote,
                score=ranking[row.entry_id],
                scores=replies.Scores(bm25=self._bm25(row.entry_id), dense=row.cosine),
                status=row.status,
                citations=citations[row.entry_id] if row.kind == "claim" else [citation_of(row, url)],
                title=row.title,
                page=row.slug,
                claim_id=row.claim_id,
                heading=row.heading,
                paragraph=paragraphs.get(row.entry_id),
                date=row.dated,
                superseded_by=row.superseded_by or [],
            )
            for row in rows
        ]

    def _bm25(self, entry: int) -> float | None:
        place = int(np.searchsorted(self._matches, entry))
        matched = place < len(self._matches) and self._matches[place] == entry
        return float(self._scores[place]) if matched else None if self._asked.mode == "dense" else 0.0
