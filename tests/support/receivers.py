"""A receiver of webhooks on loopback, and a worker that delivers to it."""

import json
import queue
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pincite._store import background
from pincite._store.events import deliveries
from tests.support.callers import ADMIN


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        server.requests.append((self.path, dict(self.headers), body))
        server.arrived.put(self.path)
        with suppress(OSError):
            if self.path == "/drip":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not server.released.wait(0.02):
                    self.wfile.write(b"z")
                self.wfile.write(b"\r\n\r\n")
                return
            status, headers = server.replies.pop(0) if server.replies else (200, {})
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"the receiver's own words")
            while self.path == "/endless" and not server.released.is_set():
                self.wfile.write(b"z" * 65536)

    def log_message(self, *arguments):
        pass


class Receiver(ThreadingHTTPServer):
    """Answers with its `replies` in turn, and then 200.

    Until it is `released`, /drip never ends its head, nor /endless its body.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests, self.arrived, self.released = [], [], queue.Queue(), threading.Event()

    def events(self, path="/"):
        return [json.loads(body) for asked, _, body in self.requests if asked == path]


@pytest.fixture(name="receiver")
def _receiver(wiki, store, monkeypatch):
    """Its host is allowed. The wiki's webhooks go with it, so that no later test's worker sends to its port."""
    monkeypatch.setattr(store, "webhook_hosts", ("127.0.0.1",))
    monkeypatch.setenv("PINCITE_WEBHOOK_HOSTS", "127.0.0.1")
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.released.set()
        server.shutdown()
    for webhook in wiki.get("/webhooks", (200, 404)).get("items", []):
        wiki.call("DELETE", f"/webhooks/{webhook['id']}", 204)


def deliver(wiki):
    """Send what is due, and return the status of each attempt."""
    return [outcome.status for outcome in deliveries.deliver(wiki.store, ADMIN, wiki.name)]


@contextmanager
def delivering(store):
    stop = threading.Event()
    threads = [background.start(store, stop, job) for job in deliveries.jobs(stop)]
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
