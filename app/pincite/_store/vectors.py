"""Drains the queue of entries that wait for a vector. No lock is held while the model runs."""

import logging
import threading
from collections.abc import Iterator

from pgvector import Vector as PgVector

from pincite._core.errors import SetupError
from pincite._store import index, wikis
from pincite._store.embedder import Embedder, NoEmbedder, Vector
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_BATCH = 32
_LEASE_SECONDS = 60  # after which another worker takes over from one that died
_IDLE_SECONDS = 0.5
_log = logging.getLogger(__name__)


def as_text(vector: Vector) -> str:
    return str(PgVector(vector).to_text())


def embedder_for(store: Store, wiki: Wiki) -> Embedder:
    """Vectors of two models cannot be compared, so a wiki keeps to the model that made its first."""
    embedder = store.embedder.get()
    if wiki.embedder_sha256 not in (None, embedder.sha256):
        raise NoEmbedder(f"the vectors of {wiki.name} were made by {wiki.embedder}, not by {embedder.name}")
    return embedder


def embed_batch(store: Store, wiki_name: str) -> int:
    """How many entries were taken from the queue."""
    wiki = wikis.load(store, wiki_name)
    embedder = embedder_for(store, wiki)
    with store.database.write("embedder") as tx:
        if wiki.embedder_sha256 is None:
            tx.run("vectors.adopt_model", wiki=wiki.id, name=embedder.name, sha256=embedder.sha256)
            embedder_for(store, wikis.find(tx, wiki_name))
        leased = tx.all("vectors.lease", wiki=wiki.id, limit=_BATCH, seconds=_LEASE_SECONDS)
    texts = {row.digest: index.searchable(row.title, row.text) for row in leased if row.needed}
    vectors = [as_text(embedder.embed(text)) for text in texts.values()]
    if leased:
        with store.database.write("embedder") as tx:
            tx.run("vectors.add", wiki=wiki.id, digests=list(texts), vectors=vectors)
            tx.run("vectors.finish", wiki=wiki.id, entries=[row.entry_id for row in leased])
    return len(leased)


def drain(store: Store, wiki_name: str) -> Iterator[int]:
    """Yields the size of each batch."""
    while count := embed_batch(store, wiki_name):
        yield count


def work(store: Store, stop: threading.Event) -> None:
    """The server's background loop. Wikis take turns, a batch each."""
    reported: set[str] = set()

    def report(error: Exception) -> None:
        if str(error) not in reported:
            reported.add(str(error))
            _log.warning("Vectors are not being made: %s", error, exc_info=not isinstance(error, SetupError))

    while not stop.is_set():
        done = 0
        try:
            store.embedder.get()
            with store.database.read() as tx:
                waiting = tx.all("vectors.waiting_wikis")
        except SetupError as error:
            report(error)
            waiting = []
        for wiki in waiting:
            try:
                done += embed_batch(store, wiki.name)
            except Exception as error:  # one wiki's trouble must not end the loop for all
                report(error)
        if not done:
            stop.wait(_IDLE_SECONDS)
