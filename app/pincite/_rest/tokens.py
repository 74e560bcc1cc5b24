"""Routes for tokens. An admin of one wiki sees and manages that wiki's alone."""

from typing import Annotated

from fastapi import Body, Path, Response

from pincite._rest.guard import PagingQuery, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.tokens import Expiry, NewToken, Token, TokenInput
from pincite._store.access import tokens

routes = router("tokens")
Id = Annotated[int, Path(ge=1, lt=2**31)]


@routes.post("/v1/tokens", status_code=201, openapi_extra=needs(tokens.issue))
def create_token(body: TokenInput, response: Response, store: TheStore, caller: TheCaller) -> NewToken:
    """The token cannot be shown again. It reaches no further, and lasts no longer, than the one that makes it."""
    response.headers["Cache-Control"] = "no-store"
    return tokens.issue(store, caller, body)


@routes.get("/v1/tokens", openapi_extra=needs(tokens.list_tokens))
def list_tokens(query: PagingQuery, store: TheStore, caller: TheCaller) -> replies.Listing[Token]:
    """Oldest first, without their secrets."""
    return tokens.list_tokens(store, caller, query.cursor, query.limit)


@routes.post("/v1/tokens/{id}/expire", openapi_extra=needs(tokens.expire))
def expire_token(
    id: Id, store: TheStore, caller: TheCaller, body: Annotated[Expiry, Body(default_factory=Expiry)]
) -> Token:
    """Brings a token's end forward. 409 if it already ends before the time given."""
    return tokens.expire(store, caller, id, body.expires)


@routes.delete("/v1/tokens/{id}", status_code=204, openapi_extra=needs(tokens.revoke))
def revoke_token(id: Id, store: TheStore, caller: TheCaller) -> None:
    """Makes the token and its browser sessions useless, at once."""
    tokens.revoke(store, caller, id)
