"""Starting, following and stopping runs of `compile`. A wiki has one running at a time, and at most one queued."""

import logging
import threading
import time
from collections.abc import Callable

from pincite._core.model import limits
from pincite._core.model.errors import Conflict, NotFound, SetupError
from pincite._models.chat import Chat
from pincite._schemas import replies
from pincite._schemas.compiling import Compiled, CompileInput, Run, RunSummary
from pincite._store import wikis
from pincite._store.background import Job
from pincite._store.callers import Caller, operation
from pincite._store.compiling import compiler, estimates
from pincite._store.compiling.running import LEASE_SECONDS, Lease, Running
from pincite._store.database.transactions import Transaction
from pincite._store.progress import Progress, no_progress
from pincite._store.store import Store
from pincite._store.wikis import Wiki

NO_MODEL = (
    "`compile` needs a language model. Set PINCITE_LLM to its name and PINCITE_LLM_URL to an OpenAI-compatible "
    "endpoint, such as http://localhost:11434/v1 for Ollama. If that takes a key, set PINCITE_LLM_KEY."
)
_MOST_TAKES = 5
_POLL_SECONDS = 0.5
_log = logging.getLogger(__name__)


class CannotCompile(Conflict, SetupError):
    """A fault of set-up that is also a conflict, so that a door shows its message and no client tries again."""


def _compilable(store: Store, wiki: str) -> Wiki:
    stored = wikis.load(store, wiki)
    if not stored.contract.proves:
        raise CannotCompile(f"A wiki under {stored.contract.name} keeps no text of its sources to compile.")
    return stored


def _model_for(store: Store, wiki: Wiki) -> Chat:
    chat = store.llm_with_endpoint
    if chat is None:
        raise CannotCompile(NO_MODEL)
    if wiki.has_judge and store.judge is None:
        raise CannotCompile("`compile` needs the judge, and PINCITE_JUDGE is none here.")
    return chat


@operation("editor")
def plan(store: Store, caller: Caller, wiki: str, options: CompileInput) -> Compiled:
    """Say what a run would do, and estimate its tokens. No model is called, and nothing is kept."""
    planned = estimates.plan(store, _compilable(store, wiki), options)
    if store.llm_with_endpoint is None:
        planned.notices.append(NO_MODEL)
    return planned


@operation("editor")
def compile_now(
    store: Store,
    caller: Caller,
    wiki: str,
    options: CompileInput,
    progress: Progress = no_progress,
    on_wait: Callable[[], None] = lambda: None,
) -> Compiled:
    """Compile in this process, once any other run has ended. `on_wait` is called if there is one."""
    stored = _compilable(store, wiki)
    chat = _model_for(store, stored)
    lease = _begin(store, caller, stored, options)
    if lease is None:
        on_wait()
    while lease is None:
        time.sleep(_POLL_SECONDS)
        lease = _begin(store, caller, stored, options)
    return _run(store, wikis.load(store, wiki), lease, chat, progress)


def _begin(store: Store, caller: Caller, wiki: Wiki, options: CompileInput) -> Lease | None:
    with store.database.write(caller.author) as tx:
        _lock(tx, wiki.id, end_every_abandoned=True)
        if tx.finds("runs.in_state", wiki=wiki.id, state="running"):
            return None
        run_id = _add(tx, wiki.id, "running", options)
        return tx.fetch_one(Lease, "runs.take", wiki=wiki.id, run=run_id, seconds=LEASE_SECONDS)


def _lock(tx: Transaction, wiki_id: int, end_every_abandoned: bool = False) -> None:
    tx.run("runs.lock", wiki=wiki_id)
    tx.run("runs.end_abandoned", wiki=wiki_id, every=end_every_abandoned, most_takes=_MOST_TAKES)


