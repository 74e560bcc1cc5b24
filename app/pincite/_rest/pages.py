"""Routes for pages."""

import json
import re
from typing import Annotated

from fastapi import Header, Query, Request, Response

from pincite._core.inputs.pages import PageInput
from pincite._core.model.errors import InvalidInput, UnsupportedMedia
from pincite._core.model.fields import check_json_size, validated
from pincite._core.model.text import BOM, decode
from pincite._core.staleness.repin_report import Report
from pincite._rest import guard
from pincite._rest.guard import (
    WIKI,
    AtRevision,
    DryRunQuery,
    PagingQuery,
    RawBody,
    TheCaller,
    TheStore,
    needs,
    router,
)
from pincite._schemas import replies
from pincite._schemas.documents import ANY_PAGE, NO_PAGE, RepinInput, Replacing, SavedPage
from pincite._store.documents import pages, repins

routes = router("pages")
_PAGE = WIKI + "/pages/{slug:path}"
_PAGE_BODY = {
    "text/markdown": {"schema": {"type": "string"}, "example": "# Refunds\n\nRefunds take 30 days. ^[policy.md:3]\n"},
    "application/json": {"schema": {"$ref": "#/components/schemas/PageInput"}},
}
IfMatch = Annotated[str | None, Header(description="The page's ETag, or `*` to overwrite whatever is there.")]


def _etag(page: replies.Page) -> str:
    return f'"{page.revision}"'


def replacing_of(if_match: str | None, default: Replacing = NO_PAGE) -> Replacing:
    """Read an If-Match header. A tag that is not one of pincite's matches no revision."""
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in (if_match or "").split(",")} - {""}
    if not tags:
        return default
    if "*" in tags:
        return ANY_PAGE
    return Replacing(frozenset(int(tag) for tag in tags if re.fullmatch("[1-9][0-9]{0,9}", tag)))


def reply_saved(saved: SavedPage, response: Response) -> replies.Page:
    if not saved.page.dry_run:
        response.status_code = 201 if saved.created else 200
        response.headers["ETag"] = _etag(saved.page)
    return saved.page


def _page_of(request: Request, body: bytes) -> bytes | PageInput:
    if guard.is_json(request):
        check_json_size(body)
        try:
            data = json.loads(decode(body, "The body").removeprefix(BOM))
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"The body is not valid JSON: {str(error)[:200]}.") from None
        return validated(PageInput, data, "The page")
    if guard.media_type(request) not in ("text/markdown", "text/x-markdown", *guard.UNDECLARED_TYPES):
        raise UnsupportedMedia("A page is sent as `text/markdown` or `application/json`.")
    return body


@routes.put(
    _PAGE,
    openapi_extra=needs(pages.put, requestBody={"required": True, "content": _PAGE_BODY}),
    responses={201: {"model": replies.Page}, 202: {"model": replies.Review}},
)
def put_page(
    wiki: str,
    slug: str,
    query: DryRunQuery,
    body: RawBody,
    request: Request,
    response: Response,
    store: TheStore,
    caller: TheCaller,
    if_match: IfMatch = None,
) -> replies.Page:
    """Sends a page through the gate: 201 new, 200 replaced or a dry run, 202 held, 422 refused with every finding.

    Replacing a page needs `If-Match`: 428 without it, 412 if it is outdated.
    """
    saved = pages.put(store, caller, wiki, slug, _page_of(request, body), replacing_of(if_match), query.dry_run)
    return reply_saved(saved, response)


@routes.get(WIKI + "/pages", openapi_extra=needs(pages.list_pages))
def list_pages(
    wiki: str, query: PagingQuery, store: TheStore, caller: TheCaller
) -> replies.Listing[replies.PageSummary]:
    """The pages that are not archived, by slug."""
    return pages.list_pages(store, caller, wiki, query.cursor, query.limit)


@routes.get(_PAGE, openapi_extra=needs(pages.get))
def get_page(
    wiki: str, slug: str, query: Annotated[AtRevision, Query()], response: Response, store: TheStore, caller: TheCaller
) -> replies.Page:
    """The page, with today's status of each claim."""
    page = pages.get(store, caller, wiki, slug, query.revision, query.as_of)
    response.headers["ETag"] = _etag(page)
    return page


@routes.delete(_PAGE, status_code=204, openapi_extra=needs(pages.archive))
def archive_page(wiki: str, slug: str, store: TheStore, caller: TheCaller, if_match: IfMatch = None) -> None:
    """Archives it: no longer served or citable, still audited."""
    pages.archive(store, caller, wiki, slug, replacing_of(if_match, default=ANY_PAGE))


@routes.post(WIKI + "/repins", openapi_extra=needs(repins.repin))
def repin(wiki: str, body: RepinInput, query: DryRunQuery, store: TheStore, caller: TheCaller) -> Report:
    """Moves ranges and pins whose text is unchanged, and lists the rest. Send their ids in `accept` to confirm them."""
    return repins.repin(store, caller, wiki, body.page, body.accept, query.dry_run)
