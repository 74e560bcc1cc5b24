"""A server as its operator sees it: logs, metrics, readiness and shutting down."""

import json
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from pincite._app import logs
from pincite._app.server import create_app
from pincite._store.database.transactions import Transaction
from tests.support.callers import new_token
from tests.support.deployments import Program, serve, until
from tests.support.stores import _own_wiki  # noqa: F401
from tests.support.wikis import POLICY, Wiki

PAGE = "Refunds take 30 days. ^[policy.md:3]\n"


@pytest.fixture(scope="module")
def stranger(store):
    with TestClient(create_app(store), raise_server_exceptions=False) as client:
        yield client


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for own in families for sample in own.samples}


@pytest.mark.parametrize("given", ["", "a b", "<b>", "x" * 129, "pin_" + "x" * 43, "é".encode()])
def test_a_request_id_that_is_not_harmless_is_replaced(stranger, given):
    assert stranger.get("/healthz", headers={"X-Request-ID": given}).headers["X-Request-ID"].isalnum()
    assert len(stranger.get("/healthz", headers={"X-Request-ID": given}).headers["X-Request-ID"]) == 16


def test_every_reply_has_its_request_id_even_a_fault(stranger, monkeypatch):
    headers = {"X-Request-ID": "Root=1-5759e988"}
    replies = [stranger.get(path, headers=headers) for path in ("/sign-in", "/v1/wikis", "/mcp", "/absent")]
    monkeypatch.setattr(Transaction, "__init__", None)
    replies.append(stranger.get("/healthz", headers=headers))
    assert [reply.status_code for reply in replies] == [200, 401, 401, 404, 500]
    assert {reply.headers["X-Request-ID"] for reply in replies} == {"Root=1-5759e988"}


def test_metrics_count_by_route_and_no_client_can_add_a_label(stranger):
    def ask(n):
        for path in (f"/v1/wikis/w{n}/pages/p{n}", f"/absent{n}", f"/w/w{n}", f"/static/{n}"):
            for method in ("GET", f"METHOD{n}"):
                stranger.cookies.clear()  # with one, it would be taken for a browser
                stranger.request(method, path, follow_redirects=False)

    ask(0)
    samples(stranger)
    before = samples(stranger)
    ask(1)
    after = samples(stranger)
    key = ("pincite_requests_total", "GET", "/v1/wikis/{wiki}/pages/{slug}", "401")
    assert after.keys() == before.keys() and after[key] == before[key] + 1
    assert after[("pincite_database_up",)] == 1


def test_a_server_is_not_ready_once_the_schema_has_moved_on(own_wiki):
    with TestClient(create_app(own_wiki.store)) as client:
        assert client.get("/readyz").json() == {"status": "ready", "replica": None}
        with own_wiki.sql(as_owner=True) as (owner, _):
            owner.execute("UPDATE alembic_version SET version_num = '9999'")
        assert client.get("/readyz").status_code == 503


@pytest.mark.parametrize("formatter", [logs._Json(), logs._Text()])
def test_no_text_forges_an_entry_or_leaks_a_secret(formatter):
    text = f"x\n12:00:00Z info forged\r\x1b[2J\u2028\ud800 postgresql://me:sesame@db pin_{'k' * 43}"
    line = formatter.format(logging.makeLogRecord({"name": "n", "msg": text, "fields": {"path": text}}))
    assert line.replace("\n    ", "").isprintable() and "forged" in line
    assert "sesame" not in line and "kkk" not in line


def test_sigterm_lets_a_write_finish_and_the_log_tells_of_it_without_secrets(own_wiki):
    url = own_wiki.store.database.url
    number, token = new_token(own_wiki.store, "editor")
    own_wiki.source("policy.md", POLICY)
    with serve(DATABASE_URL=url) as server, server.client(token) as client, ThreadPoolExecutor(1) as pool:
        link = server.said("Sign in").split()[-1]
        assert client.get(link).status_code == 303
        Wiki(client, None, own_wiki.name).search("confidential")
        client.get(f"/v1/wikis/{token}%0Aforged")
        with psycopg.connect(url) as owner:
            owner.execute("LOCK pincite.documents")
            write = pool.submit(client.put, f"{own_wiki.url}/pages/p", content=PAGE, headers={"X-Request-ID": "last"})
            waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'pincite.documents'::regclass"
            until(lambda: owner.execute(waiting).rowcount)
            server.process.terminate()
            server.said("Waiting for connections")
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.1", client.base_url.port))
        assert write.result().status_code == 201
        assert server.exit_status() == 0
        greeting, _, *lines = server.lines()
    assert greeting.startswith("pincite serves") and own_wiki.statuses("p") == ["verified"]
    [entry] = [entry for entry in map(json.loads, lines) if entry.get("request_id") == "last"]
    expected = {"method": "PUT", "path": f"{own_wiki.url}/pages/p", "status": 201, "author": f"token:{number}"}
    assert expected.items() <= entry.items()
    for secret in (token, link.partition("code=")[2], "confidential", "Refunds"):
        assert secret not in "".join(lines)


def test_a_worker_that_is_stopped_gives_back_its_lease(own_wiki, endpoint):
    asked, let_go = threading.Event(), threading.Event()

    class Stuck(set):
        def add(self, key):
            asked.set()
            let_go.wait(60)

    def queue():
        with own_wiki.sql() as (connection, _):
            return set(connection.execute("SELECT leased_until IS NOT NULL, attempts FROM embedding_queue"))

    endpoint.keys = Stuck()
    own_wiki.source("policy.md", POLICY)
    with Program(
        "worker", DATABASE_URL=own_wiki.store.database.url, EMBEDDER="words", EMBEDDER_URL=endpoint.url
    ) as worker:
        assert asked.wait(60) and queue() == {(True, 1)}
        worker.said("The worker runs")
        worker.process.terminate()
        assert worker.exit_status() == 0
    let_go.set()
    assert queue() == {(False, 0)}
