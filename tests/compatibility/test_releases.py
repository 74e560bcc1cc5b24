"""Today's code opens the data of every release, and keeps its public surface."""

import copy
import gzip
import json
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import quote

import psycopg
import pytest

from pincite._core.log import receipt_check
from pincite._store.database import backups, connections, install, schema
from pincite._store.log import keys
from pincite._store.reports.verification import verify
from tests.compatibility.record_data import RELEASES, audit_rows
from tests.compatibility.record_surface import broken, surface
from tests.support.callers import ADMIN
from tests.support.logs import checkpoint, key_of, problems
from tests.support.paths import ROOT
from tests.support.stores import opened, settings_for, table_digests
from tests.support.wikis import Wiki

DUMPS = sorted(RELEASES.glob("*.dump"))
OLDER_DUMPS = [dump for dump in DUMPS if dump.stem != schema.REVISIONS[-1]]
SURFACES = sorted(RELEASES.glob("*.surface.json"))
DEFINITIONS = """
SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace::regnamespace::text IN ('pincite', 'audit')
UNION ALL
SELECT viewname || definition FROM pg_views WHERE schemaname IN ('pincite', 'audit')
ORDER BY 1
"""


def assert_unread_claims_wait(wiki):
    """What a release verified with no judge is marked as waiting, and keeps its status meanwhile."""
    scored = {row["claim_id"] for row in wiki.audit("verdicts") if row["score"] is not None}
    verified = [row for row in wiki.audit("claims") if row["is_current"] and row["status"] == "verified"]
    assert verified and all(row["awaits_judge"] == (row["claim_id"] not in scored) for row in verified)
    assert wiki.get("")["pending_scores"] >= sum(row["awaits_judge"] for row in verified)


def assert_reads_as_recorded(url, dump):
    recorded, now = defaultdict(list), audit_rows(url)
    for line in gzip.decompress(dump.with_suffix(".audit.jsonl.gz").read_bytes()).splitlines():
        view, row = json.loads(line)
        recorded[view].append(row)
    for view, rows in recorded.items():
        as_then = [
            Counter(json.dumps([row[column] for column in rows[0]]) for row in side) for side in (rows, now[view])
        ]
        assert as_then[0] == as_then[1], view

    with opened(settings_for(url), "shop") as wiki:
        assert verify(wiki.store, ADMIN).problems == []
        statuses = defaultdict(list)
        erased = {row["answer_id"] for row in recorded["answers"] if row.get("erased_at")}
        readable = (row for row in recorded["claims"] if row["document_id"] not in erased)
        for row in sorted(readable, key=lambda row: row["position"]):
            statuses[row["wiki"], row["document_kind"], row["document_id"], row["revision"]].append(row["status"])
        for (wiki_name, kind, name, revision), expected in statuses.items():
            query = {"revision": revision} if kind == "page" else {}
            read = Wiki(wiki.client, wiki.store, wiki_name).get(f"/{kind}s/{quote(name)}", **query)
            assert [claim["status"] for claim in read.get("claims", [read])] == expected
        for row in recorded["sources"]:
            if row["wiki"] == "shop" and not row.get("erased_at") and not row["source_id"].startswith("n/1"):
                assert wiki.get(f"/sources/{quote(row['source_id'])}", v=row["version"])["text"] == row["text"]
        if dump.stem >= "0023":
            keys.rotate(wiki.store, ADMIN)  # a backup has no private key
        kept = checkpoint(wiki)
        late = receipt_check.check(json.dumps(wiki.get("/receipts/p")), [key_of(wiki)], {}).not_proved
        assert any("entered late" in sentence for sentence in late) == (dump.stem < "0023")
        assert wiki.search("gift cards", mode="bm25", kinds=["claim"])
        if dump.stem < "0005":
            assert_unread_claims_wait(wiki)
        # Its counters go on from where they were.
        wiki.page("new", "Gift cards are final. ^[policy.md:5]")
        wiki.retract("policy.md")
        assert verify(wiki.store, ADMIN).problems == problems(wiki, kept) == []
        assert wiki.get("/receipts/new")["proof"]["leaf"]["late"] is False


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_its_backup_is_restored_and_reads_as_it_did(dump, empty_database):
    restored = backups.restore(settings_for(empty_database), dump)
    assert (restored.backup_schema, restored.schema) == (dump.stem, schema.REVISIONS[-1])
    assert_reads_as_recorded(empty_database, dump)


