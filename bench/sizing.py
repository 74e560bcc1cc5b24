"""Bytes on disk and in the log for a byte of source, a page's claim and an answer's claim.

python bench/sizing.py BEIR_FOLDER [--claims 2000]
"""

import argparse
import re
import sys
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import psycopg
from fastapi.testclient import TestClient
from harness import pincite, rows, scratch_store

from pincite._models.embedder_settings import EmbedderSettings
from pincite._rest.app import create_app
from pincite._store.access import tokens
from pincite._store.search import upkeep, vectors
from pincite._store.settings import Settings
from pincite._store.store import Store

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from tests.support.endpoints import Endpoint
from tests.support.wikis import Wiki, claim

DIMENSIONS, PAGE, ANSWER = 384, 20, 5
SIZES = """
SELECT CASE WHEN relname = 'vectors' THEN 'vectors'
            WHEN relname ~ 'entries|postings|segments' THEN 'keywords' ELSE 'record' END,
       sum(pg_total_relation_size(oid))::bigint
FROM pg_class WHERE relnamespace = 'pincite'::regnamespace AND relkind = 'r' GROUP BY 1
"""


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--claims", type=int, default=2000)
    given = parser.parse_args()
    sources, cited = [], []
    for row in rows(given.folder / "corpus.jsonl")[: given.claims // 4]:
        lines = re.split(r"(?<=[a-z]\.) (?=[A-Z][a-z])", " ".join(row["text"].split()))
        sources.append({"id": row["_id"], "title": row["title"], "text": "\n".join(lines)})
        plain = [(n, line) for n, line in enumerate(lines, 1) if re.fullmatch(r"[A-Z][\w ,()%-]+\.", line)]
        cited += [(line, f"doc://{row['_id']}#L{n}") for n, line in plain]
    cited = cited[: given.claims]
    vectors.INDEXED_FROM = 1  # as in a large wiki, every vector is in the index
    endpoint = Endpoint()
    endpoint.dimensions = DIMENSIONS
    threading.Thread(target=endpoint.serve_forever, daemon=True).start()
    with scratch_store(), psycopg.connect(pincite("db", "url", "--owner"), autocommit=True) as owner:
        store = Store(replace(Settings.from_environment(), embedder=EmbedderSettings("words", endpoint.url)))
        headers = {"Authorization": f"Bearer {tokens.create(store, 'admin', None, None, 'bench')[1]}"}
        with store, TestClient(create_app(store), headers=headers) as client:
            wiki, scales = Wiki(client, store, "sizing").create(), Scales(store, owner)
            for batch in batches(sources, 500):
                wiki.post("/sources", {"sources": batch}, (200, 201))
            text = sum(len(source["text"].encode()) for source in sources)
            scales.report(f"a byte of source ({text:,})", text, 1)
            for number, batch in enumerate(batches(cited, PAGE)):
                wiki.page(f"p{number}", "\n\n".join(f"{line} ^[{ref}]" for line, ref in batch))
            claims = len(wiki.audit("claims", "claim_id"))
            length = sum(len(line) for line, _ in cited) // claims
            scales.report(f"a page's claim ({claims:,}, of {length} characters)", claims)
            for batch in batches(cited[: len(cited) // 2], ANSWER):
                wiki.answer(*(claim(*pair) for pair in batch), question="What did the study find?")
            scales.report(f"an answer's claim ({len(cited) // 2:,})", len(cited) // 2)


if __name__ == "__main__":
    main()
