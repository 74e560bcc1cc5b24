"""SIGKILL and a frozen database. `kills.py` kills each fifty times."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest

from pincite._core.model.errors import SetupError
from pincite._store.database.embedded import OWNER, Embedded
from pincite._store.reports import audit
from pincite._store.store import Store
from tests.conftest import temporary_home
from tests.faults.crashes import crash
from tests.support.callers import ADMIN, new_token
from tests.support.deployments import family, frozen, send, serve, start, until
from tests.support.wikis import POLICY, Wiki


@pytest.mark.parametrize("victim", ["server", "postgres"])
def test_a_kill_under_16_writers_loses_nothing_and_service_resumes(home, endpoint, victim):
    tally, wiki = crash(home, victim, 2, endpoint.url)
    assert tally.in_doubt and wiki["failed_embeddings"] == 0
    assert bool(tally.refusal_seconds) == (victim == "postgres")


@pytest.fixture(scope="module")
def served():
    with temporary_home() as settings, Store(replace(settings, embedder=None)) as store:
        _, token = new_token(store, "admin")
        with serve(HOME=settings.home) as server, server.client(token) as client:
            wiki = Wiki(client, store, "desk").create()
            wiki.source("policy.md", POLICY)
            yield wiki, Embedded(settings), server


def test_a_frozen_database_gets_a_503_and_a_slow_one_is_waited_for(served):
    wiki, postgres, _ = served
    with psycopg.connect(postgres.url(OWNER)) as owner, ThreadPoolExecutor(60) as pool:
        owner.execute("LOCK pincite.documents")
        in_flight = pool.submit(wiki.page, "p", "Refunds take 30 days. ^[policy.md:3]", 503)
        time.sleep(1.5)  # long enough to be taken for silent
        assert not in_flight.done()
        with frozen(postgres):
            # More than the server has threads. None would end, were the database waited for.
            list(pool.map(lambda _: wiki.get("", 503), range(59)))
            in_flight.result()
            assert wiki.client.get("/readyz").status_code == 503
            assert "pincite_database_up 0.0" in wiki.client.get("/metrics").text
    until(lambda: wiki.client.get("/readyz").is_success)
    wiki.get("/pages/p", 404)


def test_a_server_leaves_alone_a_database_that_was_stopped_on_purpose(served):
    wiki, postgres, server = served
    assert postgres.stop()
    time.sleep(1)  # four of the server's looks
    assert postgres.pid() is None
    assert wiki.client.get(wiki.url).headers["Retry-After"]
    with pytest.raises(SetupError):
        audit.run_sql(wiki.store, ADMIN, "SELECT 1")
    start(postgres)
    assert wiki.search("refunds")
    send(family(postgres), signal.SIGKILL)
    server.said("runs again")
    assert wiki.search("refunds")
