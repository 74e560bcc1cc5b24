"""Records a small store as this code writes it, for later code to open: `python -m tests.compatibility.record_data`."""

import gzip
import json
import os
import shutil
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import psycopg

from pincite._app import main
from pincite._store.access import people, sent_forms, sessions
from pincite._store.callers import Caller
from pincite._store.database import schema
from pincite._store.database.embedded import OWNER, Embedded
from pincite._store.search import vectors
from pincite._store.settings import Settings
from tests.support import logs
from tests.support.documents import pdf
from tests.support.endpoints import Endpoint
from tests.support.judges import JudgeEndpoint
from tests.support.paths import ROOT
from tests.support.receivers import Receiver, deliver
from tests.support.stores import opened
from tests.support.wikis import POLICY, Wiki, claim, write_folder
from tests.support.writers import Reply, Writer

RELEASES = ROOT / "tests" / "releases"
REVISION = schema.REVISIONS[-1]
OTHER_WIKIS = "logged", "compiled", "judged"
NOTICE = "Record ID,Title,RetractionDate,RetractionDOI,OriginalPaperDOI,RetractionNature,Reason\n"
NOTICE += "1,A trial,3/18/2020 0:00,Unavailable,10.5555/trial,Correction,+Error in Data;\n"


def audit_rows(url):
    """Every row of every audit view."""
    with psycopg.connect(url) as connection:
        connection.execute("SET timezone = 'UTC'")
        views = connection.execute("SELECT viewname FROM pg_views WHERE schemaname = 'audit' ORDER BY 1").fetchall()
        query = "SELECT to_jsonb(v) FROM audit.{} v ORDER BY v::text"
        return {view: [row for (row,) in connection.execute(query.format(view))] for (view,) in views}


@contextmanager
def scratch_settings(**variables):
    """An embedded server in a temporary folder, whatever store the environment names."""
    for name in [name for name in os.environ if name.startswith("PINCITE_") and name != "PINCITE_PROGRAMS"]:
        del os.environ[name]
    home = tempfile.mkdtemp(prefix="pincite-record-")
    os.environ.update({"PINCITE_HOME": home, "PINCITE_EMBEDDER": "none", **variables})
    settings = Settings.from_environment()
    try:
        yield settings
    finally:
        Embedded(settings).stop()
        shutil.rmtree(home)


def run(*arguments, status=0):
    try:
        main.run([*map(str, arguments)])
    except SystemExit as stopped:
        assert (stopped.code or 0) == status, arguments


def fill_shop(wiki, folder):
    page = "Refunds take 30 days. ^[policy.md:3]\n"
    files = {"sources/policy.md": POLICY, "pages/locked.md": page, "log.md": "# Log\n\nBegun.\n"}
    run("repin", write_folder(folder, files))
    run("import", write_folder(folder, {"sources/policy.md": POLICY.replace("30", "45")}), "--wiki", wiki.name)
    wiki.source("windows.md", "\ufeffThe first line, 笔记.\r\n\r\n\\.\r\nA tab\tand a \\ stand here.\r\n")
    wiki.source("paper.pdf", pdf("Alpha beta.", "Gamma delta."), doi="10.5555/trial", published_at="2019")
    wiki.source("saved.html", "<title>Saved</title><h1>Hours</h1><p>The shop opens at nine.</p>", supersedes="n/0")
    wiki.post("/sources", {"sources": [{"id": f"n/{n}", "text": f"Note {n}."} for n in range(130)]})
    wiki.page("p", "# Gifts\n\nGift cards are final. ^[policy.md:4]\n\nNote 1. ^[n/1]\n\nSee [[locked]].\n")
    wiki.page("p", "# Gifts\n\nGift cards are final. ^[policy.md:4]\n\nNote 2. ^[n/2]\n\nSee [[locked]].\n")
    wiki.page("pdf", {"title": "Greek", "claims": [claim("Gamma delta.", "doc://paper.pdf#page=2")]})
    wiki.page("archived", "The first line, 笔记. ^[windows.md:1]")
    wiki.page("refused", "Words. ^[gone.md]", 422)
    wiki.answer(claim("Note 3.", {"ref": "doc://n/3", "quote": "Note 3"}), question="Which note?")
    wiki.call("DELETE", "/pages/archived", 204)
    wiki.call("DELETE", "/sources/n/4", 204)
    wiki.retract("n/1")
    wiki.retract("n/3")
    wiki.retract("n/5")
    wiki.reinstate("n/5")
    code = Wiki(wiki.client, wiki.store, "code").create(contract="code-paths")
    code.source("a.py", "def one():\n    return 1\n")
    with code.sql() as (connection, wiki_id):  # import would need a repository for this
        connection.execute("INSERT INTO unpinnable_paths VALUES (%s, 'src', 'directory')", [wiki_id])
    vectors.INDEXED_FROM = 1
    sum(vectors.drain(wiki.store, wiki.name))


