"""The loop in which a server or a worker does what waits in the database."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pincite._core.model.errors import SetupError
from pincite._store.store import Store

_IDLE_SECONDS, _TROUBLED_SECONDS = 0.5, 2
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    waiting: str
    """The statement that names the wikis with such work."""
    step: Callable[[Store, str], bool]
    """Does some of it for one wiki, and returns whether there was any."""
    parameters: Mapping[str, object] = field(default_factory=dict)


def start(store: Store, stop: threading.Event, job: Job) -> threading.Thread:
    """Give a job a thread of its own, so that a slow model holds up no other."""
    thread = threading.Thread(target=_work, args=(store, stop, job), daemon=True)
    thread.start()
    return thread


def _work(store: Store, stop: threading.Event, job: Job) -> None:
    """Run the job on each wiki that waits for it, in turn, until told to stop."""
    reported: set[str] = set()
    while not stop.is_set():
        busy, errors = _one_round(store, stop, job)
        for error in errors:
            if str(error) not in reported:  # once for as long as the trouble lasts
                reported.add(str(error))
                traceback = None if isinstance(error, SetupError) else error
                _log.warning("Upkeep is held up, because %s", error, exc_info=traceback)
        if not errors:
            reported.clear()
        if not busy:
            stop.wait(_TROUBLED_SECONDS if errors else _IDLE_SECONDS)


def _one_round(store: Store, stop: threading.Event, job: Job) -> tuple[bool, list[Exception]]:
    """Give each waiting wiki one step. Return whether any had work, and whatever went wrong."""
    try:
        with store.database.read() as tx:
            names = tx.fetch_column(str, job.waiting, **job.parameters)
    except Exception as error:  # the loop must outlive whatever the database does
        return False, [error]
    busy, errors = False, []
    for name in names:
        if stop.is_set():
            break
        try:
            if job.step(store, name):
                busy = True
        except Exception as error:  # one wiki's trouble must not end the loop for all
            errors.append(error)
    return busy, errors