def _add(tx: Transaction, wiki_id: int, state: str, options: CompileInput) -> int:
    row = {"state": state, "options": options.model_dump_json(), "author": tx.author}
    return tx.fetch_value(int, "runs.add", wiki=wiki_id, **row, kept=limits.COMPILE_RUNS_KEPT)


def _run(store: Store, wiki: Wiki, lease: Lease, chat: Chat, progress: Progress) -> Compiled:
    run = Running(store, wiki, lease, progress)
    with run.leased():
        compiler.compile_all(run, chat)
    return run.report


@operation("editor")
def start(store: Store, caller: Caller, wiki: str, options: CompileInput) -> Run:
    """Queue a run for a server or a worker."""
    stored = _compilable(store, wiki)
    _model_for(store, stored)
    with store.database.write(caller.author) as tx:
        _lock(tx, stored.id)
        if queued := tx.fetch_column(int, "runs.in_state", wiki=stored.id, state="queued"):
            raise Conflict(f"Run {queued[0]} is queued already, and will cover every source. Follow it, or stop it.")
        return _find(tx, stored.id, _add(tx, stored.id, "queued", options))


@operation("editor")
def get(store: Store, caller: Caller, wiki: str, run_id: int) -> Run:
    with store.database.read() as tx:
        return _find(tx, wikis.find(tx, wiki).id, run_id)


@operation("editor")
def list_runs(store: Store, caller: Caller, wiki: str, cursor: str | None, limit: int) -> replies.Listing[RunSummary]:
    """List the latest runs, newest first."""
    before = replies.after_number(cursor) or 2**63 - 1
    with store.database.read() as tx:
        found = tx.fetch_all(RunSummary, "runs.list", wiki=wikis.find(tx, wiki).id, before=before, limit=limit + 1)
    return replies.listing(found, limit, lambda run: str(run.id))


@operation("editor")
def stop(store: Store, caller: Caller, wiki: str, run_id: int) -> Run:
    """Have a run make no more calls. The pages that it has finished still land."""
    with store.database.write(caller.author) as tx:
        wiki_id = wikis.find(tx, wiki).id
        tx.run("runs.lock", wiki=wiki_id)
        tx.run("runs.stop", wiki=wiki_id, run=run_id, why=f"It was stopped by {caller.author}.")
        return _find(tx, wiki_id, run_id)


def _find(tx: Transaction, wiki_id: int, run_id: int) -> Run:
    if run := tx.fetch_first(Run, "runs.find", wiki=wiki_id, run=run_id):
        return run
    raise NotFound(f"There is no run {run_id} among the last {limits.COMPILE_RUNS_KEPT}.")


def run_next(store: Store, wiki: str) -> bool:
    """Run what waits in a wiki, unless another process runs something there. Return whether it did."""
    stored = wikis.load(store, wiki)
    chat = _model_for(store, stored)
    with store.database.write("compile") as tx:
        _lock(tx, stored.id)
        waiting = tx.fetch_column(int, "runs.next", wiki=stored.id)
        if not waiting:
            return False
        lease = tx.fetch_one(Lease, "runs.take", wiki=stored.id, run=waiting[0], seconds=LEASE_SECONDS)
    _run(store, stored, lease, chat, no_progress)
    return True


def _start_thread(store: Store, wiki: str) -> bool:
    """Each wiki's run has a thread of its own, so that a long one holds up no other."""
    _model_for(store, wikis.load(store, wiki))

    def work() -> None:
        try:
            run_next(store, wiki)
        except Exception:  # the run has recorded that it was cut short
            _log.exception("A run of compile in %s failed.", wiki)

    threading.Thread(target=work, daemon=True).start()
    return False


def jobs(store: Store, agent: Caller | None = None) -> list[Job]:
    """An agent's own process takes only the agent's runs, so that nobody else's sources go to its model."""
    if store.llm is None or (agent and not agent.has_role("editor")):
        return []
    return [Job("runs.waiting_wikis", _start_thread, {"author": agent and agent.author, "wiki": agent and agent.wiki})]
