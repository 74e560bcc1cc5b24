"""The `pincite` program: the command line, and the commands that also open the doors that speak HTTP."""

import logging
import socket
import threading
from dataclasses import replace
from typing import Annotated, Literal

import typer

from pincite._cli import demo
from pincite._cli.app import app, run
from pincite._cli.context import author
from pincite._cli.output import note
from pincite._core.errors import SetupError
from pincite._store.settings import DEFAULT_HOST, DEFAULT_PORT, Settings

_Host = Annotated[str, typer.Option(help="The address to listen on.")]
_Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]


@app.command(rich_help_panel="Run")
def serve(host: _Host = DEFAULT_HOST, port: _Port = DEFAULT_PORT) -> None:
    """Serve the web app, REST and MCP, and make vectors in the background. Prints a link that signs you in."""
    _serve(host, port)


@app.command("demo", rich_help_panel="Run", help=demo.demo.__doc__)
def demo_and_serve(
    then_serve: Annotated[
        bool, typer.Option("--serve", help="Then serve the web app, with a link to the wiki.")
    ] = False,
    host: _Host = DEFAULT_HOST,
    port: _Port = DEFAULT_PORT,
) -> None:
    wiki = demo.demo()
    if then_serve:
        _serve(host, port, wiki)


def _serve(host: str, port: int, wiki: str | None = None) -> None:
    import uvicorn

    from pincite._server import create_app
    from pincite._store.search import upkeep
    from pincite._store.store import Store
    from pincite._web.signing_in import link

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError) as error:
        raise SetupError(f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port.") from None
    # asyncio sets this only on sockets of its own making, and without it each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = {"0.0.0.0": DEFAULT_HOST, "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{name}:{listener.getsockname()[1]}"
    settings = Settings.from_environment()
    with listener, Store(replace(settings, base_url=settings.base_url or address)) as store:
        application = create_app(store, settings.rate_limit)
        invitation, stop = link(store, author(), wiki), threading.Event()
        workers = upkeep.start(store, stop)
        note(
            f"pincite serves {address} (API reference: {address}/docs). For a token: pincite token create --role admin"
        )
        note(f"Sign in as an admin, once and within an hour: {invitation}")
        try:
            uvicorn.Server(uvicorn.Config(application, log_level=logging.INFO)).run([listener])
        except KeyboardInterrupt:
            pass
        finally:
            stop.set()
            for worker in workers:
                worker.join(timeout=10)


@app.command(rich_help_panel="Run")
def mcp(
    role: Annotated[Literal["reader", "app", "editor"], typer.Option(help="What the agent may do.")] = "editor",
    wiki: Annotated[str | None, typer.Option(help="Limit the agent to this wiki.")] = None,
) -> None:
    """Serve MCP on standard input and output, for an agent's client to start."""
    from pincite._mcp.server import serve_stdio
    from pincite._store import tokens, wikis
    from pincite._store.search import upkeep
    from pincite._store.store import Store

    with Store(Settings.from_environment()) as store:
        caller = tokens.Caller(author().replace("cli:", "mcp:", 1), role, wiki and wikis.load(store, wiki).name)
        stop = threading.Event()
        workers = upkeep.start(store, stop)
        try:
            serve_stdio(store, caller)
        finally:
            stop.set()
            for worker in workers:
                worker.join(timeout=1)


def main() -> None:
    run()
