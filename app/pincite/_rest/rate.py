"""The limit on request rate, in front of every door. A refusal reads no body and asks the database nothing."""

import hashlib
import math
from collections import OrderedDict
from time import monotonic

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pincite._rest.problems import Problem, reply

_REMEMBERED = 100_000
_PROBES = ("/healthz", "/readyz")


class RateLimit:
    """Counts by token once that has been accepted, and until then by address: made-up tokens share one allowance."""

    def __init__(self, app: ASGIApp, per_minute: int) -> None:
        self._app, self._per_minute = app, per_minute
        self._rested_at: OrderedDict[bytes | str, float] = OrderedDict()
        """When each caller will have its whole minute's allowance again."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not self._per_minute or scope["path"] in _PROBES:
            await self._app(scope, receive, send)
            return
        token = hashlib.sha256(Headers(scope=scope).get("authorization", "").encode()).digest()
        caller = token if token in self._rested_at else (scope.get("client") or ("",))[0]
        if wait := self._spend(caller):
            detail = f"The limit is {self._per_minute:,} requests a minute. Try again in {wait} s."
            problem = Problem(
                type="urn:pincite:too-many-requests", title="Too many requests", status=429, detail=detail
            )
            await reply(problem, {"Retry-After": str(wait)})(scope, receive, send)
            return

        async def noting(message: Message) -> None:
            if 200 <= message.get("status", 0) < 300 and scope["path"].startswith(("/v1/", "/mcp")):
                self._rested_at.setdefault(token, 0)
            await send(message)

        await self._app(scope, receive, noting)

    def _spend(self, caller: bytes | str) -> int:
        """The seconds to wait, or 0 if the request may go ahead."""
        now = monotonic()
        rested_at = max(now, self._rested_at.get(caller, 0)) + 60 / self._per_minute
        if rested_at - now > 60.001:
            return math.ceil(rested_at - now - 60)
        self._rested_at[caller] = rested_at
        self._rested_at.move_to_end(caller)
        if len(self._rested_at) > _REMEMBERED:
            self._rested_at.popitem(last=False)
        return 0
