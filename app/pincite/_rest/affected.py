"""Routes for the queue of affected answers."""

from typing import Annotated

from fastapi import Query

from pincite._rest.guard import WIKI, Paging, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.affected import AffectedAnswer, AffectedFilters, Marked, Marking
from pincite._store.retraction import affected

routes = router("answers")


class FindingAffected(Paging, AffectedFilters):
    pass


@routes.get(WIKI + "/affected", openapi_extra=needs(affected.list_answers))
def list_affected(
    wiki: str, query: Annotated[FindingAffected, Query()], store: TheStore, caller: TheCaller
) -> replies.Listing[AffectedAnswer]:
    """The answers that cite something retracted or stale, oldest first."""
    return affected.list_answers(store, caller, wiki, query, query.cursor, query.limit)


@routes.post(WIKI + "/affected/handle", openapi_extra=needs(affected.handle))
def mark_handled(wiki: str, body: Marking, store: TheStore, caller: TheCaller) -> Marked:
    """Takes answers out of the queue, all or none. One that a later retraction or change hits comes back."""
    return affected.handle(store, caller, wiki, body)


@routes.post(WIKI + "/affected/reopen", openapi_extra=needs(affected.reopen))
def reopen_answers(wiki: str, body: Marking, store: TheStore, caller: TheCaller) -> Marked:
    """Puts handled answers back in the queue, all or none."""
    return affected.reopen(store, caller, wiki, body)
