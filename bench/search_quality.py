"""nDCG@10 by source document, through POST /search with default settings, beside bm25s on the same tokens.

python bench/search_quality.py BEIR_FOLDER
"""

import argparse
from pathlib import Path
from statistics import mean

import beir
import bm25s
import psycopg
from harness import pincite, scratch_store, served, timed, wait_for_vectors

from pincite._core.language.terms import terms
from pincite._models.embedder import LazyEmbedder
from pincite._store.search import index, keywords
from pincite._store.search.vectors import as_text
from pincite._store.settings import Settings

ENTRIES = "SELECT title, heading, text FROM pincite.entries"
HITS = 50  # a document can have several passages, and ten documents are needed


def peer_score(documents, queries):
    peer = bm25s.BM25(k1=keywords.K1, b=keywords.B)
    peer.index([terms(f"{row['title'] or ''}\n{row['text']}") for row in documents], show_progress=False)
    found, _ = peer.retrieve(
        [terms(text) or [""] for text, _ in queries], k=min(10, len(documents)), show_progress=False
    )
    return mean(
        beir.ndcg([documents[n]["id"] for n in row], gains) for row, (_, gains) in zip(found, queries, strict=True)
    )


def report_vectors(client, queries):
    embedder = LazyEmbedder(Settings.from_environment().embedder).get()
    exact = (
        "SELECT -(embedding <#> %s::vector) AS score FROM pincite.vectors JOIN pincite.entries USING (wiki_id, digest) "
        "ORDER BY score DESC OFFSET 9 LIMIT 1"
    )
    recalls = []
    with psycopg.connect(pincite("db", "url")) as connection:
        for text, _ in queries[:200]:
            [tenth] = connection.execute(exact, [as_text(embedder.query(text))]).fetchone()
            hits = client.post("/search", json={"query": text, "mode": "dense"}).json()["hits"]
            recalls.append(sum(hit["score"] >= tenth - 1e-6 for hit in hits) / 10)
        [kind] = connection.execute("SELECT vector_index FROM pincite.wikis").fetchone()
        texts = [index.searchable(*row) for row in connection.execute(ENTRIES)]
    print(f"recall@10 against exact search: {mean(recalls):.3f} ({'HNSW' if kind else 'no index yet'})")
    if hasattr(embedder, "tokens"):
        print(f"{len(texts):,} passages, {mean(len(embedder.tokens(t)) <= 254 for t in texts):.1%} in one window")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    documents, queries = beir.load(parser.parse_args().folder)
    with scratch_store(), served("quality") as client:
        with timed(f"{len(documents):,} documents stored and embedded"):
            for start in range(0, len(documents), 1000):
                client.post("/sources", json={"sources": documents[start : start + 1000]}).raise_for_status()
            wait_for_vectors(client)
        pincite("embed", "quality")  # returns once the index is built
        for mode in ("bm25", "dense", "hybrid"):
            scores = []
            for text, gains in queries:
                reply = (
                    client.post("/search", json={"query": text, "mode": mode, "limit": HITS}).raise_for_status().json()
                )
                if reply["mode"] != mode:
                    raise SystemExit(reply["notices"][0])
                scores.append(beir.ndcg([hit["citations"][0]["source_id"] for hit in reply["hits"]], gains))
            print(f"{mode}: {mean(scores):.4f} over {len(scores):,} queries", flush=True)
        print(f"bm25s on whole documents: {peer_score(documents, queries):.4f}")
        report_vectors(client, queries)


if __name__ == "__main__":
    main()
