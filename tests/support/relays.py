"""A relay in front of the server, which can lose or alter replies."""

import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        upstream = HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path.removeprefix("/behind"), body, dict(self.headers))
        response = upstream.getresponse()
        reply = response.status, response.read()
        upstream.close()
        if reply := self.server.alter(*reply):
            self.send_response(reply[0])
            self.end_headers()
            self.wfile.write(reply[1])

    do_GET = do_POST = do_PUT = relay

    def log_message(self, *arguments):
        pass


@contextmanager
def relayed(address, alter):
    """`alter` takes the server's status and body, and gives those to pass on, or None to hang up."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Relay) as server:
        server.upstream, server.alter = address.removeprefix("http://"), alter
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/behind/"
        finally:
            server.shutdown()
