"""Runs a server or a worker until it is told to stop."""

import socket
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from pincite._cli.signals import stopped_by

if TYPE_CHECKING:
    from starlette.types import ASGIApp

_FINISH_SECONDS = 60


def serve(application: "ASGIApp", listener: socket.socket, announce: Callable[[], None]) -> None:
    """Then takes no more requests, and finishes those in flight."""
    import uvicorn

    # After each statement, a request would otherwise wait 5 ms for a busy thread to give up the interpreter's lock.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(application, log_config=None, access_log=False, timeout_graceful_shutdown=_FINISH_SECONDS)
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has finished, which would end the process before anything is given back.
    with stopped_by(lambda: setattr(server, "should_exit", True)):
        announce()
        server.run([listener])


def wait(announce: Callable[[], None]) -> None:
    stop = threading.Event()
    with stopped_by(stop.set):
        announce()
        stop.wait()
