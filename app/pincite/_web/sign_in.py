"""Signing in, by a token or by the link that `pincite serve` prints, and signing out."""

import secrets

from starlette.responses import RedirectResponse, Response

from pincite._core.model.errors import Unauthenticated
from pincite._store.access import sessions
from pincite._store.callers import Caller
from pincite._store.store import Store
from pincite._web import addresses
from pincite._web.guard import COOKIE, Routes
from pincite._web.visit import Fields, Visit

routes = Routes()


class SignIn(Fields):
    next: str = "/"
    code: str | None = None
    token: str = ""
    spent: bool = False


def link(store: Store, caller: Caller, wiki: str | None = None) -> str:
    code = sessions.invite(store, caller)
    return addresses.with_query(f"{store.base_url}/sign-in", code=code, next=wiki and addresses.address(wiki))


def set_cookie(visit: Visit, response: Response, name: str, value: str, seconds: int, path: str = "/") -> None:
    secure = visit.request.scope["scheme"] == "https" or visit.store.base_url.startswith("https:")
    # Under Strict, a citation's link from another site, or the way back from the provider, would arrive without it.
    response.set_cookie(name, value, seconds, path=path, secure=secure, httponly=True, samesite="lax")


def _with_cookie(visit: Visit, response: Response, secret: str) -> Response:
    set_cookie(visit, response, COOKIE, secret, int(sessions.LASTS.total_seconds()))
    return response


def enter(visit: Visit, secret: str, target: str) -> Response:
    if visit.signed_in:
        sessions.end(visit.store, visit.secret)
    return _with_cookie(visit, RedirectResponse(addresses.local(target), 303), secret)


def form(visit: Visit, target: str, problem: str | None, status: int = 200) -> Response:
    # Until a sign-in replaces it, the cookie stands for nobody, and only keys the form's CSRF token.
    fresh = not visit.secret
    visit.secret = visit.secret or secrets.token_urlsafe(32)
    response = visit.show("sign_in", status, status=status, next=addresses.local(target), problem=problem)
    return _with_cookie(visit, response, visit.secret) if fresh else response


@routes.get("/sign-in", None)
def ask_for_token(visit: Visit) -> Response:
    asked = visit.query(SignIn)
    if asked.code is None:
        spent = "That link has been used, or has expired. Restart `pincite serve` for another, or use a token."
        return form(visit, asked.next, spent if asked.spent else None)
    visit.request.scope["query_string"] = b""  # the server writes its access log from this
    if visit.request.method == "HEAD":
        return Response()
    try:
        return enter(visit, sessions.accept(visit.store, asked.code), asked.next)
    except Unauthenticated:
        again = addresses.with_query("/sign-in", spent=1, next=asked.next)
        return RedirectResponse(addresses.local(asked.next) if visit.signed_in else again, 303)


@routes.post("/sign-in", None, most_bytes=32 * 1024)
def sign_in(visit: Visit) -> Response:
    given = visit.posted(SignIn)
    try:
        return enter(visit, sessions.begin(visit.store, given.token.strip()), given.next)
    except Unauthenticated as error:
        return form(visit, given.next, str(error), 401)


@routes.post("/sign-out", None, most_bytes=1024)
def sign_out(visit: Visit) -> Response:
    sessions.end(visit.store, visit.secret)
    response = RedirectResponse("/sign-in", 303, {"Clear-Site-Data": '"storage"'})  # unsaved drafts
    response.delete_cookie(COOKIE)
    return response
