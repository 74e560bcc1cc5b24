"""A run while a process has it: its lease, its progress, its threads, and the reason to stop."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from pincite._core.model.errors import PinciteError
from pincite._core.model.evidence import Version
from pincite._schemas.compiling import Compiled, CompileInput
from pincite._store import wikis
from pincite._store.callers import Caller
from pincite._store.database.transactions import Transaction
from pincite._store.progress import Progress
from pincite._store.sources import versions
from pincite._store.status.versions import version_of
from pincite._store.store import Store
from pincite._store.wikis import Wiki

LEASE_SECONDS = 15
_RENEW_SECONDS = 1
_VERSIONS_KEPT = 32
_ERASED = "A source was erased meanwhile."
_TAKEN_OVER = "Another process took the run over."
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


class Stopped(Exception):
    """No more calls are made. What is finished is kept, as long as the run may still write."""


@dataclass
class Lease:
    wiki_id: int
    run_id: int
    takes: int
    options: dict[str, object]
    tokens: int
    """Spent by a process that had it before."""
    author: str

    @property
    def key(self) -> dict[str, int]:
        return {"wiki": self.wiki_id, "run": self.run_id, "takes": self.takes}


@dataclass
class _Standing:
    stopped: str | None
    is_void: bool


def version_reader(store: Store, wiki: Wiki) -> Callable[[str, int], Version]:
    """Return a function that reads a version by its source's id and its number, and keeps the last few."""

    @lru_cache(_VERSIONS_KEPT)
    def read(source_id: str, number: int) -> Version:
        with store.database.read() as tx:
            return version_of(versions.read(tx, wiki.id, source_id, number))

    return read


class Running:
    def __init__(self, store: Store, wiki: Wiki, lease: Lease, progress: Progress) -> None:
        self.store, self.wiki, self._lease, self._progress = store, wiki, lease, progress
        self.caller = Caller(lease.author, "editor", wiki.name)
        self.options = CompileInput.model_validate(lease.options)
        self.report = Compiled(tokens=lease.tokens)
        self.version = version_reader(store, wiki)
        self._step, self._done, self._total = "", 0, 0

    def stop(self, why: str) -> Stopped:
        """Have every thread stop before its next call. Return the exception with which this one can."""
        self.report.stopped = self.report.stopped or why
        return Stopped()

    def raise_if_stopped(self) -> None:
        if self.report.stopped:
            raise Stopped

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Open a transaction that no erasure can overlap, if the run is still this process's and is not void."""
        with self.store.database.write(self.caller.author) as tx:
            wikis.enter(tx, self.wiki.name)
            if not self._heed(tx.fetch_first(_Standing, "runs.standing", **self._lease.key)):
                raise Stopped
            yield tx

    def _heed(self, standing: _Standing | None) -> bool:
        """Return whether it may still write."""
        if standing is None:
            self.stop(_TAKEN_OVER)
        elif standing.is_void:
            self.stop(_ERASED)
        elif standing.stopped:
            self.stop(standing.stopped)
        return standing is not None and not standing.is_void

    @contextmanager
    def leased(self) -> Iterator[None]:
        """Renew the lease meanwhile, and record how the run ends."""
        ended = threading.Event()
        threading.Thread(target=self._renew, args=(ended,), daemon=True).start()
        try:
            yield
        except Stopped:
            pass
        except BaseException as error:
            # An error's own message may name the database's host.
            self.stop(f"It was cut short by {type(error).__name__}. The log of its process has the cause.")
            raise
        finally:
            ended.set()
            with self.store.database.write(self.caller.author) as tx:
                report = {"stopped": self.report.stopped, "tokens": self.report.tokens}
                tx.run("runs.end", **self._lease.key, **report, report=self.report.model_dump_json())

    def _renew(self, ended: threading.Event) -> None:
        while not ended.wait(_RENEW_SECONDS):
            progress = {"step": self._step, "done": self._done, "total": self._total, "tokens": self.report.tokens}
            try:
                with self.store.database.write(self.caller.author) as tx:
                    standing = tx.fetch_first(
                        _Standing, "runs.renew", **self._lease.key, **progress, seconds=LEASE_SECONDS
                    )
            except PinciteError as error:
                _log.warning("The lease of a run of compile was not renewed. %s", error)
                continue
            if not ended.is_set():
                self._heed(standing)

    def in_turn(self, step: str, items: Sequence[_Item]) -> Iterator[_Item]:
        return self._counted(step, iter(items), len(items))

    def at_once(self, step: str, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
        """Work on several items at once. Yield the results as they come, and none for an item that was stopped."""

        def unless_stopped(item: _Item) -> list[_Result]:
            try:
                self.raise_if_stopped()
                return [work(item)]
            except Stopped:
                return []

        # Its threads are daemons, so that a server can end in the middle of a slow call.
        with ThreadPool(self.options.calls) as pool:
            for results in self._counted(step, pool.imap_unordered(unless_stopped, items), len(items)):
                yield from results

    def _counted(self, step: str, items: Iterator[_Item], total: int) -> Iterator[_Item]:
        self._step, self._done, self._total = step, 0, total
        for item in self._progress(items, step, total) if total else ():
            yield item
            self._done += 1
