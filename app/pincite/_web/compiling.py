"""Planning, starting and following a run of `compile`, and its report."""

from datetime import UTC, datetime, timedelta

from pydantic import Field
from starlette.responses import Response

from pincite._core.model import limits
from pincite._core.model.errors import Conflict, InvalidInput
from pincite._schemas.compiling import Compiled, CompileInput, Run, RunSummary
from pincite._store.compiling import runs
from pincite._store.documents import browsing, reviews
from pincite._web import failures
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import PER_PAGE, Fields, Visit

routes = Routes()
_TAKEN_WITHIN = timedelta(seconds=10)


class Starting(Fields):
    budget: int | None = Field(default=None, ge=1, lt=2**53)


class Looking(Fields):
    plan: bool = False
    """Making one reads the sources, so it is asked for."""
    part: str | None = None
    start: int = Field(default=0, ge=0, lt=2**31)
    """Where the list that `part` names begins. The others begin at their first."""


def _latest(visit: Visit) -> list[RunSummary]:
    return runs.list_runs(visit.store, visit.caller, visit.wiki, None, limits.LIST_ITEMS).items


def _screen(visit: Visit, status: int = 200, problem: str | None = None, planned: Compiled | None = None) -> Response:
    chat = visit.store.llm_with_endpoint
    return visit.show(
        "compile",
        status,
        runs=_latest(visit),
        model=chat and chat.name,
        no_model=runs.NO_MODEL,
        problem=problem,
        planned=planned,
        asked=visit.query(Looking),
        per_page=PER_PAGE,
    )


@routes.get(WIKI + "/compile", runs.list_runs)
def show_compile(visit: Visit) -> Response:
    if not visit.query(Looking).plan:
        return _screen(visit)
    try:
        return _screen(visit, planned=runs.plan(visit.store, visit.caller, visit.wiki, CompileInput()))
    except Conflict as error:
        return _screen(visit, 409, str(error))


@routes.post(WIKI + "/compile", runs.start)
def start_run(visit: Visit) -> Response:
    try:
        run = runs.start(visit.store, visit.caller, visit.wiki, CompileInput(budget=visit.posted(Starting).budget))
    except (InvalidInput, Conflict) as error:
        return _screen(visit, failures.described(error)[0], str(error))
    return visit.go("compile", run.id)


@routes.get(WIKI + "/compile/{name}", runs.get)
def show_run(visit: Visit) -> Response:
    run = runs.get(visit.store, visit.caller, visit.wiki, visit.number("run"))
    ahead, is_overdue = None, False
    if run.state == "queued":
        ahead, is_overdue = _wait_of(run, _latest(visit))
    return visit.show(
        "run",
        run=run,
        ahead=ahead,
        is_overdue=is_overdue,
        links=_links(visit, run.report) if run.report else {},
        asked=visit.query(Looking),
        per_page=PER_PAGE,
    )


def _wait_of(queued: Run, latest: list[RunSummary]) -> tuple[RunSummary | None, bool]:
    """Return the run for which it waits, if any, and whether a free worker would have taken it by now."""
    if running := [run for run in latest if run.state == "running" and run.id != queued.id]:
        return running[0], False
    free_since = max([queued.created_at, *(run.ended_at for run in latest if run.ended_at)])
    return None, datetime.now(UTC) - free_since > _TAKEN_WITHIN


def _links(visit: Visit, report: Compiled) -> dict[str, str]:
    """Return where each slug leads: to its draft while that is held. A page that was never written has no link."""
    held = set(report.held)
    found = browsing.linked(visit.store, visit.caller, visit.wiki, [*held, *report.refused])
    written = *report.landed, *report.archived, *report.unchanged, *found.values()
    links = {slug: visit.to("pages", slug) for slug in written}
    if held:
        drafts = reviews.list_held(visit.store, visit.caller, visit.wiki, None, limits.LIST_ITEMS).items
        links |= {draft.slug: visit.to("review", draft.id) for draft in drafts if draft.slug in held}
    return links


@routes.post(WIKI + "/stop/{name}", runs.stop)
def stop_run(visit: Visit) -> Response:
    return visit.go("compile", runs.stop(visit.store, visit.caller, visit.wiki, visit.number("run")).id)
