"""An admin's screens for tokens: the list, a new token, and replacing or ending one."""

from starlette.responses import RedirectResponse, Response

from pincite._core.model.errors import Conflict, Forbidden, InvalidInput, NotFound
from pincite._core.model.roles import ROLES
from pincite._schemas.tokens import Expiry, TokenInput
from pincite._store import wikis
from pincite._store.access import tokens
from pincite._web import failures
from pincite._web.guard import Routes
from pincite._web.visit import PER_PAGE, Browsing, Fields, Number, Visit
from pincite._web.wording import validated

routes = Routes()
_EVERY_WIKI = "*"  # typed, so that a field left empty never makes the widest token
_SUGGESTED_WIKIS = 200
_MISTAKES = (InvalidInput, Forbidden, NotFound, Conflict)


class Address(Fields):
    id: Number


def _id(visit: Visit) -> int:
    return validated(Address, visit.request.path_params, "The link").id


def _listed(visit: Visit, problem: str | None = None, status: int = 200) -> Response:
    listing = tokens.list_tokens(visit.store, visit.caller, visit.query(Browsing).cursor, PER_PAGE)
    choices = visit.caller.reach("admin")
    if choices is None:
        every = wikis.list_wikis(visit.store, visit.caller, None, _SUGGESTED_WIKIS).items
        choices = [*(wiki.name for wiki in every), _EVERY_WIKI]
    return visit.show("tokens", status, listing=listing, roles=ROLES, choices=choices, problem=problem)


def _shown(visit: Visit, problem: str | None = None, status: int = 200) -> Response:
    return visit.show("token", status, token=tokens.get(visit.store, visit.caller, _id(visit)), problem=problem)


@routes.get("/tokens", tokens.list_tokens)
def list_tokens(visit: Visit) -> Response:
    return _listed(visit)


@routes.post("/tokens", tokens.issue)
def create_token(visit: Visit) -> Response:
    """Show the token in the reply itself. A redirect would have to carry it, or have it stored."""
    wiki = visit.typed("wiki").strip()
    try:
        if not wiki:
            raise InvalidInput(f"Name the token's wiki, or give `{_EVERY_WIKI}` for every wiki.")
        given = visit.posted(TokenInput, wiki=None if wiki == _EVERY_WIKI else wiki)
        return visit.show("new_token", token=tokens.issue(visit.store, visit.caller, given))
    except _MISTAKES as error:
        return _listed(visit, str(error), failures.described(error)[0])


@routes.get("/tokens/{id}", tokens.get)
def show_token(visit: Visit) -> Response:
    return _shown(visit)


@routes.post("/tokens/{id}/replace", tokens.issue)
def replace_token(visit: Visit) -> Response:
    old = tokens.get(visit.store, visit.caller, _id(visit))
    try:
        given = visit.posted(TokenInput, role=old.role, wiki=old.wiki, name=old.name, replaces=old.id)
        return visit.show("new_token", token=tokens.issue(visit.store, visit.caller, given))
    except _MISTAKES as error:
        return _shown(visit, str(error), failures.described(error)[0])


@routes.post("/tokens/{id}/expire", tokens.expire)
def expire_token(visit: Visit) -> Response:
    try:
        tokens.expire(visit.store, visit.caller, _id(visit), visit.posted(Expiry).expires)
    except _MISTAKES as error:
        return _shown(visit, str(error), failures.described(error)[0])
    return RedirectResponse(f"/tokens/{_id(visit)}", 303)


@routes.post("/tokens/{id}/revoke", tokens.revoke)
def revoke_token(visit: Visit) -> Response:
    tokens.revoke(visit.store, visit.caller, _id(visit))
    return RedirectResponse(f"/tokens/{_id(visit)}", 303)
