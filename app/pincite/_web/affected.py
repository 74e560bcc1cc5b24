"""The queue of affected answers."""

from pydantic import Field
from starlette.responses import Response

from pincite._core.model.errors import Conflict, InvalidInput, NotFound
from pincite._schemas.affected import AffectedFilters, Marking
from pincite._store.retraction import affected
from pincite._web import failures
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import PER_PAGE, Browsing, Visit

routes = Routes()


class Queueing(AffectedFilters, Browsing):
    model_config = Browsing.model_config

    marked: int | None = Field(default=None, ge=0)
    """How many the last form changed."""


def _queue(visit: Visit, status: int = 200, problem: str | None = None) -> Response:
    asked = visit.query(Queueing)
    listing = affected.list_answers(visit.store, visit.caller, visit.wiki, asked, asked.cursor, PER_PAGE)
    return visit.show("affected", status, listing=listing, asked=asked, problem=problem)


@routes.get(WIKI + "/affected", affected.list_answers)
def list_affected(visit: Visit) -> Response:
    return _queue(visit)


@routes.post(WIKI + "/affected", affected.handle)
def mark(visit: Visit) -> Response:
    """Move the ticked answers to the other list. Each tick's value is an answer's id and its etag."""
    asked = visit.query(Queueing)
    ticks = (str(tick).partition(" ") for tick in visit.form.getlist("answer"))
    seen = {answer_id: etag for answer_id, _, etag in ticks}
    if not seen:
        return _queue(visit, 422, "Tick at least one answer.")
    move = affected.handle if asked.state == "open" else affected.reopen
    try:
        marked = move(visit.store, visit.caller, visit.wiki, visit.posted(Marking, answers=list(seen), seen=seen))
    except (InvalidInput, Conflict, NotFound) as error:
        return _queue(visit, failures.described(error)[0], str(error))
    return visit.go("affected", state=asked.state, source=asked.source, marked=len(marked.changed))
