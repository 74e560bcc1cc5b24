"""Search and write latency as a wiki grows, beside rank-bm25, ts_rank and a bare pgvector query in the same run.

    python bench/search_speed.py BEIR_FOLDER [--sizes 10000 30000 100000] [--plot FILE.svg]

Passages are the corpus's sentences, drawn at random. Their vectors are synthetic: each is a noisy mix of three real
ones. Queries are the folder's own, embedded by the real model. Everything is called in this process, and each round
calls every contender once, so that all meet the same machine.
"""

import argparse
import random
import re
import time
from pathlib import Path

import beir
import numpy as np
import psycopg
from harness import BENCH, WITHOUT_JUDGE, scratch_store
from pgvector.psycopg import register_vector
from rank_bm25 import BM25Okapi

from pincite._core.inputs.sources import SourceInput
from pincite._core.language.terms import terms
from pincite._schemas.search import SearchInput
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin, wikis
from pincite._store.database.connections import locate
from pincite._store.documents import pages
from pincite._store.search import upkeep, vectors
from pincite._store.search.query import search
from pincite._store.settings import Settings
from pincite._store.sources import uploads
from pincite._store.store import Store

QUERIES, SLOW_QUERIES, WRITES = 200, 40, 60
NEAREST = "SELECT digest FROM vectors WHERE wiki_id = {wiki} ORDER BY embedding::vector({size}) <#> %s LIMIT 10"
TS_RANK = """SELECT n FROM peer, (SELECT replace(plainto_tsquery('english', %s)::text, '&', '|')::tsquery AS q) query
             WHERE words @@ q ORDER BY ts_rank(words, q) DESC LIMIT 10"""


def race(contenders, inputs):
    """p50 and p95 of each, in milliseconds."""
    times = {name: [] for name in contenders}
    for item in [*inputs[:10], *inputs]:
        for name, call in contenders.items():
            start = time.perf_counter()
            call(item)
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: np.percentile(found[10:], [50, 95]) for name, found in times.items()}


class Bench:
    def __init__(self, store, owner, documents, queries):
        self.store, self.owner, self.rng, self.texts = store, owner, random.Random(0), []
        self.sentences = [s for row in documents for s in re.split(r"(?<=[.!?])\s+", row["text"]) if 20 < len(s) < 300]
        self.queries = [text for text, _ in self.rng.sample(queries, min(QUERIES, len(queries)))]
        self.embedder = store.embedder.get()
        self.anchors = np.array(self.embedder.passages(self.rng.sample(self.sentences, min(2000, len(self.sentences)))))

    def grow(self, name, size):
        """A wiki of its own for each size, so that the sizes can take turns."""
        wiki_admin.put(self.store, BENCH, name, WikiInput(**WITHOUT_JUDGE))
        while len(self.texts) < size:
            text = ""
            while len(text) < 600:
                text += self.rng.choice(self.sentences) + " "
            self.texts.append(text)
        texts = (SourceInput(id=f"d{n}", text=text).upload() for n, text in enumerate(self.texts[:size]))
        for batch in uploads.batches(texts):
            uploads.put(self.store, BENCH, name, batch)
        upkeep.merge(self.store, name)
        vectors.requeue(self.store, BENCH, name)
        wiki, noise = wikis.load(self.store, name), np.random.default_rng(0)
        digests = self.owner.execute("SELECT DISTINCT digest FROM entries WHERE wiki_id = %s", [wiki.id]).fetchall()
        with self.owner.cursor().copy("COPY vectors FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int4", "bytea", "vector"])
            for (digest,) in digests:
                mix = [1, 0.4, 0.3] @ self.anchors[noise.integers(len(self.anchors), size=3)]
                mix += noise.normal(0, 0.02, wiki.dimensions)
                copy.write_row((wiki.id, digest, (mix / np.linalg.norm(mix)).astype(np.float32)))
        self.owner.execute("DELETE FROM embedding_queue")
        vectors.build_index(self.store, name)

    def search(self, name, mode):
        return lambda query: search(self.store, BENCH, name, SearchInput(query=query, mode=mode))

    def bare(self, name):
        wiki = wikis.load(self.store, name)
        statement = NEAREST.format(wiki=wiki.id, size=wiki.dimensions)
        return lambda query: self.owner.execute(statement, [self.embedder.query(query)]).fetchall()

    def write(self, name):
        def write_page(seed):
            rng = random.Random(seed)
            cited = rng.sample(range(1000), 20)
            # Each claim ends at a whole word, since half a number is a figure that the source lacks.
            page = "\n\n".join(f"{self.texts[n][:120].rpartition(' ')[0]} ^[d{n}:1]" for n in cited)
            pages.put(self.store, BENCH, name, f"p{time.monotonic_ns()}", page.encode())

        return write_page

    def keyword_peers(self, name):
        self.owner.execute(
            "CREATE TABLE peer (n integer, text text, "
            "words tsvector GENERATED ALWAYS AS (to_tsvector('english', text)) STORED)"
        )
        with self.owner.cursor().copy("COPY peer (n, text) FROM STDIN") as copy:
            for row in enumerate(self.texts):
                copy.write_row(row)
        self.owner.execute("CREATE INDEX ON peer USING gin (words); ANALYZE peer")
        peer = BM25Okapi([terms(text) for text in self.texts])
        return {
            "bm25": self.search(name, "bm25"),
            "rank-bm25": lambda query: np.argpartition(peer.get_scores(terms(query)), -10)[-10:],
            "ts_rank": lambda query: self.owner.execute(TS_RANK, [query], prepare=False).fetchall(),
        }

    def recall(self, name):
        wiki = wikis.load(self.store, name).id
        exact = (
            "SELECT -(embedding <#> %s) AS score FROM vectors WHERE wiki_id = %s ORDER BY score DESC OFFSET 9 LIMIT 1"
        )
        shares = []
        for query in self.queries[:100]:
            [tenth] = self.owner.execute(exact, [self.embedder.query(query), wiki]).fetchone()
            shares.append(sum(hit.score >= tenth - 1e-6 for hit in self.search(name, "dense")(query).hits) / 10)
        return np.mean(shares)


