"""Search and ask."""

from typing import Literal

from starlette.responses import Response

from pincite._core.fields import validated
from pincite._store import asking
from pincite._store.search import query
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import Browsing, Number, Visit

routes = Routes()
_HITS = 20


class Searching(Browsing):
    kind: Literal["claim", "passage"] | None = None
    limit: Number = _HITS


@routes.get(WIKI + "/search", "reader")
def search(visit: Visit) -> Response:
    asked, include = visit.query(Searching), visit.request.query_params.getlist("include")
    results = None
    if asked.q.strip():
        given = {"query": asked.q, "limit": asked.limit, "include": include}
        given |= {"kinds": [asked.kind]} if asked.kind else {}
        results = query.search(visit.store, visit.wiki, validated(query.SearchInput, given, "The search"))
    return visit.show("search", asked=asked, include=include, results=results)


@routes.get(WIKI + "/ask", "app")
def ask_for_question(visit: Visit) -> Response:
    return visit.show("ask", question=visit.query(Browsing).q, reply=None, nearest=None)


@routes.post(WIKI + "/ask", "app")
def ask(visit: Visit) -> Response:
    asked = visit.posted(asking.AskInput)
    reply = asking.ask(visit.store, visit.wiki, asked, visit.author)
    if reply.refused:
        nearest = query.search(visit.store, visit.wiki, query.SearchInput(query=asked.question, limit=3))
        return visit.show("ask", question=asked.question, reply=reply, nearest=nearest)
    if reply.dropped or reply.notices:
        # These are not recorded with the answer, so its own page cannot show them.
        return visit.show("ask", question=asked.question, reply=reply, nearest=None)
    return visit.go("answers", reply.id)
