"""The `pincite` program: the command line, and the one command that also opens the REST door."""

import logging
import socket
import threading
from dataclasses import replace
from typing import Annotated

import typer

from pincite._cli.app import app, run
from pincite._cli.output import note
from pincite._core.errors import SetupError
from pincite._store.settings import DEFAULT_HOST, DEFAULT_PORT, Settings


@app.command(rich_help_panel="Run")
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = DEFAULT_HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
) -> None:
    """Serve the REST API, and make vectors in the background."""
    import uvicorn

    from pincite._rest.app import create_app
    from pincite._store.search import upkeep
    from pincite._store.store import Store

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
        stop = threading.Event()
        workers = upkeep.start(store, stop)
        note(
            f"pincite serves {address} (API reference: {address}/docs). For a token: pincite token create --role admin"
        )
        try:
            uvicorn.Server(uvicorn.Config(create_app(store), log_level=logging.INFO)).run([listener])
        except KeyboardInterrupt:
            pass
        finally:
            stop.set()
            for worker in workers:
                worker.join(timeout=10)


def main() -> None:
    run()
