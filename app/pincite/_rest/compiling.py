"""Routes that start, follow and stop a run of `compile`."""

from typing import Annotated

from fastapi import Body, Path, Response

from pincite._rest.guard import WIKI, DryRunQuery, PagingQuery, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.compiling import Compiled, CompileInput, Run, RunSummary
from pincite._store.compiling import runs

routes = router("compile")
_ONE = WIKI + "/compile/{id}"
Id = Annotated[int, Path(ge=1, lt=2**63)]


@routes.post(
    WIKI + "/compile",
    status_code=202,
    response_model=None,
    openapi_extra=needs(runs.start),
    responses={200: {"model": Compiled}, 202: {"model": Run}},
)
def start_compile(
    wiki: str,
    query: DryRunQuery,
    response: Response,
    store: TheStore,
    caller: TheCaller,
    body: Annotated[CompileInput, Body(default_factory=CompileInput)],
) -> Run | Compiled:
    """Queues a run, in which a language model writes pages from the sources, or brings them up to date.

    202 with the run and its `Location`, 200 with the plan of a dry run, 409 if one is queued or no model is set.
    """
    if query.dry_run:
        response.status_code = 200
        return runs.plan(store, caller, wiki, body)
    run = runs.start(store, caller, wiki, body)
    response.headers["Location"] = _ONE.format(wiki=wiki, id=run.id)
    return run


@routes.get(WIKI + "/compile", openapi_extra=needs(runs.list_runs))
def list_runs(wiki: str, query: PagingQuery, store: TheStore, caller: TheCaller) -> replies.Listing[RunSummary]:
    """The latest runs, newest first."""
    return runs.list_runs(store, caller, wiki, query.cursor, query.limit)


@routes.get(_ONE, openapi_extra=needs(runs.get))
def get_run(wiki: str, id: Id, store: TheStore, caller: TheCaller) -> Run:
    """How far a run has got, and once it has ended its `report`."""
    return runs.get(store, caller, wiki, id)


@routes.post(_ONE + "/stop", openapi_extra=needs(runs.stop))
def stop_run(wiki: str, id: Id, store: TheStore, caller: TheCaller) -> Run:
    """It makes no more calls, and the pages that it has finished still land. One that has ended is left as it is."""
    return runs.stop(store, caller, wiki, id)
