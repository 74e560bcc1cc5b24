"""The route that merges contributions to a page."""

from fastapi import Response
from pydantic import ConfigDict, Field

from pincite._core.editing.merge import Contribution
from pincite._core.model.fields import Input
from pincite._rest.guard import WIKI, DryRunQuery, TheCaller, TheStore, needs, router
from pincite._rest.pages import IfMatch, replacing_of, reply_saved
from pincite._schemas import replies
from pincite._store.documents import merges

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
    openapi_extra=needs(merges.merge_page),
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
    contributions = [Contribution(f"contributions[{at}]", text.encode()) for at, text in enumerate(body.contributions)]
    saved = merges.merge_page(
        store,
        caller,
        wiki,
        body.slug,
        contributions,
        leave_out_live=body.replace,
        replacing=replacing_of(if_match),
        dry_run=query.dry_run,
    )
    return reply_saved(saved, response)
