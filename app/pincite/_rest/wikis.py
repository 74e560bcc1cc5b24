"""Routes for wikis."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from pincite._rest.guard import WIKI, DryRun, PagingQuery, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.wikis import DroppedWiki, WikiInput
from pincite._store import wiki_admin, wikis

routes = router()


@routes.get("/v1/wikis", tags=["wikis"], openapi_extra=needs(wikis.list_wikis))
def list_wikis(query: PagingQuery, store: TheStore, caller: TheCaller) -> replies.Listing[replies.WikiSummary]:
    """The wikis that the token may read."""
    return wikis.list_wikis(store, caller, query.cursor, query.limit)


@routes.put(WIKI, tags=["wikis"], openapi_extra=needs(wiki_admin.put), responses={201: {"model": replies.Wiki}})
def put_wiki(wiki: str, body: WikiInput, response: Response, store: TheStore, caller: TheCaller) -> replies.Wiki:
    """Creates a wiki (201) or changes it (200). A change of policy affects later writes."""
    reply, created = wiki_admin.put(store, caller, wiki, body)
    response.status_code = 201 if created else 200
    return reply


@routes.get(WIKI, tags=["wikis"], openapi_extra=needs(wikis.describe))
def get_wiki(wiki: str, store: TheStore, caller: TheCaller) -> replies.Wiki:
    """The wiki, its counts, and how many entries still wait for a vector."""
    return wikis.describe(store, caller, wiki)


class Dropping(DryRun):
    confirm: str = Field(description="The wiki's name again.")


@routes.delete(WIKI, tags=["erasures"], openapi_extra=needs(wiki_admin.drop))
def drop_wiki(wiki: str, query: Annotated[Dropping, Query()], store: TheStore, caller: TheCaller) -> DroppedWiki:
    """Destroys the wiki, with its history and its tokens."""
    return wiki_admin.drop(store, caller, wiki, query.confirm, query.dry_run)
