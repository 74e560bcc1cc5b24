"""The id of the request that is being served. Apart from `access`, so that logging imports no web server."""

from contextvars import ContextVar

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
