"""The web app as an ASGI application, and which requests are its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pincite._store.store import Store
from pincite._web import (
    affected,
    cite,
    claims,
    compiling,
    documents,
    editor,
    failures,
    forwarding,
    packs,
    people,
    receipts,
    reference,
    repins,
    retraction,
    reviews,
    search,
    sign_in,
    sources,
    tokens,
    uploads,
    webhooks,
    wikis,
)
from pincite._web.guard import COOKIE

_OWN = ("", "w", "static", "sign-in", "sign-out", "tokens", "docs")
_FOR_PROGRAMS = ("v1", "healthz", "readyz", "metrics", "openapi.json", "mcp")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def takes(scope: Scope) -> bool:
    """Its own paths, a browser that follows a link into the API, and a browser that is lost."""
    if scope["type"] != "http":
        return False
    request, first = Request(scope), scope["path"].removeprefix("/").partition("/")[0]
    if first in _OWN:
        return True
    if "authorization" in request.headers or request.method not in ("GET", "HEAD"):
        return False
    wants_a_page = "text/html" in request.headers.get("accept", "")
    if forwarding.LINKED.match(scope["path"]):
        return wants_a_page or COOKIE in request.cookies
    return wants_a_page and first not in _FOR_PROGRAMS


def create_app(store: Store, openapi: Callable[[], dict[str, Any]]) -> ASGIApp:
    queues = reviews, repins, claims, affected
    proofs = receipts, packs
    writing = uploads, editor, cite, compiling
    access = sign_in, people, tokens
    modules = *access, wikis, documents, sources, *writing, search, *queues, retraction, *proofs, forwarding, reference
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    pages = Starlette(
        routes=[*(route for module in (*modules, webhooks) for route in module.routes), static],
        exception_handlers={HTTPException: failures.page, Exception: failures.page},
    )
    pages.router.redirect_slashes = False
    pages.state.store, pages.state.openapi = store, openapi
    pages.state.provider = people.provider_settings()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                for name, value in (*_HEADERS.items(), ("Cache-Control", caching)):
                    headers.setdefault(name, value)
            await send(message)

        await pages(scope, receive, with_headers)

    return app
