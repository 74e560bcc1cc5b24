"""Gives each request an id, and logs and counts it, at any door. No query string, header or body is logged."""

import logging
import re
import secrets
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pincite._rest.monitoring import QUIET, Metrics
from pincite._rest.request_id import request_id

_HARMLESS = re.compile(r"(?!.*pin_)[\w.:=+/-]{1,128}", re.ASCII)
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PATCH")
_LONGEST_PATH = 1_000
_log = logging.getLogger(__name__)


class Access:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        own = given if _HARMLESS.fullmatch(given) else secrets.token_hex(8)
        # Never reset: each request has a context of its own, in which the server logs a fault after this has returned.
        request_id.set(own)
        status, began = 500, time.perf_counter()

        async def with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message = {**message, "headers": [*message.get("headers", ()), (b"x-request-id", own.encode())]}
            await send(message)

        try:
            with self._metrics.in_flight.track_inprogress():
                await self._app(scope, receive, with_id)
        finally:
            self._note(scope, status, time.perf_counter() - began)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from fixed sets, so that no client can make the metrics grow.
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "other").replace(":path}", "}")
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.seconds.labels(method, route).observe(seconds)
        if route in QUIET and status == 200:
            return
        caller = scope.get("state", {}).get("caller") or scope.get("pincite.caller")
        fields = {
            "method": method,
            "path": scope["path"][:_LONGEST_PATH],
            "status": status,
            "ms": round(seconds * 1000, 1),
            "author": caller and caller.author,
            "client": (scope.get("client") or (None,))[0],
        }
        _log.info("request", extra={"fields": fields})
