"""Search and ask."""

import re
from collections.abc import Callable
from typing import Literal

from markupsafe import Markup, escape
from starlette.responses import Response

from pincite._core.language.terms import terms
from pincite._core.model.fields import validated
from pincite._schemas import replies
from pincite._schemas.ask import AskInput
from pincite._schemas.search import SearchInput
from pincite._store import wikis
from pincite._store.ask import asking
from pincite._store.search import query
from pincite._web.guard import WIKI, Routes
from pincite._web.templating import emphasised
from pincite._web.visit import Browsing, Number, Visit

routes = Routes()
_HITS = 20
_WORD = re.compile(r"<[^>]*>|&#?\w+;|(?P<word>\w+)")
_BLANK_LINES = re.compile(r"\n\s+")


class Searching(Browsing):
    kind: Literal["claim", "passage"] | None = None
    limit: Number = _HITS


def _highlighter(visit: Visit, words: str) -> Callable[[replies.Hit], Markup]:
    """Marks the words of a hit that have a term of the query."""
    language = wikis.get(visit.store, visit.caller, visit.wiki).language
    wanted = set(terms(words, language))

    def marked(match: re.Match[str]) -> str:
        found = match["word"] and wanted.intersection(terms(match["word"], language))
        return f"<mark>{match[0]}</mark>" if found else match[0]

    def highlighted(hit: replies.Hit) -> Markup:
        html = emphasised(hit.text) if hit.kind == "claim" else escape(_BLANK_LINES.sub("\n", hit.text))
        return Markup(_WORD.sub(marked, html))

    return highlighted


@routes.get(WIKI + "/search", query.search)
def search(visit: Visit) -> Response:
    asked, include = visit.query(Searching), visit.request.query_params.getlist("include")
    results = None
    if asked.q.strip():
        given = {"query": asked.q, "limit": asked.limit, "include": include}
        given |= {"kinds": [asked.kind]} if asked.kind else {}
        results = query.search(visit.store, visit.caller, visit.wiki, validated(SearchInput, given, "The search"))
    return visit.show("search", asked=asked, include=include, results=results, highlighted=_highlighter(visit, asked.q))


@routes.get(WIKI + "/ask", asking.ask)
def ask_for_question(visit: Visit) -> Response:
    return visit.show("ask", question=visit.query(Browsing).q, reply=None)


@routes.post(WIKI + "/ask", asking.ask)
def ask(visit: Visit) -> Response:
    asked = visit.posted(AskInput)
    reply = asking.ask(visit.store, visit.caller, visit.wiki, asked)
    if reply.refused:
        nearest = query.search(visit.store, visit.caller, visit.wiki, SearchInput(query=asked.question, limit=3))
        highlighted = _highlighter(visit, asked.question)
        return visit.show("ask", question=asked.question, reply=reply, nearest=nearest, highlighted=highlighted)
    if reply.dropped or reply.notices:
        # These are not recorded with the answer, so its own page cannot show them.
        return visit.show("ask", question=asked.question, reply=reply)
    return visit.go("answers", reply.id)
