"""The `pincite` program: the command line, and the commands that also open the doors that speak HTTP."""

import logging
import socket
import sys
from contextlib import ExitStack
from dataclasses import replace
from enum import StrEnum
from typing import Annotated, Literal

import typer

from pincite._app import logs, running
from pincite._cli.app import app, run
from pincite._cli.context import operator, user_name
from pincite._cli.output import note
from pincite._core.model.errors import SetupError
from pincite._store.callers import Caller
from pincite._store.settings import DEFAULT_HOST, DEFAULT_PORT, Settings


class LogFormat(StrEnum):
    AUTO = "auto"
    JSON = "json"
    TEXT = "text"


_Logs = Annotated[
    LogFormat,
    typer.Option(envvar="PINCITE_LOG_FORMAT", case_sensitive=False, help="`auto` is text on a terminal, else JSON."),
]
_Host = Annotated[str, typer.Option(help="The address to listen on.")]
_Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]


@app.command(rich_help_panel="Run")
def serve(
    host: _Host = DEFAULT_HOST,
    port: _Port = DEFAULT_PORT,
    worker: Annotated[bool, typer.Option(help="Do the work of `pincite worker` too.")] = True,
    link: Annotated[bool, typer.Option(help="Print a link that signs you in as an admin.")] = True,
    log_format: _Logs = LogFormat.AUTO,
) -> None:
    """Serve the web app, REST and MCP, and do a worker's jobs in the background. Prints a link that signs you in."""
    _serve(host, port, works=worker, invites=link, log_format=log_format)


@app.command("demo", rich_help_panel="Run")
def demo_and_serve(
    then_serve: Annotated[
        bool, typer.Option("--serve", help="Then serve the web app, with a link to the wiki.")
    ] = False,
    host: _Host = DEFAULT_HOST,
    port: _Port = DEFAULT_PORT,
) -> None:
    """Show the main job on a bundled example: refuse, write, search, answer, retract, audit, prove."""
    from pincite._cli.demo import demo

    wiki = demo()
    if then_serve:
        _serve(host, port, wiki)


@app.command(rich_help_panel="Run")
def worker(log_format: _Logs = LogFormat.AUTO) -> None:
    """Do the background jobs of servers with --no-worker, such as vectors, scores and webhooks. Any number may run."""
    from pincite._app import worker
    from pincite._store.store import Store

    _start_log(log_format)
    settings = Settings.from_environment()
    with Store(settings) as store, worker.running(store, settings):
        running.wait(lambda: logging.getLogger("pincite").info("The worker runs."))


def _start_log(format: LogFormat) -> None:
    logs.start(as_json=format is LogFormat.JSON or (format is LogFormat.AUTO and not sys.stderr.isatty()))


def _serve(
    host: str,
    port: int,
    wiki: str | None = None,
    works: bool = True,
    invites: bool = True,
    log_format: LogFormat = LogFormat.AUTO,
) -> None:
    from pincite._app import worker
    from pincite._app.server import create_app
    from pincite._store.store import Store
    from pincite._web.sign_in import link

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError) as error:
        raise SetupError(f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port.") from None
    # asyncio sets this only on sockets of its own making, and without it each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = {"0.0.0.0": DEFAULT_HOST, "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{name}:{listener.getsockname()[1]}"
    settings = Settings.from_environment()
    with listener, Store(replace(settings, base_url=settings.base_url or address)) as store, ExitStack() as stack:
        application, invitation = create_app(store, settings.rate_limit), invites and link(store, operator(), wiki)

        def begin() -> None:
            token = "For a token: pincite token create --role admin"
            note(f"pincite serves {address} (API reference: {address}/docs). {token}")
            if invitation:
                note(f"Sign in as an admin, once and within an hour: {invitation}")
            _start_log(log_format)
            stack.enter_context(worker.running(store, settings, with_upkeep=works))

        running.serve(application, listener, begin)


@app.command(rich_help_panel="Run")
def mcp(
    role: Annotated[Literal["reader", "app", "editor"], typer.Option(help="What the agent may do.")] = "editor",
    wiki: Annotated[str | None, typer.Option(help="Limit the agent to this wiki.")] = None,
) -> None:
    """Serve MCP on standard input and output, for an agent's client to start."""
    from pincite._app import worker
    from pincite._mcp.server import serve_stdio
    from pincite._store import wikis
    from pincite._store.store import Store

    settings = Settings.from_environment()
    with Store(settings) as store:
        caller = Caller(f"mcp:{user_name()}", role, wiki and wikis.get(store, operator(), wiki).name)
        with worker.running(store, settings, agent=caller):
            serve_stdio(store, caller)


def main() -> None:
    run()
