"""Reading pages, answers and edges, and a page's history."""

import re
from collections import Counter
from functools import partial
from typing import Any

from markupsafe import Markup
from starlette.responses import Response

from pincite._core.markdown.provenance import LOW, read_provenance
from pincite._core.model.errors import InvalidInput, NotFound
from pincite._core.model.fields import Moment
from pincite._core.model.names import slugify
from pincite._schemas import replies
from pincite._schemas.askers import AnswerFilters, Order
from pincite._store.documents import answer_lists, answers, browsing, edges, pages
from pincite._web import diffs, evidence, placing
from pincite._web.guard import WIKI, Routes
from pincite._web.prose import Prose, heading_id
from pincite._web.templating import environment
from pincite._web.visit import PER_PAGE, Browsing, Fields, Number, Visit

routes = Routes()
_BACKLINKS_SHOWN = 10


class Reading(Fields):
    revision: Number | None = None
    as_of: Moment | None = None
    cite: Number | None = None
    alone: bool = False
    """Only the open citation, for the script that puts it beside the text."""
    saved: str | None = None


class FindingAnswers(AnswerFilters, Fields):
    model_config = Fields.model_config

    order: Order = "newest"
    cursor: str | None = None


class Comparing(Fields):
    revision: Number
    against: Number | None = None


@routes.get(WIKI + "/pages", browsing.by_name)
def list_pages(visit: Visit) -> Response:
    asked = visit.query(Browsing)
    listing = browsing.by_name(visit.store, visit.caller, visit.wiki, "page", asked.q.strip(), asked.cursor, PER_PAGE)
    return visit.show("pages", listing=listing, q=asked.q)


@routes.get(WIKI + "/edges", browsing.by_name)
def list_edges(visit: Visit) -> Response:
    asked = visit.query(Browsing)
    listing = browsing.by_name(visit.store, visit.caller, visit.wiki, "edge", asked.q.strip(), asked.cursor, PER_PAGE)
    return visit.show("edges", listing=listing, q=asked.q)


@routes.get(WIKI + "/answers", answer_lists.list_answers)
def list_answers(visit: Visit) -> Response:
    asked = visit.query(FindingAnswers)
    listing = answer_lists.list_answers(visit.store, visit.caller, visit.wiki, asked, asked.cursor, PER_PAGE)
    is_filtered = bool(asked.model_fields_set - {"cursor", "order"})
    return visit.show("answers", listing=listing, given=visit.request.query_params, is_filtered=is_filtered)


def _wikilink(visit: Visit, slugs: dict[str, str], link: str) -> str:
    target, *label = re.split(r"\\?\|", link, maxsplit=1)
    page, _, heading = (part.strip() for part in target.partition("#"))
    words = label[0].strip() if label and label[0].strip() else target.strip()
    if link in slugs or not page:
        address = (visit.to("pages", slugs[link]) if page else "") + f"#{heading_id(heading)}" * bool(heading)
        return Markup('<a href="{}">{}</a>').format(address, words)
    address = visit.to("pages", slugify(page) or "untitled")
    return Markup('<a class="missing" href="{}" title="There is no such page">{}</a>').format(address, words)


def _beside(visit: Visit, claims: list[replies.Claim], pins: list[replies.Citation]) -> dict[str, Any]:
    asked, notes = visit.query(Reading), evidence.Notes(claims, pins)
    if asked.cite and asked.cite > len(notes.all):
        raise NotFound(f"There is no citation {asked.cite} here.")
    return {
        "asked": asked,
        "notes": notes,
        "opened": evidence.open_note(visit, notes.all[asked.cite - 1]) if asked.cite else None,
        "reviewable": not (asked.revision or asked.as_of),
        "tally": Counter(claim.status for claim in claims),
        "cite": partial(visit.here, saved=None, alone=None),
    }


def _prose(
    visit: Visit,
    body: str,
    claims: list[replies.Claim],
    beside: dict[str, Any],
    title: str | None,
    numbered: bool | None,
) -> dict[str, Any]:
    """`numbered` is None for a page."""
    try:
        placed = placing.place(body, claims, is_page=numbered is None, numbered=bool(numbered))
    except InvalidInput:
        return {"prose": Markup("<pre>{}</pre>").format(body), "unplaced": range(len(claims)), "footnotes": []}
    macro = vars(environment.get_template("marks.html").module)["marks"]
    link = partial(_wikilink, visit, browsing.linked(visit.store, visit.caller, visit.wiki, placed.wikilinks))
    prose = Prose(placed, claims, lambda at: macro(claims[at], beside["notes"].of_claim[at], beside["cite"]), link)
    return {"prose": prose.html(title, visit.name), "unplaced": sorted(prose.unplaced), "footnotes": placed.footnotes}


