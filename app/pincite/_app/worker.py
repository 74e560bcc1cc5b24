"""What a server or a worker does beside answering requests."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pincite._core.model.errors import SetupError
from pincite._store import background
from pincite._store.callers import Caller
from pincite._store.compiling import runs
from pincite._store.database import revival
from pincite._store.database.embedded import Embedded
from pincite._store.events import deliveries
from pincite._store.judging import score_queue
from pincite._store.log import entering
from pincite._store.retraction import expiry
from pincite._store.search import upkeep, vectors
from pincite._store.settings import Settings
from pincite._store.store import Store

_FINISH_SECONDS = 3
_log = logging.getLogger(__name__)


def _jobs(store: Store, stop: threading.Event, agent: Caller | None) -> list[background.Job]:
    with_models = [*upkeep.jobs(store), *score_queue.jobs(store), *runs.jobs(store, agent)]
    return [*with_models, expiry.JOB, entering.JOB, *deliveries.jobs(stop)]


@contextmanager
def running(store: Store, settings: Settings, with_upkeep: bool = True, agent: Caller | None = None) -> Iterator[None]:
    """At the end, a batch has a moment to finish. One that does not is given back, for another worker to take."""
    stop = threading.Event()
    jobs = _jobs(store, stop, agent) if with_upkeep else []
    threads = [background.start(store, stop, job) for job in jobs]
    if not settings.database_url:
        threads.append(threading.Thread(target=revival.watch, args=(Embedded(settings), stop), daemon=True))
        threads[-1].start()
    try:
        yield
    finally:
        stop.set()
        deadline = time.monotonic() + _FINISH_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
        try:
            vectors.give_back(store)
        except SetupError as error:
            _log.warning("A batch could not be given back, and waits for its lease to run out. %s", error)
