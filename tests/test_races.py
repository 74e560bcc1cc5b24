"""Named interleavings. One side is paused at a statement, and the other is seen waiting on a lock."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from pincite._store.server.database import Transaction
from wikis import POLICY, rules_of

PAGE = "Refunds take 30 days. ^[policy.md:3]"


@pytest.fixture
def interleave(wiki, monkeypatch):
    """Runs `first` up to and including a statement, starts `second`, and lets `first` go on once `second` waits."""
    wiki.source("policy.md", POLICY)
    run = Transaction.run

    @contextmanager
    def paused_after(statement):
        reached, release = threading.Event(), threading.Event()

        def stepping(self, query, /, **parameters):
            result = run(self, query, **parameters)
            if query == statement and not reached.is_set():
                reached.set()
                release.wait(30)
            return result

        monkeypatch.setattr(Transaction, "run", stepping)
        try:
            yield reached
        finally:
            release.set()

    def someone_waits():
        with wiki.sql(as_owner=True) as (connection, _):
            query = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
            return connection.execute(query).rowcount

    def both(first, statement, second):
        with ThreadPoolExecutor() as pool:
            with paused_after(statement) as reached:
                one = pool.submit(first)
                assert reached.wait(30)
                two = pool.submit(second)
                while not someone_waits():
                    assert not two.done(), "the second did not wait for the first"
                    time.sleep(0.01)
            return one.result(), two.result()

    return both


def test_a_retraction_waits_for_a_write_and_then_lists_it(wiki, interleave):
    _, retraction = interleave(lambda: wiki.page("p", PAGE), "evidence.versions", lambda: wiki.retract("policy.md"))
    assert retraction["pages"] == ["p"]


def test_a_write_waits_for_a_retraction_and_is_then_refused(wiki, interleave):
    _, rules = interleave(lambda: wiki.retract("policy.md"), "retractions.add", lambda: wiki.refused(PAGE))
    assert rules == ["source-retracted"]


def test_a_retraction_waits_for_an_upload_of_the_same_bytes(wiki, interleave):
    _, retraction = interleave(
        lambda: wiki.source("copy.md", POLICY), "sources.add_versions", lambda: wiki.retract("policy.md")
    )
    assert retraction["sources"] == ["copy.md", "policy.md"]


def test_an_update_waits_for_a_write_and_then_reanchors_it(wiki, interleave):
    _, update = interleave(
        lambda: wiki.page("p", PAGE), "evidence.versions", lambda: wiki.source("policy.md", "New.\n" + POLICY)
    )
    assert (update["reanchored"], wiki.statuses("p")) == (1, ["verified"])


def test_a_write_waits_for_an_update_and_then_reads_the_new_version(wiki, interleave):
    _, page = interleave(
        lambda: wiki.source("policy.md", "New.\n" + POLICY), "sources.add_versions", lambda: wiki.page("p", PAGE)
    )
    assert rules_of(page["findings"]) == ["span-blank"]


@pytest.mark.parametrize("exists", [True, False])
def test_of_two_editors_the_second_is_told(wiki, interleave, exists):
    if exists:
        wiki.page("p", PAGE)
    tag = '"1"' if exists else None
    first, _ = interleave(
        lambda: wiki.page("p", PAGE + "\n\n## First", if_match=tag),
        "gate.add_revision",
        lambda: wiki.page("p", PAGE + "\n\n## Second", 412 if exists else 428, if_match=tag),
    )
    assert wiki.get("/pages/p")["markdown"] == first["markdown"]