def show(results):
    for name, (p50, p95) in results.items():
        print(f"  {name}: p50 {p50:.1f} ms, p95 {p95:.1f} ms", flush=True)


def compare(label, ours, theirs):
    print(f"{label}: {ours[0] / theirs[0]:.2f} at p50, {ours[1] / theirs[1]:.2f} at p95", flush=True)


def plot(path, sizes, results):
    import matplotlib.pyplot as pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False})
    figure, axes = pyplot.subplots(figsize=(6.4, 3.6), layout="constrained")
    for kind in ("hybrid", "bare pgvector", "bm25"):
        p50, p95 = np.array([results[f"{kind}, {size:,}"] for size in sizes]).T
        [line] = axes.plot(sizes, p50, marker="o", label=f"{kind}, p50")
        axes.plot(sizes, p95, linestyle=":", color=line.get_color(), label=f"{kind}, p95")
    axes.set(xlabel="passages", ylabel="milliseconds", xscale="log", ylim=(0, None))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 30_000, 100_000])
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    sizes = sorted(arguments.sizes)
    with scratch_store(), Store(settings := Settings.from_environment()) as store:
        owner = psycopg.connect(locate(settings, as_owner=True), autocommit=True)
        register_vector(owner)
        owner.execute("SET search_path = pincite, public")
        bench = Bench(store, owner, *beir.load(arguments.folder))
        for size in sizes:
            bench.grow(f"w{size}", size)
        peers = bench.keyword_peers(f"w{sizes[-1]}")
        size = "SELECT pg_total_relation_size('postings') / 1e6, sum(octet_length(text)) / 1e6 FROM entries"
        loaded, text = owner.execute(size).fetchone()
        owner.execute("VACUUM FULL postings")
        print(
            f"keyword index: {owner.execute(size).fetchone()[0]:.0f} MB for {text:.0f} MB of text, over all the wikis"
        )
        print(f"  with the free space that loading and merging left: {loaded:.0f} MB")
        for number in range(20):  # so that no table is analysed while it is empty
            bench.write(f"w{sizes[0]}")(-number)
        upkeep.merge(store, f"w{sizes[0]}")
        owner.execute("VACUUM ANALYZE")
        owner.execute("CHECKPOINT")
        measure(bench, sizes, peers, arguments.plot)


def measure(bench, sizes, peers, plot_path):
    small, large = (f"{size:,}" for size in (sizes[0], sizes[-1]))
    keyword = race(peers, bench.queries[:SLOW_QUERIES])
    show(keyword)
    for peer in ("rank-bm25", "ts_rank"):
        compare(f"{peer} against bm25 at {large}", keyword[peer], keyword["bm25"])
    contenders = {}
    for size in sizes:
        contenders[f"hybrid, {size:,}"] = bench.search(f"w{size}", "hybrid")
        contenders[f"bm25, {size:,}"] = bench.search(f"w{size}", "bm25")
        contenders[f"bare pgvector, {size:,}"] = bench.bare(f"w{size}")
    # Each has the queries in its own order, so that none finds the pages that another has just read.
    count = len(bench.queries)
    shifted = {
        name: lambda n, call=call, shift=37 * place: call(bench.queries[(n + shift) % count])
        for place, (name, call) in enumerate(contenders.items())
    }
    results = race(shifted, range(count))
    show(results)
    compare(f"hybrid against bare pgvector at {large}", results[f"hybrid, {large}"], results[f"bare pgvector, {large}"])
    compare(f"hybrid at {large} against {small}", results[f"hybrid, {large}"], results[f"hybrid, {small}"])
    print(f"HNSW recall@10 at {large}: {bench.recall(f'w{sizes[-1]}'):.3f}")
    writes = race(
        {f"20-claim page, {size:,}": bench.write(f"w{size}") for size in (sizes[0], sizes[-1])}, range(WRITES)
    )
    show(writes)
    compare(f"page write at {large} against {small}", *reversed(writes.values()))
    if plot_path:
        plot(plot_path, sizes, results)


if __name__ == "__main__":
    main()