def fill_reviews_and_access(wiki, folder):
    wiki.source("secret.md", "This line was erased on demand.\n")
    wiki.page("erased", "This line was erased on demand. ^[secret.md:1]")
    wiki.post("/erasures", {"source": "secret.md", "reason": "A demand."})
    edge = {"subject": "Cards", "predicate": "are", "object": "final", "support": {"chunks": ["doc://policy.md#L4"]}}
    wiki.post("/edges", edge)
    wiki.answer(claim("Cards are final.", graph_edges=["Cards-are-final"]))
    prose = {"answer": "Gift cards are final [1].", "refs": ["doc://policy.md#L4"], "model": "writer"}
    wiki.call("POST", "/answers", 201, json=prose, headers={"Idempotency-Key": "once"})
    run("retract", wiki.name, "--from", write_folder(folder, {"notices.csv": NOTICE}) / "notices.csv")
    wiki.call("PUT", "", 200, json={"policy": {"hold": ["provenance-violating"]}})
    held = wiki.page("accepted", "Gift cards are final for 77 days. ^[policy.md:4]", 202)
    run("review", "approve", wiki.name, held["id"], "--accept", "figure-unsupported", "--reason", "Checked by hand.")
    wiki.page("waiting", "Words. ^[gone.md]", 202)
    Wiki(wiki.client, wiki.store, "dropped").create().call("DELETE", "", 200, params={"confirm": "dropped"})
    sessions.accept(wiki.store, sessions.invite(wiki.store, Caller("recorder", "admin")))
    sessions.invite(wiki.store, Caller("recorder", "admin"))
    with wiki.store.database.write("recorder") as tx:
        people.record(tx, people.Person("1", "Recorder", []), "https://id.example")


def fill_log_and_events(wiki, receiver):
    wiki.post("/webhooks", {"url": receiver.url})
    logs.fill(wiki)
    wiki.post("/erasures", {"user": "u-41", "reason": "A demand."})
    wiki.source("next.md", "Shipping is instant.\n", supersedes="secret.md", effective_at="2999")
    receiver.replies.append((503, {}))
    deliver(wiki)
    logs.checkpoint(wiki)
    sent_forms.add(wiki.store, Caller("recorder", "admin"), bytes(32))


def fill_compiled(wiki, folder, writer):
    files = {"a.md": "## Hours\n\nThe shop opens at nine.\n", "b.md": "## Staff\n\nStaff park at the back.\n"}
    run("sync", wiki.name, write_folder(folder, files))
    # The replies for a page are kept until it is whole.
    invented = {"claims": [{"text": "The shop opens at 11.", "evidence": [1]}]}
    faults = {"write": invented, "mend": Reply()}
    writer.fault = lambda call: faults[call.task] if call.given.get("page") == "Hours" else None
    run("compile", wiki.name, status=1)


def fill_judged(wiki, judge):
    terms = "## Shipping\n\nShipping is free.\n"
    wiki.source("terms.md", terms)
    judge.status = 401
    wiki.page("late", "Shipping is free. ^[terms.md:3]\n")
    judge.status = 200
    run("judge", wiki.name)
    judge.reply = lambda claim, evidence: json.dumps({"score": 0 if claim == "Shipping is free." else 2})
    wiki.source("terms.md", terms + "Shipping is no longer free.\n")
    judge.status = 401
    wiki.source("terms.md", terms + "Shipping is free on Mondays.\n")
    wiki.page("waiting", "Shipping is free on Mondays. ^[terms.md:4]\n")
    with wiki.sql(as_owner=True) as (connection, wiki_id):
        # Only an upgrade writes the first, and only an agent's read the second.
        key = "wiki_id, source_id, version, span_start, span_end, whole, to_version"
        anchor = f"SELECT {key} FROM anchors WHERE wiki_id = %s ORDER BY to_version LIMIT 1"
        connection.execute(f"INSERT INTO lapsed_anchors {anchor}", [wiki_id])
        connection.execute("INSERT INTO seen_versions VALUES (%s, 'agent', 'terms.md', 1, true, now())", [wiki_id])


def record_release(folder):
    with Endpoint() as embedder, JudgeEndpoint() as judge, Writer() as writer, Receiver() as receiver:
        for server in (embedder, judge, writer, receiver):
            threading.Thread(target=server.serve_forever, daemon=True).start()
        embedder.dimensions = 8
        variables = {"PINCITE_EMBEDDER": "words", "PINCITE_EMBEDDER_URL": embedder.url, "NO_PROXY": "127.0.0.1"}
        variables |= {"PINCITE_JUDGE": "reader", "PINCITE_JUDGE_URL": judge.url, "LOGNAME": "recorder"}
        variables |= {"PINCITE_LLM": "rote", "PINCITE_LLM_URL": writer.url, "PINCITE_WEBHOOK_HOSTS": "127.0.0.1"}
        with scratch_settings(**variables) as settings, opened(settings, "shop") as shop:
            shop.store.database.url = url = Embedded(settings).url(OWNER)
            fill_shop(shop, settings.home / "folder")
            fill_reviews_and_access(shop, settings.home / "folder")
            logged, compiled, judged = (Wiki(shop.client, shop.store, name).create() for name in OTHER_WIKIS)
            fill_log_and_events(logged, receiver)
            fill_compiled(compiled, settings.home / "documents", writer)
            # Late, so that some entries are dead, fresh and still queued.
            shop.source("policy.md", "A new first line.\n" + POLICY.replace("30", "45"))
            fill_judged(judged, judge)
            dump = folder / f"{REVISION}.dump"
            run("db", "backup", dump, "--overwrite")
            rows = [json.dumps([view, row], ensure_ascii=False) for view, own in audit_rows(url).items() for row in own]
            dump.with_suffix(".audit.jsonl.gz").write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))
    print(f"Recorded {dump}.", file=sys.stderr)


if __name__ == "__main__":
    record_release(Path(sys.argv[1]) if sys.argv[1:] else RELEASES)
