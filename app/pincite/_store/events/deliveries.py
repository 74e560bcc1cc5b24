"""Delivers each event to each webhook, at least once.

A webhook is leased for one attempt at a time, and has a thread of its own while anything is due. No connection or lock
is held while its receiver is waited for. If a worker is killed, its lease runs out and the event is sent again.
"""

import logging
import random
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from http import HTTPStatus

from pincite._core.model import limits
from pincite._core.model.errors import PinciteError
from pincite._store import wikis
from pincite._store.background import Job
from pincite._store.callers import Caller, operation
from pincite._store.events import feed, receivers
from pincite._store.events.receivers import Outcome
from pincite._store.store import Store

_AUTHOR = "webhooks"
_LEASE_SECONDS = limits.WEBHOOK_SECONDS + 10
_FIRST_WAIT_SECONDS = 2
_log = logging.getLogger(__name__)


@dataclass
class _Lease:
    url: str = field(repr=False)
    secret: str = field(repr=False)
    leased_until: datetime
    event_id: int
    position: int
    failures: int
    due_at: datetime


@operation("admin")
def deliver(store: Store, caller: Caller, wiki: str) -> list[Outcome]:
    """Send what is due, without a worker. Each webhook is left at its first failure."""
    stored = feed.publish(store, wiki)

    def until_failure(webhook_id: int) -> list[Outcome]:
        outcomes = []
        for outcome in _attempts(store, stored, webhook_id):
            outcomes.append(outcome)
            if outcome.error:
                break
        return outcomes

    with ThreadPoolExecutor(limits.WEBHOOKS) as pool:
        return [outcome for outcomes in pool.map(until_failure, _ready(store, stored)) for outcome in outcomes]


def jobs(stop: threading.Event) -> list[Job]:
    def start_threads(store: Store, wiki: str) -> bool:
        stored = wikis.load(store, wiki)
        for webhook_id in _ready(store, stored):
            threading.Thread(target=_work, args=(store, stored, webhook_id, stop), daemon=True).start()
        return False  # the threads go on by themselves, so the next round can wait

    return [feed.JOB, Job("deliveries.waiting_wikis", start_threads)]


def _ready(store: Store, wiki: wikis.Wiki) -> list[int]:
    with store.database.read() as tx:
        return tx.fetch_column(int, "deliveries.ready", wiki=wiki.id)


def _work(store: Store, wiki: wikis.Wiki, webhook_id: int, stop: threading.Event) -> None:
    try:
        for _ in _attempts(store, wiki, webhook_id):
            if stop.is_set():
                return
    except PinciteError as error:
        _log.warning("Webhook %s of %s waits for its lease to run out. %s", webhook_id, wiki.name, error)


def _attempts(store: Store, wiki: wikis.Wiki, webhook_id: int) -> Iterator[Outcome]:
    """Make an attempt and record it, for as long as the webhook is free and has an event that is due."""
    while True:
        with store.database.write(_AUTHOR) as tx:
            tx.run("feed.lock", wiki=wiki.id)
            lease = tx.fetch_first(_Lease, "deliveries.lease", wiki=wiki.id, webhook=webhook_id, seconds=_LEASE_SECONDS)
            if lease is None:
                return
            event = feed.event_at(tx, wiki, lease.position)
        outcome = receivers.send(
            lease.url, store.webhook_hosts, lease.secret, event.id, event.model_dump_json().encode()
        )
        _record(store, wiki.id, webhook_id, lease, outcome)
        yield outcome


def _record(store: Store, wiki_id: int, webhook_id: int, lease: _Lease, outcome: Outcome) -> None:
    key = {"wiki": wiki_id, "webhook": webhook_id, "event": lease.event_id}
    wait = _wait_before_retry(lease.failures + 1, outcome)
    logged = {**vars(outcome), "wait": wait, "leased_until": lease.leased_until, "kept": limits.WEBHOOK_LOGGED_ATTEMPTS}
    with store.database.write(_AUTHOR) as tx:
        tx.run("feed.lock", wiki=wiki_id)
        tx.run("deliveries.log", **key, **logged)
        if outcome.status == HTTPStatus.GONE:
            tx.run("deliveries.disable", **key)
        elif outcome.error:
            tx.run("deliveries.put_off", **key, due_at=lease.due_at, wait=wait)
        else:
            tx.run("deliveries.settle", **key, due_at=lease.due_at)


def _wait_before_retry(attempts: int, outcome: Outcome) -> float | None:
    """Return the seconds until the event's next attempt, or None if there is to be none."""
    if outcome.error is None or outcome.status == HTTPStatus.GONE or attempts >= limits.WEBHOOK_ATTEMPTS:
        return None
    backoff = min(_FIRST_WAIT_SECONDS * 2.0 ** (attempts - 1), limits.WEBHOOK_WAIT_SECONDS)
    return max(backoff * random.uniform(0.8, 1), outcome.pause)
