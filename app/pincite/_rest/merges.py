"""The route that merges contributions to a page."""

from fastapi import Response
from pydantic import ConfigDict, Field

from pincite._core.editing.merge import Contribution
from pincite._core.model.fields import Input
from pincite._rest.guard import WIKI, DryRunQuery, TheCaller, TheStore, needs, router
from pincite._rest.pages import IfMatch
from pincite._schemas import replies
from pincite._store.documents import merges, pages
from pincite._store.gate import gate

routes = router("pages")


class MergeInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"slug": "refunds", "contributions": ["Refunds take 30 days. ^[policy.md:3]"]}]}
    )

    slug: str
    contributions: list[str] = Field(min_length=1, description="Pages in Markdown. An earlier one wins a conflict.")
    replace: bool = Field(default=False, description="Leaves the live page out. That needs `If-Match`.")


@routes.post(
    WIKI + "/merges",
    openapi_extra=needs("editor"),
    responses={201: {"model": replies.Page}, 202: {"model": replies.Review}},
)
def merge_page(
    wiki: str,
    body: MergeInput,
    query: DryRunQuery,
    response: Response,
    store: TheStore,
    caller: TheCaller,
    if_match: IfMatch = None,
) -> replies.Page:
    """Merges the live page, if any, with the contributions, and sends the result through the gate.

    201 new, 200 changed or a dry run, 202 held, 412 if `If-Match` is outdated, 422 refused.
    """
    landed = merges.write(
        store,
        wiki,
        body.slug,
        [Contribution(f"contributions[{number}]", text.encode()) for number, text in enumerate(body.contributions)],
        lambda request: gate.write(store, wiki, request, caller.author, query.dry_run),
        replace=body.replace,
        if_match=if_match,
        dry_run=query.dry_run,
    )
    page = landed.revision.as_page()
    if not query.dry_run:
        response.status_code = 201 if landed.created else 200
        response.headers["ETag"] = pages.etag(page.revision)
    return page
