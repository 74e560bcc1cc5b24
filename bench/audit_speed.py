"""Times the retracted-answers audit in two stores, one ten times the size of the other, with the same result.

python bench/audit_speed.py [--citations 1000000]
"""

import argparse
import statistics
import time
from contextlib import ExitStack
from dataclasses import replace

import psycopg
from harness import BENCH, WITHOUT_JUDGE, pincite, scratch_store, timed
from psycopg.conninfo import make_conninfo

from pincite._schemas.retraction import RetractionInput
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin
from pincite._store.database import connections
from pincite._store.reports import audit
from pincite._store.retraction import retractions
from pincite._store.settings import Settings
from pincite._store.store import Store

AUDIT = "answers-citing-retracted"
RETRACTED, RUNS, SEED = 5, 21, 1_000
CITATIONS_OF_A_SOURCE = 100
STATISTICS = ("none", "stale", "fresh")
# An answer has five claims, each with one citation. The first load cites a single source, so that statistics
# taken then mislead the planner as much as they can. With the triggers off, nothing seals a row; no audit reads a seal.
LOAD = """
CREATE TEMP TABLE n AS SELECT n, n / 5 AS answer, (n % 5)::integer AS claim,
       CASE WHEN {first} = 0 THEN 'handbook' ELSE 'paper-' || n / 1000 * 10 + n % 10 END AS source
FROM generate_series({first}, {last} - 1) n;
INSERT INTO sources (wiki_id, source_id, current_version) SELECT DISTINCT 1, source, 1 FROM n;
INSERT INTO versions (wiki_id, source_id, version, bytes, sha256, git_blob_ids, text, media_type, author, seal)
SELECT DISTINCT 1, source, 1, source::bytea, encode(sha256(source::bytea), 'hex'),
       ARRAY[source], source, 'text/plain', 'bench', ''::bytea
FROM n;
INSERT INTO spans SELECT DISTINCT 1, source, 1, 0, length(source), true, 1, 1 FROM n;
INSERT INTO documents (wiki_id, document_id, kind, name, current_revision) OVERRIDING SYSTEM VALUE
SELECT 1, answer, 'answer', md5(answer::text), 1 FROM n WHERE claim = 0;
INSERT INTO revisions (wiki_id, document_id, revision, body, question, author, seal)
SELECT 1, answer, 1, 'The answer.', 'Question ' || answer, 'bench', ''::bytea FROM n WHERE claim = 0;
INSERT INTO claims (wiki_id, document_id, revision, claim, claim_id, text)
SELECT 1, answer, 1, claim, md5(n::text), 'Claim ' || n FROM n;
INSERT INTO citations (
    wiki_id, document_id, revision, citation, claim, marker, locator, source_id, version, span_start, span_end, whole
) SELECT 1, answer, 1, claim, claim, claim, source, source, 1, 0, length(source), true FROM n;
DROP TABLE n
"""


def as_owner(store, statements):
    """With no triggers: the gate would take hours over a million citations."""
    with psycopg.connect(store.database.url) as owner:
        owner.execute("SET search_path = pincite; SET session_replication_role = replica")
        owner.execute(statements)


def new_store(server, name):
    with psycopg.connect(server, autocommit=True) as owner:
        owner.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        owner.execute("ALTER SYSTEM SET autovacuum = off")
        owner.execute("SELECT pg_reload_conf()")
    connections.upgrade(url := make_conninfo(server, dbname=name))
    store = Store(replace(Settings.from_environment(), database_url=url, embedder=None))
    wiki_admin.put(store, BENCH, "papers", WikiInput(**WITHOUT_JUDGE))
    return store


def fill(store, citations, stale):
    as_owner(store, LOAD.format(first=0, last=SEED))
    if stale:
        as_owner(store, "ANALYZE")
    as_owner(store, LOAD.format(first=SEED, last=citations))
    for number in range(RETRACTED):
        given = RetractionInput(source=f"paper-{number * 9 + 10}", reason="Withdrawn.")
        retractions.retract(store, BENCH, "papers", given)


def measure(stores, wiki):
    """Median seconds in each store, taken in turns. The session is a plain one, as in psql, and is already open."""
    query = f"SELECT * FROM ({audit.stock_audits()[AUDIT]}) audit"
    if wiki:
        query += " WHERE wiki = 'papers'"
    times = [[] for _ in stores]
    with ExitStack() as stack:
        sessions = [stack.enter_context(psycopg.connect(store.database.auditor_url)) for store in stores]
        for _ in range(RUNS):
            for session, own in zip(sessions, times, strict=True):
                start = time.perf_counter()
                rows = session.execute(query, prepare=False).fetchall()
                own.append(time.perf_counter() - start)
                assert len(rows) == RETRACTED * CITATIONS_OF_A_SOURCE
    assert all(len(audit.run_audit(store, BENCH, wiki, AUDIT).rows) == len(rows) for store in stores)
    return [statistics.median(own) for own in times]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--citations", type=int, default=1_000_000, help="a multiple of 10,000, from 50,000")
    most = parser.parse_args().citations
    sizes, ratios = (most // 10, most), []
    with scratch_store(), ExitStack() as stack:
        server = pincite("db", "url", "--owner")
        stores = []
        for state in STATISTICS:
            if state == "fresh":
                for store in stores:
                    as_owner(store, "ANALYZE")
            else:
                stores = [stack.enter_context(new_store(server, f"{state}_{size}")) for size in sizes]
                with timed(f"{sizes[0]:,} and {sizes[1]:,} citations loaded"):
                    for store, size in zip(stores, sizes, strict=True):
                        fill(store, size, state == "stale")
            for wiki in (None, "papers"):
                small, large = measure(stores, wiki)
                ratios.append(large / small)
                label = f"statistics {state}, {'one wiki' if wiki else 'all wikis'}"
                print(
                    f"{label}: {small * 1000:.1f} ms, then {large * 1000:.1f} ms ({ratios[-1]:.2f} times)", flush=True
                )
    raise SystemExit(max(ratios) > 2)


if __name__ == "__main__":
    main()
