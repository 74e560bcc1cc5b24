"""The two routes that destroy."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from pincite._rest.guard import WIKI, DryRun, DryRunQuery, TheCaller, TheStore, needs, router
from pincite._store.retraction import erasures, retractions

routes = router("erasures")


class Dropping(DryRun):
    confirm: str = Field(description="The wiki's name again.")


@routes.post(
    WIKI + "/erasures", status_code=201, openapi_extra=needs("admin"), responses={200: {"model": erasures.Erasure}}
)
def erase(
    wiki: str,
    body: retractions.RetractionInput,
    query: DryRunQuery,
    response: Response,
    store: TheStore,
    caller: TheCaller,
) -> erasures.Erasure:
    """Retracts a source for good and destroys its text. Lists what repeats its words. 200 if it was already erased."""
    reply, created = erasures.erase(store, wiki, body, caller.author, query.dry_run)
    response.status_code = 201 if created and not query.dry_run else 200
    return reply


@routes.delete(WIKI, openapi_extra=needs("admin"))
def drop_wiki(wiki: str, query: Annotated[Dropping, Query()], store: TheStore, caller: TheCaller) -> erasures.Dropped:
    """Destroys the wiki, with its history and its tokens."""
    return erasures.drop_wiki(store, wiki, query.confirm, caller.author, query.dry_run)
