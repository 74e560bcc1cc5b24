"""The MCP server, on standard input and output or over streamable HTTP."""

import secrets
from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

import anyio
from anyio.to_thread import run_sync
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from pincite import __version__
from pincite._core.model import limits
from pincite._core.model.errors import Forbidden
from pincite._core.model.names import shorten
from pincite._core.model.urls import url_id
from pincite._mcp import cite, compiling, reading, wording, writing
from pincite._mcp.agent import Agent
from pincite._store import wikis
from pincite._store.access import tokens
from pincite._store.callers import Caller
from pincite._store.store import Store

_TOOLS = {tool.run.__name__: tool for tool in (*reading.TOOLS, *cite.TOOLS, *writing.TOOLS, *compiling.TOOLS)}
_INSTRUCTIONS = (
    "pincite keeps pages and answers in which every claim cites a span of a source, and refuses what it cannot trace. "
    "Find evidence with search and read_source, then cite the lines that you read. A refusal says what to mend."
)

Context = ServerRequestContext[Any, Any]


def _contracts(store: Store, caller: Caller) -> str:
    names = defaultdict(list)
    for wiki in wikis.list_wikis(store, caller, None, limits.LIST_ITEMS).items:
        names[wiki.contract].append(wiki.name)
    return "".join(f"\nIn {shorten(', '.join(own))}, under {wording.contract(name)}" for name, own in names.items())


def _server(store: Store, caller_of: Callable[[Context], Agent]) -> Server[Any]:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        contracts = await run_sync(_contracts, store, caller_of(context))
        return types.ListToolsResult(tools=[tool.described(contracts) for tool in _TOOLS.values()])

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in _TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {shorten(call.name)!r}.")
        return (await run_sync(_TOOLS[call.name].call, store, caller_of(context), call.arguments or {})).as_mcp()

    handlers: dict[str, Any] = {"on_list_tools": list_tools, "on_call_tool": call_tool}
    return Server("pincite", version=__version__, instructions=_INSTRUCTIONS, **handlers)


def serve_stdio(store: Store, caller: Caller) -> None:
    """Until the client closes standard input."""
    # One user may run several agents, each with a process of its own.
    agent = Agent(**vars(caller), reader=f"stdio:{secrets.token_hex(8)}")
    server = _server(store, lambda _: agent)

    async def serve() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def _refuse_foreign_origin(request: Request, base_url: str) -> None:
    """Only a browser sends an `Origin`. It is never compared with `Host`, which DNS rebinding makes the same."""
    own = {url_id("/".join(base_url.split("/")[:3]))}
    host, port = request.scope.get("server") or (None, None)
    if host in ("127.0.0.1", "::1"):
        own |= {url_id(f"http://{name}:{port}") for name in ("localhost", "127.0.0.1", "[::1]")}
    for origin in request.headers.getlist("origin"):
        if url_id(origin) not in own - {None}:
            raise Forbidden(
                f"A page at {shorten(origin)!r} may not call /mcp. PINCITE_BASE_URL names the one that may."
            )


class _Http:
    """Keeps nothing between requests, so any server can answer."""

    def __init__(self, store: Store) -> None:
        self._store = store
        server = _server(store, lambda context: cast(Request, context.request).scope["pincite.caller"])
        self.transport = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=limits.JSON_BYTES
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        _refuse_foreign_origin(request, self._store.base_url)
        token = tokens.bearer(request.headers.get("authorization", ""))
        caller = await run_sync(tokens.authenticate, self._store, token)
        scope["pincite.caller"] = Agent(**vars(caller), reader=caller.author)
        await self.transport.handle_request(scope, receive, send)


def attach(app: Starlette, store: Store) -> None:
    """Serves /mcp for as long as the application runs, which also words a refused token."""
    http = _Http(store)
    app.router.routes += [Route(path, http) for path in ("/mcp", "/mcp/")]
    app.router.lifespan_context = lambda _: http.transport.run()
