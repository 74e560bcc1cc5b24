"""Kills a server or its PostgreSQL under 16 writers, and holds what is stored against what was acknowledged."""

import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import httpx2
import psutil
import psycopg

from pincite._store.database.embedded import Embedded
from pincite._store.reports.verification import verify
from pincite._store.store import Store
from tests.support.callers import ADMIN, new_token
from tests.support.deployments import family, send, serve, until
from tests.support.wikis import claim

WRITERS, CLAIMS, BATCH = 16, 5, 3
_WIKI = "/v1/wikis/crashes"
_WRITES = ("sources", "page", "edit", "answer", "update", "retraction")

# A row for each write that left a trace: its kind, its subject, and whether all of it is there.
_STORED = f"""
WITH documents AS (
    SELECT document_kind, document_id, revision, min(text) AS text, count(*) AS claims
    FROM audit.claims GROUP BY 1, 2, 3
), cited AS (
    SELECT document_kind, document_id, revision, count(quote) AS citations FROM audit.citations GROUP BY 1, 2, 3
)
SELECT CASE WHEN document_kind = 'answer' THEN 'answer' WHEN revision = 1 THEN 'page' ELSE 'edit' END,
       split_part(text, ' ', 2), (claims, citations) = ({CLAIMS}, {CLAIMS}) AND revision <= 2
FROM documents LEFT JOIN cited USING (document_kind, document_id, revision)
UNION ALL
SELECT CASE version WHEN 1 THEN 'sources' ELSE 'update' END, split_part(source_id, '/', 1),
       count(*) = CASE version WHEN 1 THEN {BATCH} ELSE 1 END
FROM audit.sources GROUP BY 2, version
UNION ALL
SELECT 'retraction', split_part(source_id, '/', 1), true FROM audit.retractions
"""


def _requests(subject):
    """The writes about one subject. Each needs those before it."""
    lines = [f"Parcel {subject} weighs {20 + n} kilograms." for n in range(CLAIMS)]
    text = "\n".join(lines)
    page = "\n\n".join(f"{line} ^[{subject}/0:{n}]" for n, line in enumerate(lines, 1))
    claims = [claim(line, f"doc://{subject}/0#L{n}") for n, line in enumerate(lines, 1)]
    sources = [{"id": f"{subject}/{n}", "text": f"{text}\nCopy {n}."} for n in range(BATCH)]
    yield "POST", "/sources", {"json": {"sources": sources}}
    yield "PUT", f"/pages/{subject}", {"content": page}
    yield "PUT", f"/pages/{subject}", {"content": f"# Weights\n\n{page}", "headers": {"If-Match": '"1"'}}
    yield "POST", "/answers", {"json": {"answer": " ".join(lines), "claims": claims}}
    yield "PUT", f"/sources/{subject}/0", {"content": f"Weighed again.\n{text}"}
    yield "POST", "/retractions", {"json": {"source": f"{subject}/1", "reason": "a copy"}}


@dataclass
class Tally:
    acknowledged: set = field(default_factory=set)
    in_doubt: set = field(default_factory=set)
    kept_unacknowledged: int = 0
    refusal_seconds: list = field(default_factory=list)
    """How long each 503 took."""
    recovery_seconds: list = field(default_factory=list)
    """From each kill to the next acknowledged write."""


class _Writers:
    def __init__(self, tally):
        self.client, self.stop, self._tally, self._numbers = None, threading.Event(), tally, count()
        self.latest_sent = 0.0
        """When the latest write to be acknowledged was sent."""

    def write(self):
        while not self.stop.is_set():
            subject = "s" + "".join(chr(ord("a") + int(digit)) for digit in str(next(self._numbers)))
            for kind, (method, path, request) in zip(_WRITES, _requests(subject), strict=True):
                if not self._send((kind, subject), method, path, request):
                    time.sleep(0.1)
                    break

    def _send(self, write, method, path, request):
        sent = time.monotonic()
        try:
            reply = self.client.request(method, _WIKI + path, **request)
        except httpx2.TransportError as error:
            assert not isinstance(error, httpx2.TimeoutException), write
            reply = None
        if reply is not None and reply.status_code != 503:
            assert reply.status_code in (200, 201), (write, reply.text)
            self._tally.acknowledged.add(write)
            self.latest_sent = max(sent, self.latest_sent)
            return True
        self._tally.in_doubt.add(write)
        self._tally.refusal_seconds += [time.monotonic() - sent] * (reply is not None)
        return False


def crash(settings, victim, rounds, embedder_url, seed=0):
    """`victim` is `server`, which is then started as a supervisor would, or `postgres`, which nobody here starts."""
    tally, dice, postgres = Tally(), random.Random(seed), Embedded(settings)
    writers = _Writers(tally)
    with Store(replace(settings, embedder=None)) as store, ExitStack() as stack:
        _, token = new_token(store, "admin")

        def start_server():
            program = stack.enter_context(serve(HOME=settings.home, EMBEDDER="words", EMBEDDER_URL=embedder_url))
            writers.client = stack.enter_context(program.client(token))
            return program

        def acknowledged_since(moment):
            for writer in running:
                assert not writer.done(), writer.result()
            return writers.latest_sent > moment

        server = start_server()
        writers.client.put(_WIKI, json={}).raise_for_status()
        with ThreadPoolExecutor(WRITERS) as pool:
            running = [pool.submit(writers.write) for _ in range(WRITERS)]
            try:
                for number in range(rounds):
                    enough = len(tally.acknowledged) + dice.randrange(WRITERS, WRITERS * len(_WRITES))
                    until(lambda enough=enough: acknowledged_since(0) and len(tally.acknowledged) >= enough)
                    if victim == "server":
                        server.process.kill()
                    else:
                        # In turns: every process at once, and the postmaster alone.
                        processes = [psutil.Process(postgres.pid())] if number % 2 else family(postgres)
                        send(processes, signal.SIGKILL)
                        until(lambda processes=processes: postgres.pid() != processes[0].pid)
                    killed = time.monotonic()
                    if victim == "server":
                        server = start_server()
                    else:
                        until(postgres.pid)
                    until(partial(acknowledged_since, time.monotonic()))
                    tally.recovery_seconds.append(time.monotonic() - killed)
            finally:
                writers.stop.set()
        for writer in running:
            writer.result()
        _check(store, tally)
        return tally, writers.client.get(_WIKI).json()


def _check(store, tally):
    with psycopg.connect(store.database.auditor_url) as auditor:
        rows = auditor.execute(_STORED).fetchall()
    stored = Counter((kind, subject) for kind, subject, _ in rows)
    assert [row for row in rows if not row[2]] == [], "partial"
    assert tally.acknowledged - set(stored) == set(), "lost"
    assert set(stored) - tally.acknowledged - tally.in_doubt == set(), "never sent"
    assert max(stored.values()) == 1, "written twice"
    with store.database.read() as tx:
        [(documents,)] = tx._connection.exec_driver_sql("SELECT count(*) FROM revisions")
    assert documents == sum(kind in ("page", "edit", "answer") for kind, _ in stored), "a revision without claims"
    assert verify(store, ADMIN).problems == []
    tally.kept_unacknowledged = len(set(stored) - tally.acknowledged)
