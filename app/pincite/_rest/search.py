"""The route that searches."""

from pincite._rest.guard import WIKI, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.search import SearchInput
from pincite._store.search import query as search

routes = router("wikis")


@routes.post(WIKI + "/search", openapi_extra=needs(search.search))
def search_wiki(wiki: str, body: SearchInput, store: TheStore, caller: TheCaller) -> replies.Results:
    """Verified claims and passages of live sources. Never anything retracted."""
    return search.search(store, caller, wiki, body)
