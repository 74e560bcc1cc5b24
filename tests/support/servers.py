"""Fixtures for the real server on loopback, and a `pincite.Client` of the test's wiki."""

import socket
import threading

import pytest
import uvicorn

import pincite
from pincite._app.server import create_app
from tests.support.callers import new_token


@pytest.fixture(scope="module")
def address(store):
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.MonkeyPatch.context() as patch:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        patch.setenv("no_proxy", "127.0.0.1")
        server = uvicorn.Server(uvicorn.Config(create_app(store), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def token(store, wiki):
    return new_token(store, "reviewer", wiki.name, "app")[1]


@pytest.fixture
def api(address, token, wiki):
    with pincite.Client(address, token, wiki.name) as client:
        yield client
