"""Bytes on disk and in the log for a byte of source, a page's claim and an answer's claim.

python bench/sizing.py BEIR_FOLDER [--claims 2000]
"""

import argparse
import re
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import psycopg
from fastapi.testclient import TestClient
from harness import WITHOUT_JUDGE, pincite, rows, scratch_store

from pincite._models.embedder import Embedder, LazyEmbedder
from pincite._models.embedder_settings import EmbedderSettings
from pincite._rest.app import create_app
from pincite._store.search import upkeep, vectors
from pincite._store.settings import Settings
from pincite._store.store import Store

DIMENSIONS, PAGE, ANSWER = 384, 20, 5
WIKI = "/v1/wikis/sizing"
SIZES = """
SELECT CASE WHEN relname = 'vectors' THEN 'vectors'
            WHEN relname ~ 'entries|postings|segments' THEN 'keywords' ELSE 'record' END,
       sum(pg_total_relation_size(oid))::bigint
FROM pg_class WHERE relnamespace = 'pincite'::regnamespace AND relkind = 'r' GROUP BY 1
"""


class BagOfWords(Embedder):
    """Stands in for a model: a vector takes the same room whatever it means."""

    def _embed(self, texts, prefix):
        places = ([zlib.crc32(word.encode()) % DIMENSIONS for word in text.lower().split()] for text in texts)
        return [np.bincount(own, minlength=DIMENSIONS) for own in places]


class LazyBagOfWords(LazyEmbedder):
    def get(self):
        return BagOfWords(self.settings, "bag of words")


class Scales:
    """Weighs what was added since the last time, without the space that dead rows hold."""

    def __init__(self, store, owner):
        self._store, self._owner, self._before = store, owner, Counter()
        self._weigh()

    def _logged(self):
        return int(self._owner.execute("SELECT pg_current_wal_lsn() - '0/0'").fetchone()[0])

    def _weigh(self):
        self._owner.execute("VACUUM FULL")
        before, self._before = self._before, Counter(dict(self._owner.execute(SIZES).fetchall()))
        self._log = self._logged()
        return {part: self._before[part] - before[part] for part in ("record", "keywords", "vectors")}

    def report(self, label, count, digits=0):
        upkeep.merge(self._store, "sizing")
        list(vectors.drain(self._store, "sizing"))
        log, parts = self._logged() - self._log, self._weigh()
        parts |= {"in all": sum(parts.values()), "log": log}
        each = (f"{part} {size / count:,.{digits}f}" for part, size in parts.items())
        print(f"{label}: {', '.join(each)}", flush=True)


def batches(items, size):
    return [items[at : at + size] for at in range(0, len(items), size)]


def read_corpus(folder, claims):
    """Return sources with a sentence on each line, and that many sentences with their refs."""
    sources, cited = [], []
    for row in rows(folder / "corpus.jsonl")[: claims // 4]:
        lines = re.split(r"(?<=[a-z]\.) (?=[A-Z][a-z])", " ".join(row["text"].split()))
        sources.append({"id": row["_id"], "title": row["title"], "text": "\n".join(lines)})
        plain = [(n, line) for n, line in enumerate(lines, 1) if re.fullmatch(r"[A-Z][\w ,()%-]+\.", line)]
        cited += [(line, f"doc://{row['_id']}#L{n}") for n, line in plain]
    return sources, cited[:claims]


def write_sources(client, scales, sources):
    for batch in batches(sources, 500):
        client.post(f"{WIKI}/sources", json={"sources": batch}).raise_for_status()
    text = sum(len(source["text"].encode()) for source in sources)
    scales.report(f"a byte of source ({text:,})", text, 1)


def write_pages(client, scales, cited):
    for number, batch in enumerate(batches(cited, PAGE)):
        markdown = "\n\n".join(f"{line} ^[{ref}]" for line, ref in batch)
        client.put(f"{WIKI}/pages/p{number}", content=markdown).raise_for_status()
    claims = client.get(WIKI).json()["counts"]["claims"]
    length = sum(len(line) for line, _ in cited) // claims
    scales.report(f"a page's claim ({claims:,}, of {length} characters)", claims)


def write_answers(client, scales, cited):
    for batch in batches(cited, ANSWER):
        claims = [{"text": line, "support": {"chunks": [ref]}} for line, ref in batch]
        answer = {"question": "What did the study find?", "answer": " ".join(line for line, _ in batch)}
        client.post(f"{WIKI}/answers", json=answer | {"claims": claims}).raise_for_status()
    scales.report(f"an answer's claim ({len(cited):,})", len(cited))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--claims", type=int, default=2000)
    given = parser.parse_args()
    sources, cited = read_corpus(given.folder, given.claims)
    vectors.INDEXED_FROM = 1  # as in a large wiki, every vector is in the index
    with scratch_store(), psycopg.connect(pincite("db", "url", "--owner"), autocommit=True) as owner:
        store = Store(Settings.from_environment())
        store.embedder = LazyBagOfWords(EmbedderSettings("words"))
        headers = {"Authorization": f"Bearer {pincite('token', 'create', '--role', 'admin')}"}
        with store, TestClient(create_app(store), headers=headers) as client:
            client.put(WIKI, json=WITHOUT_JUDGE).raise_for_status()
            scales = Scales(store, owner)
            write_sources(client, scales, sources)
            write_pages(client, scales, cited)
            write_answers(client, scales, cited[: len(cited) // 2])


if __name__ == "__main__":
    main()
