"""Signing in through the provider: the way there, and the way back.

What the way back needs is in a cookie named for the attempt's `state`. So only the browser that began an attempt can
finish it, any server can take it, and each tab can have its own.
"""

import logging
from urllib.parse import parse_qsl, quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse, Response

from pincite._core.model.errors import Forbidden, NotFound, Unauthenticated
from pincite._store.access import sessions
from pincite._store.access.provider_settings import ProviderSettings
from pincite._web import addresses, provider, sign_in
from pincite._web.guard import Routes
from pincite._web.provider import Attempt, ProviderFailed
from pincite._web.visit import Fields, Visit

routes = Routes()
CALLBACK = "/sign-in/callback"
_COOKIE = "pincite_attempt_"
_ATTEMPT_SECONDS = 15 * 60
_TARGET_CHARS = 3_000  # a browser drops a cookie of over 4,096 bytes
_log = logging.getLogger(__name__)


class Starting(Fields):
    next: str = "/"
    afresh: bool = False
    """Has the provider ask who they are, even if it knows."""


class Returning(Fields):
    state: str = ""
    code: str = ""
    error: str | None = None


def provider_settings() -> ProviderSettings | None:
    """Read the settings as the server starts. The provider is not called, so it need not be up."""
    settings = ProviderSettings.from_environment()
    if settings and not settings.mapping:
        _log.warning("PINCITE_OIDC_ROLES is not set, so nobody who signs in through the provider has access.")
    return settings


def _settings(visit: Visit) -> ProviderSettings:
    if visit.provider is None:
        raise NotFound("This server signs nobody in through a provider. Use a token.")
    return visit.provider


def _failed(visit: Visit, target: str, error: Unauthenticated | Forbidden | ProviderFailed) -> Response:
    _log.warning("A sign-in failed. %s", error)
    status = {Unauthenticated: 401, Forbidden: 403, ProviderFailed: 502}[type(error)]
    return sign_in.form(visit, target, str(error), status)


def _as_cookie(attempt: Attempt, target: str) -> str:
    if len(quote(target, safe="")) > _TARGET_CHARS:
        target = "/"
    return urlencode({"nonce": attempt.nonce, "code_verifier": attempt.code_verifier, "next": target})


# A link leads here, and no form: the policy's `form-action` would stop a form's redirect to the provider.
@routes.awaited("/sign-in/provider")
async def go_to_provider(visit: Visit) -> Response:
    asked = visit.query(Starting)
    prompt = "login" if asked.afresh else None
    try:
        address, attempt = await provider.start(_settings(visit), visit.store.base_url + CALLBACK, prompt)
    except (Unauthenticated, ProviderFailed) as error:
        return _failed(visit, asked.next, error)
    response = RedirectResponse(address, 303)
    kept = _as_cookie(attempt, addresses.local(asked.next))
    sign_in.set_cookie(visit, response, _COOKIE + attempt.state, kept, _ATTEMPT_SECONDS, CALLBACK)
    return response


@routes.awaited(CALLBACK)
async def return_from_provider(visit: Visit) -> Response:
    settings, given = _settings(visit), visit.query(Returning)
    if visit.request.method == "HEAD":
        return Response()
    kept = dict(parse_qsl(visit.request.cookies.get(_COOKIE + given.state, "")))
    if not (given.state.isascii() and given.state.isalnum() and kept.keys() == {"nonce", "code_verifier", "next"}):
        if visit.signed_in:  # by Back, or a reload
            return RedirectResponse("/", 303)
        lost = "That sign-in is over, took too long, or began in another browser. Start again, with cookies allowed."
        return _failed(visit, "/", Unauthenticated(lost))
    try:
        if given.error or not given.code:
            raise provider.refusal(given.error)
        attempt = Attempt(state=given.state, nonce=kept["nonce"], code_verifier=kept["code_verifier"])
        person = await provider.identify(settings, visit.store.base_url + CALLBACK, attempt, given.code)
        secret = await run_in_threadpool(sessions.admit, visit.store, person, settings)
        response = await run_in_threadpool(sign_in.enter, visit, secret, kept["next"])
    except (Unauthenticated, Forbidden, ProviderFailed) as error:
        response = _failed(visit, kept["next"], error)
    response.delete_cookie(_COOKIE + given.state, CALLBACK)
    return response
