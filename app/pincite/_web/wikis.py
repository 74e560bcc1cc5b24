"""The list of wikis, a wiki's overview, and its audits."""

import io
from typing import Literal

from pydantic import Field
from starlette.responses import RedirectResponse, Response

from pincite._core import contracts
from pincite._core.model.errors import Conflict, InvalidInput
from pincite._core.model.names import wiki_name
from pincite._schemas import cells
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin, wikis
from pincite._store.reports import audit, overview
from pincite._store.retraction import dependents
from pincite._web import addresses, failures
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import PER_PAGE, Browsing, Fields, Visit

routes = Routes()
_DAYS = 30


class Auditing(Fields):
    skip: int = Field(default=0, ge=0, lt=2**31)
    format: Literal["html", "csv"] = "html"


def _listed(visit: Visit, problem: str | None = None, status: int = 200) -> Response:
    listing = wikis.list_wikis(visit.store, visit.caller, visit.query(Browsing).cursor, PER_PAGE)
    reach = visit.caller.reach("reader")
    if reach and len(reach) == 1 and listing.items:
        return RedirectResponse(addresses.address(reach[0]), 303)
    names = sorted(contracts.all_contracts(), key=lambda name: name != contracts.DEFAULT)
    return visit.show("wikis", status, listing=listing, contracts=names, problem=problem)


@routes.get("/", wikis.list_wikis)
def list_wikis(visit: Visit) -> Response:
    return _listed(visit)


@routes.post("/", wiki_admin.put)
def create_wiki(visit: Visit) -> Response:
    try:
        name = wiki_name(visit.typed("name").strip())
        wiki_admin.put(visit.store, visit.caller, name, visit.posted(WikiInput), only_new=True)
    except (InvalidInput, Conflict) as error:
        return _listed(visit, str(error), failures.described(error)[0])
    return RedirectResponse(addresses.address(name), 303)


@routes.get(WIKI, wikis.describe)
def show_overview(visit: Visit) -> Response:
    store, wiki = visit.store, visit.wiki
    about = wikis.describe(store, visit.caller, wiki)
    return visit.show(
        "overview",
        about=about,
        contract=contracts.contract_named(about.contract),
        statuses=overview.claims_by_status(store, visit.caller, wiki),
        retracted=dependents.retracted(store, visit.caller, wiki),
        refusals=overview.refusals_by_rule(store, visit.caller, wiki, _DAYS),
        days=_DAYS,
        audits=audit.audit_questions(),
    )


@routes.get(WIKI + "/audits/{name}", audit.audit_rows)
def show_audit(visit: Visit) -> Response:
    asked, name = visit.query(Auditing), visit.name
    if asked.format == "csv":
        table, text = audit.audit_rows(visit.store, visit.caller, visit.wiki, name), io.StringIO()
        cells.write_csv(text, (table.columns, *table.rows))
        # Without the BOM, Excel reads the file in the system's old code page.
        headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")
    table = audit.audit_rows(visit.store, visit.caller, visit.wiki, name, asked.skip, PER_PAGE + 1)
    return visit.show(
        "audit",
        question=audit.audit_questions()[name],
        columns=sorted((column for column in table.columns if column != "wiki"), key="claim_id".__eq__),
        rows=[dict(zip(table.columns, row, strict=True)) for row in table.rows[:PER_PAGE]],
        skip=asked.skip,
        following=asked.skip + PER_PAGE if len(table.rows) > PER_PAGE else None,
        as_text=cells.as_text,
    )