def test_what_this_code_records_fills_every_table_and_is_restored(empty_database, tmp_path):
    subprocess.run([sys.executable, "-m", "tests.compatibility.record_data", tmp_path], cwd=ROOT, check=True)
    [dump] = tmp_path.glob("*.dump")
    backups.restore(settings_for(empty_database), dump)
    assert [table for table, (rows, _) in table_digests(empty_database).items() if not rows] == []
    assert_reads_as_recorded(empty_database, dump)


def definitions(url):
    with psycopg.connect(url) as connection:
        return connection.execute(DEFINITIONS).fetchall()


@pytest.mark.parametrize("dump", OLDER_DUMPS, ids=lambda path: path.stem)
def test_its_database_is_upgraded_in_place_by_two_at_once(dump, empty_database, store, offline_cli, monkeypatch):
    """With that release's own views and triggers, which a restore leaves behind."""
    program = install.client(settings_for(empty_database).programs, "pg_restore", int(install.MAJOR_VERSION))
    command = [program, "--no-owner", "--no-privileges", "--file=-", dump]
    script = subprocess.run(command, capture_output=True, check=True).stdout
    with psycopg.connect(empty_database) as connection:
        connection.execute("CREATE EXTENSION vector")
    psql = [
        install.client(settings_for(empty_database).programs, "psql", 0),
        "-Xq1",
        "-vON_ERROR_STOP=1",
        empty_database,
    ]
    # A server before version 17 has no such setting.
    subprocess.run(psql, input=script.replace(b"SET transaction_timeout = 0;", b""), capture_output=True, check=True)

    monkeypatch.setenv("PINCITE_DATABASE_URL", empty_database)
    refused = offline_cli("verify")
    assert (refused.status, "Run: pincite db upgrade" in refused.err) == (2, True)
    assert connections.inspect(empty_database).revision == dump.stem

    together, lock = Barrier(2), schema.lock
    monkeypatch.setattr(schema, "lock", lambda connection: (together.wait(60), lock(connection))[1])
    with ThreadPoolExecutor(2) as pool:
        assert [state.problem for state in pool.map(connections.upgrade, [empty_database] * 2)] == [None, None]
    assert definitions(empty_database) == definitions(store.database.url)
    assert_reads_as_recorded(empty_database, dump)


@pytest.fixture(scope="module")
def today(store):
    return surface(store)


@pytest.mark.parametrize("record", SURFACES, ids=lambda path: path.name)
def test_its_public_surface_is_kept(record, today):
    recorded = json.loads(record.read_text(encoding="utf-8"))
    # The first release refused every edge id and every mode of holding, so a bound on those takes nothing away.
    unused = ("> graph_edges: maxItems", "> hold > []: choices") if record == SURFACES[0] else ()
    # A reader could once read everyone's questions.
    meant = (*unused, "GET W/answers: roles", "GET W/answers/{id}: roles")
    assert [problem for problem in broken(recorded, today) if not any(name in problem for name in meant)] == []


SEARCH = "POST W/search"


@pytest.mark.parametrize(
    ("name", "change", "breaks"),
    [
        ("pincite export > --overwrite", None, True),
        ("pincite.Client.search > query", {"position": 9}, True),
        ("tool search > query", None, True),
        ("audit.claims > text", {"position": 1}, True),
        ("audit.claims > revision", {"type": "text"}, True),
        (SEARCH, {"roles": ["admin"]}, True),
        (f"{SEARCH} > json > mode", {"choices": ["bm25"]}, True),
        (f"{SEARCH} > json > limit", {"maximum": 1}, True),
        (f"{SEARCH} > json > limit", {"required": True}, True),
        (f"{SEARCH} > json > new", {"required": True}, True),
        (f"{SEARCH} > reply > hits > [] > text", {"gives": ["null", "string"]}, True),
        (f"{SEARCH} > json > new", {"takes": ["string"]}, False),
        (f"{SEARCH} > json > limit", {"maximum": 10**6}, False),
        (f"{SEARCH} > json > query", {"takes": ["array", "string"]}, False),
        ("POST W/new > json > name", {"required": True}, False),
    ],
)
def test_only_a_removal_or_an_incompatible_change_breaks_the_surface(today, name, change, breaks):
    changed = copy.copy(today)
    if change is None:
        del changed[name]
    else:
        changed[name] = today.get(name, {}) | change
    assert [problem.partition(":")[0] for problem in broken(today, changed)] == [name] * breaks
