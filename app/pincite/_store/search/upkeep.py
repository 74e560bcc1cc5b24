"""The work that follows a write: merging the keyword index, and making vectors."""

import logging
import threading
from collections.abc import Callable

from pincite._core.model.errors import SetupError
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.progress import Progress
from pincite._store.search import keywords, vectors
from pincite._store.store import Store

_IDLE_SECONDS, _TROUBLED_SECONDS = 0.5, 2
_log = logging.getLogger(__name__)


def merge_once(store: Store, wiki_name: str) -> bool:
    with store.database.write("upkeep") as tx:
        return keywords.merge(tx, wikis.find(tx, wiki_name).id)


def merge(store: Store, wiki_name: str) -> None:
    while merge_once(store, wiki_name):
        pass


@operation("editor")
def catch_up(store: Store, caller: Caller, wiki: str, progress: Progress, embed: bool = True) -> int:
    """Do now what a worker would do after a write. Return how many entries were taken from the queue for vectors."""
    merge(store, wiki)
    return _embed_all(store, caller, wiki, progress) if embed else 0


@operation("admin")
def embed(store: Store, caller: Caller, wiki: str, progress: Progress, requeue: bool = False) -> int:
    """Catch up, and raise `NoEmbedder` if the model cannot serve this wiki, even though nothing waits.

    `requeue` changes the wiki over to the configured model, and tries again whatever failed.
    """
    merge(store, wiki)
    if requeue:
        vectors.requeue(store, caller, wiki)
    vectors.refuse_mixing(wikis.load(store, wiki), store.embedder.get())
    return _embed_all(store, caller, wiki, progress)


def _embed_all(store: Store, caller: Caller, wiki: str, progress: Progress) -> int:
    pending = wikis.describe(store, caller, wiki).pending_embeddings
    if not pending:
        vectors.build_index(store, wiki)
        return 0
    return sum(progress((1 for size in vectors.drain(store, wiki) for _ in range(size)), "Vectors", pending))


def _embed_once(store: Store, wiki_name: str) -> bool:
    done = vectors.embed_batch(store, wiki_name)
    vectors.build_index(store, wiki_name)
    return done > 0


def start(store: Store, stop: threading.Event) -> list[threading.Thread]:
    """Start a server's or a worker's loops. They are two, so that a slow model does not hold up the keyword index."""
    jobs = [("keywords.untidy_wikis", merge_once)]
    if store.embedder.settings:
        jobs.append(("vectors.waiting_wikis", _embed_once))
    threads = [threading.Thread(target=_work, args=(store, stop, *job), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    return threads


def _work(store: Store, stop: threading.Event, waiting: str, step: Callable[[Store, str], bool]) -> None:
    """Run `step` on each wiki that the query `waiting` names, in turn, until told to stop."""
    reported: set[str] = set()
    while not stop.is_set():
        busy, errors = _one_round(store, stop, waiting, step)
        for error in errors:
            if str(error) not in reported:  # once for as long as the trouble lasts
                reported.add(str(error))
                traceback = None if isinstance(error, SetupError) else error
                _log.warning("Upkeep is held up, because %s", error, exc_info=traceback)
        if not errors:
            reported.clear()
        if not busy:
            stop.wait(_TROUBLED_SECONDS if errors else _IDLE_SECONDS)


def _one_round(
    store: Store, stop: threading.Event, waiting: str, step: Callable[[Store, str], bool]
) -> tuple[bool, list[Exception]]:
    """Give each waiting wiki one step. Return whether any had work, and whatever went wrong."""
    try:
        with store.database.read() as tx:
            names = tx.fetch_column(str, waiting, least=keywords.SEGMENT_ENTRIES)
    except Exception as error:  # the loop must outlive whatever the database does
        return False, [error]
    busy, errors = False, []
    for name in names:
        if stop.is_set():
            break
        try:
            if step(store, name):
                busy = True
        except Exception as error:  # one wiki's trouble must not end the loop for all
            errors.append(error)
    return busy, errors
