"""Routes for wikis, search and retraction."""

from fastapi import Response

from pincite._rest.guard import WIKI, DryRunQuery, PagingQuery, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.search import SearchInput
from pincite._store import wikis
from pincite._store.retraction import retractions
from pincite._store.search import query as search

routes = router("wikis")


@routes.get("/v1/wikis", openapi_extra=needs("reader"))
def list_wikis(query: PagingQuery, store: TheStore, caller: TheCaller) -> replies.Listing[replies.WikiSummary]:
    """The wikis that the token may read."""
    return wikis.list_wikis(store, caller.wiki, query.cursor, query.limit)


@routes.put(WIKI, openapi_extra=needs("admin"), responses={201: {"model": replies.Wiki}})
def put_wiki(wiki: str, body: wikis.WikiInput, response: Response, store: TheStore, caller: TheCaller) -> replies.Wiki:
    """Creates a wiki (201) or changes it (200). A change of policy affects later writes."""
    reply, created = wikis.put(store, wiki, body, caller.author)
    response.status_code = 201 if created else 200
    return reply


@routes.get(WIKI, openapi_extra=needs("reader"))
def get_wiki(wiki: str, store: TheStore) -> replies.Wiki:
    """The wiki, its counts, and how many entries still wait for a vector."""
    return wikis.describe(store, wiki)


@routes.post(WIKI + "/search", openapi_extra=needs("reader"))
def search_wiki(wiki: str, body: SearchInput, store: TheStore) -> replies.Results:
    """Verified claims and passages of live sources. Never anything retracted."""
    return search.search(store, wiki, body)


@routes.post(
    WIKI + "/retractions",
    status_code=201,
    openapi_extra=needs("reviewer"),
    responses={200: {"model": replies.Affected}},
)
def retract(
    wiki: str,
    body: retractions.RetractionInput,
    query: DryRunQuery,
    response: Response,
    store: TheStore,
    caller: TheCaller,
) -> replies.Affected:
    """Withdraws every version of a source, and the same bytes under any id. 200 if it was already retracted."""
    reply, created = retractions.retract(store, wiki, body, caller.author, query.dry_run)
    response.status_code = 201 if created and not query.dry_run else 200
    return reply


@routes.post(
    WIKI + "/reinstatements",
    status_code=201,
    openapi_extra=needs("reviewer"),
    responses={200: {"model": replies.Affected}},
)
def reinstate(
    wiki: str,
    body: retractions.RetractionInput,
    query: DryRunQuery,
    response: Response,
    store: TheStore,
    caller: TheCaller,
) -> replies.Affected:
    """Undoes the source's latest retraction."""
    response.status_code = 200 if query.dry_run else 201
    return retractions.reinstate(store, wiki, body, caller.author, query.dry_run)
