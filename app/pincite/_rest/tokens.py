"""Routes for tokens. An admin of one wiki sees and manages that wiki's alone."""

from typing import Annotated

from fastapi import Body, Path, Response

from pincite._rest.guard import PagingQuery, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._store.access import tokens

routes = router("tokens")
Id = Annotated[int, Path(ge=1, lt=2**31)]


@routes.post("/v1/tokens", status_code=201, openapi_extra=needs("admin"))
def create_token(body: tokens.TokenInput, response: Response, store: TheStore, caller: TheCaller) -> tokens.NewToken:
    """The token cannot be shown again. It reaches no further, and lasts no longer, than the one that makes it."""
    response.headers["Cache-Control"] = "no-store"
    return tokens.issue(store, body, caller)


@routes.get("/v1/tokens", openapi_extra=needs("admin"))
def list_tokens(query: PagingQuery, store: TheStore, caller: TheCaller) -> replies.Listing[tokens.Token]:
    """Oldest first, without their secrets."""
    found = tokens.list_tokens(store, caller.wiki, replies.after_number(query.cursor), query.limit + 1)
    return replies.listing(found, query.limit, lambda token: str(token.id))


@routes.post("/v1/tokens/{id}/expire", openapi_extra=needs("admin"))
def expire_token(
    id: Id, store: TheStore, caller: TheCaller, body: Annotated[tokens.Expiry, Body(default_factory=tokens.Expiry)]
) -> tokens.Token:
    """Brings a token's end forward. 409 if it already ends before the time given."""
    return tokens.expire(store, id, body.expires, caller)


@routes.delete("/v1/tokens/{id}", status_code=204, openapi_extra=needs("admin"))
def revoke_token(id: Id, store: TheStore, caller: TheCaller) -> None:
    """Makes the token and its browser sessions useless, at once."""
    tokens.revoke(store, id, caller.author, caller.wiki)