def _declared(visit: Visit, page: replies.Page) -> dict[str, Any]:
    """Return what the frontmatter says against the page. `contradictedBy` names sources that it cites, or pages."""
    said = read_provenance(page.markdown)
    pages_named = browsing.linked(visit.store, visit.caller, visit.wiki, [name for name, _ in said.contradicted_by])
    targets = {name: visit.to("pages", slug) for name, slug in pages_named.items()}
    cited = {each.source_id: each for claim in page.claims for each in claim.citations if each.span}
    targets |= {name: visit.to("sources", each.renamed_to or name) for name, each in cited.items()}
    return {
        "contradictions": [(name, targets.get(name), reason) for name, reason in said.contradicted_by],
        "has_low_confidence": said.confidence is not None and said.confidence < LOW,
    }


@routes.get(WIKI + "/pages/{name:path}", browsing.head)
def show_page(visit: Visit) -> Response:
    store, wiki, asked = visit.store, visit.wiki, visit.query(Reading)
    head = browsing.head(store, visit.caller, wiki, "page", visit.name)
    if head is None:
        return visit.show("no_page", 404)
    number = asked.revision or (None if asked.as_of else head.current_revision)
    page = pages.get(store, visit.caller, wiki, visit.name, number, asked.as_of)
    beside = _beside(visit, page.claims, page.pins)
    if asked.alone and asked.cite:
        return visit.show("citation", **beside)
    prose = _prose(visit, page.markdown, page.claims, beside, page.title, None)
    backlinks = browsing.backlinks(store, visit.caller, wiki, page.slug, None, _BACKLINKS_SHOWN)
    return visit.show(
        "page", document=page, head=head, backlinks=backlinks, **beside, **prose, **_declared(visit, page)
    )


@routes.get(WIKI + "/answers/{name}", answers.get_to_show)
def show_answer(visit: Visit) -> Response:
    asked = visit.query(Reading)
    answer, numbered = answers.get_to_show(visit.store, visit.caller, visit.wiki, visit.name, asked.as_of)
    beside = _beside(visit, answer.claims, answer.pins)
    if asked.alone and asked.cite:
        return visit.show("citation", **beside)
    prose = _prose(visit, answer.answer, answer.claims, beside, None, numbered)
    return visit.show("answer", document=answer, **beside, **prose)


@routes.get(WIKI + "/edges/{name:path}", edges.get)
def show_edge(visit: Visit) -> Response:
    asked = visit.query(Reading)
    edge = edges.get(visit.store, visit.caller, visit.wiki, visit.name, asked.revision, asked.as_of)
    beside = _beside(visit, edge.claims, [])
    if asked.alone and asked.cite:
        return visit.show("citation", **beside)
    return visit.show("edge", document=edge, unplaced=[], footnotes=[], **beside)


@routes.get(WIKI + "/backlinks/{name:path}", browsing.backlinks)
def list_backlinks(visit: Visit) -> Response:
    listing = browsing.backlinks(
        visit.store, visit.caller, visit.wiki, visit.name, visit.query(Browsing).cursor, PER_PAGE
    )
    return visit.show("backlinks", listing=listing)


@routes.get(WIKI + "/history/{name:path}", browsing.revisions)
def list_revisions(visit: Visit) -> Response:
    listing = browsing.revisions(
        visit.store, visit.caller, visit.wiki, visit.name, visit.query(Browsing).cursor, PER_PAGE
    )
    return visit.show("history", listing=listing)


@routes.get(WIKI + "/diff/{name:path}", pages.get)
def compare_revisions(visit: Visit) -> Response:
    asked = visit.query(Comparing)
    page, against = (
        pages.get(visit.store, visit.caller, visit.wiki, visit.name, asked.revision),
        asked.against or asked.revision - 1,
    )
    old = pages.get(visit.store, visit.caller, visit.wiki, visit.name, against).markdown if against else ""
    return visit.show("diff", page=page, against=against, rows=diffs.by_lines(old, page.markdown))
