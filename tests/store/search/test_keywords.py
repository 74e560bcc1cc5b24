"""The packed keyword index."""

import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from pincite._core.language.terms import terms
from pincite._store.search import blocks, index, keywords, upkeep


class LuceneIdf(BM25Okapi):
    def _calc_idf(self, holders):
        self.idf = {term: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for term, n in holders.items()}


@given(st.dictionaries(st.integers(1, 2**62), st.tuples(st.integers(1, 2**20), st.integers(0, 2**33)), min_size=1))
def test_a_block_holds_its_postings_exactly(postings):
    rows = [(entry, *rest) for entry, rest in postings.items()]
    assert list(zip(*blocks.unpack(blocks.pack(blocks.Postings.of(rows))), strict=True)) == sorted(rows)


def test_scores_equal_those_of_rank_bm25_through_updates_and_merges(wiki, store, monkeypatch):
    monkeypatch.setattr(keywords, "SEGMENT_ENTRIES", 8)
    monkeypatch.setattr(keywords, "_RUN_BYTES", 100)
    monkeypatch.setattr(keywords, "_RUNS_AT_ONCE", 3)
    rng, texts, merges = random.Random(1), {}, 0
    words = [f"w{n}" for n in range(60)]
    for _ in range(40):
        names = {f"d{rng.randrange(90)}" for _ in range(rng.choice([1, 3, 12]))}
        batch = {
            name: " ".join(rng.choices(words, [1 / (n + 1) for n in range(60)], k=rng.randint(1, 80)))
            for name in sorted(names)
        }
        wiki.post("/sources", {"sources": [{"id": name, "text": text} for name, text in batch.items()]})
        texts |= batch
        if len(texts) > 5 and rng.random() < 0.3:
            wiki.call("DELETE", f"/sources/{(name := rng.choice(sorted(texts)))}", 204)
            del texts[name]
        merges += rng.random() < 0.6 and upkeep.merge_once(store, wiki.name)
        peer = LuceneIdf([terms(text) for text in texts.values()], k1=keywords.K1, b=keywords.B)
        query = f"{rng.choice(words)} w7 w7 w59 nowhere"
        expected = {name: score for name, score in zip(texts, peer.get_scores(terms(query)), strict=True) if score}
        hits = wiki.search(query, mode="bm25", limit=100)
        assert {hit["citations"][0]["source_id"]: hit["score"] for hit in hits} == pytest.approx(expected)
    upkeep.merge(store, wiki.name)
    rows = wiki.row_counts()
    assert (merges > 5, rows["segments"] < 6, rows["dead_entries"] <= 8) == (True, True, True)


def test_writers_of_the_same_words_and_a_merge_do_not_wait_for_each_other(wiki, store, monkeypatch):
    monkeypatch.setattr(keywords, "SEGMENT_ENTRIES", 2)
    for name in ("a", "b"):
        wiki.source(name, "Common words.")
    entry = index.Entry("passage", title=None, heading=None, text="Common words.")
    with (
        wiki.sql() as (_, wiki_id),
        store.database.write("one", keep=False) as one,
        store.database.write("merge") as merging,
    ):
        index.add(one, wiki_id, "english", [entry])
        assert keywords.merge(merging, wiki_id)
        with store.database.write("two") as two:
            two._connection.exec_driver_sql("SET LOCAL lock_timeout = '5s'")
            index.remove(two, wiki_id, sources=["a"])
            keywords.add(two, wiki_id, [(-1, Counter(["other"]))])
            index.add(two, wiki_id, "english", [entry])
    assert [hit["citations"][0]["source_id"] for hit in wiki.search("common")] == ["b"]


@given(st.text(alphabet="aB1 s'._-\n", max_size=30))
def test_ascii_text_has_the_terms_that_it_has_beside_other_text(text):
    assert [*terms(text), "e"] == terms(f"{text} é")
