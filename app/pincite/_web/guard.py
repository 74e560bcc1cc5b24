"""What every view does first: session, role, size limit, CSRF. A stranger's body is never read past a few bytes."""

import hmac
from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Message

from pincite._core.model import limits
from pincite._core.model.errors import Forbidden, InvalidInput, PinciteError, TooLarge, Unauthenticated
from pincite._store import wikis
from pincite._store.access import sessions
from pincite._store.callers import Operation, role_of
from pincite._web import addresses, failures, repeats
from pincite._web.repeats import View
from pincite._web.visit import Visit

COOKIE = "pincite_session"
WIKI = "/w/{wiki}"
FORM_BYTES = limits.MIB // 4
_Responder = Callable[[Visit], Awaitable[Response]]
_Runner = Callable[[Visit, View], Awaitable[Response]]


class Routes(list[Route]):
    """Each route names the store operation that it is for, whose role it needs. None lets anyone in."""

    def get(self, path: str, operation: Operation | None) -> Callable[[View], View]:
        return self._add("GET", path, operation, 0, _run)

    def post(
        self,
        path: str,
        operation: Operation | None,
        most_bytes: int = FORM_BYTES,
        *,
        acts: bool = True,
        again: View | None = None,
    ) -> Callable[[View], View]:
        """Add a form. One that `acts` for a caller does so once; `repeats.act_once` says what `again` is for."""
        run = partial(_run_once, again=again) if acts and operation else _run
        return self._add("POST", path, operation, most_bytes, run)

    def awaited(self, path: str) -> Callable[[_Responder], _Responder]:
        """Add a page for anyone that waits on another server, and must hold none of the shared threads meanwhile."""

        def add(view: _Responder) -> _Responder:
            self.append(Route(path, _guarded(view, None, 0), methods=["GET"], name=view.__name__))
            return view

        return add

    def _add(
        self, method: str, path: str, operation: Operation | None, most_bytes: int, run: _Runner
    ) -> Callable[[View], View]:
        def add(view: View) -> View:
            guarded = _guarded(lambda visit: run(visit, view), operation, most_bytes)
            self.append(Route(path, guarded, methods=[method], name=view.__name__))
            return view

        return add


def _guarded(
    respond: _Responder, operation: Operation | None, most_bytes: int
) -> Callable[[Request], Awaitable[Response]]:
    async def guarded(request: Request) -> Response:
        visit = Visit(request, secret=request.cookies.get(COOKIE, ""))
        return await _serve(visit, respond, operation, most_bytes)

    return guarded


async def _run(visit: Visit, view: View) -> Response:
    return await run_in_threadpool(view, visit)


async def _run_once(visit: Visit, view: View, again: View | None) -> Response:
    if "nonce" not in visit.form:
        return await _run(visit, view)
    return await repeats.act_once(visit, view, again)


async def _serve(visit: Visit, respond: _Responder, operation: Operation | None, most_bytes: int) -> Response:
    request = visit.request
    try:
        await run_in_threadpool(_admit, visit, operation)
        if request.method == "POST":
            visit.form = await _read_form(request, most_bytes)
            _check_origin(visit)
        return await respond(visit)
    except PinciteError as error:
        if isinstance(error, Unauthenticated) and request.method != "POST":
            target = quote(request.scope["path"]) + addresses.query_of(request.scope)
            return RedirectResponse(addresses.with_query("/sign-in", next=None if target == "/" else target), 303)
        return failures.shown(visit, error)
    finally:
        await visit.form.close()


def _admit(visit: Visit, operation: Operation | None) -> None:
    visit.signed_in = sessions.find(visit.store, visit.secret, visit.provider) if visit.secret else None
    if operation is None:
        return
    if wiki := visit.request.path_params.get("wiki"):
        visit.wiki = wikis.get(visit.store, visit.caller, wiki).name
        visit.signed_in = visit.caller.within(wiki)
    # The operation checks this too, but by then the form would have been read.
    visit.caller.require(role_of(operation), wiki)


async def _read_form(request: Request, limit: int) -> FormData:
    too_large, size = TooLarge("The form", limit, "bytes"), 0
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared[:30]) > limit:
        raise too_large

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    try:
        form = Request(request.scope, receive).form
        return await form(max_files=limits.SOURCES_PER_BATCH, max_fields=limits.CLAIMS, max_part_size=limit)
    except ClientDisconnect:
        raise InvalidInput("The connection closed before the whole form came.") from None
    except (HTTPException, ValueError) as error:
        raise InvalidInput(f"The form cannot be read: {getattr(error, 'detail', error)}") from None


def _check_origin(visit: Visit) -> None:
    # Another port of the same host shares this one's cookies, and could have set them.
    own_page = visit.request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
    sent = visit.typed("csrf").encode(errors="replace")
    if not (own_page and visit.secret and hmac.compare_digest(sent, visit.csrf.encode())):
        raise Forbidden("The form is from another site or an earlier sign-in. Go back, reload it and send it again.")
