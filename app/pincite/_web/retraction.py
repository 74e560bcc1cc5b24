"""What rests on a source, and retracting or reinstating it."""

from collections.abc import Callable

from starlette.responses import Response

from pincite._core.model.errors import Conflict, InvalidInput
from pincite._schemas import replies
from pincite._schemas.retraction import RetractionInput
from pincite._store.documents import browsing
from pincite._store.retraction import dependents, retractions
from pincite._web import failures
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import Browsing, Visit

routes = Routes()
_DOCUMENTS = 20


def _picture(
    visit: Visit, confirming: bool, status: int = 200, problem: str | None = None, done: replies.Affected | None = None
) -> Response:
    store, wiki = visit.store, visit.wiki
    source = browsing.source(store, visit.caller, wiki, visit.name)
    resting = dependents.of_source(store, visit.caller, wiki, source.id, visit.query(Browsing).cursor, _DOCUMENTS)
    step = {"confirming": confirming, "undoing": visit.request.scope["path"].split("/")[3] == "reinstate"}
    return visit.show("dependents", status, source=source, resting=resting, problem=problem, done=done, **step)


@routes.get(WIKI + "/dependents/{name:path}", dependents.of_source)
def show_dependents(visit: Visit) -> Response:
    return _picture(visit, confirming=False)


@routes.get(WIKI + "/retract/{name:path}", retractions.retract)
@routes.get(WIKI + "/reinstate/{name:path}", retractions.retract)
def ask_to_confirm(visit: Visit) -> Response:
    return _picture(visit, confirming=True)


def _record(visit: Visit, act: Callable[[RetractionInput], replies.Affected]) -> Response:
    try:
        done = act(visit.posted(RetractionInput, source=visit.name, reason=visit.typed("reason")))
    except (InvalidInput, Conflict) as error:
        return _picture(visit, True, failures.described(error)[0], str(error))
    return _picture(visit, confirming=False, done=done)


@routes.post(WIKI + "/retract/{name:path}", retractions.retract)
def retract(visit: Visit) -> Response:
    return _record(visit, lambda given: retractions.retract(visit.store, visit.caller, visit.wiki, given)[0])


@routes.post(WIKI + "/reinstate/{name:path}", retractions.reinstate)
def reinstate(visit: Visit) -> Response:
    return _record(visit, lambda given: retractions.reinstate(visit.store, visit.caller, visit.wiki, given))
