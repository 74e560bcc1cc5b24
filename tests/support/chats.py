"""A local OpenAI-compatible chat server that replies from a script."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"])
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        reply = reply() if callable(reply) else reply
        if isinstance(reply, int):
            self.send_error(reply, f"Refused {self.headers['Authorization']}")
            return
        content = reply if isinstance(reply, str) else json.dumps({"claims": reply})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *arguments):
        pass


class ScriptedChat(ThreadingHTTPServer):
    """A reply is text, a list of claims, a status, or a function that gives one. The last is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests = [], []

    def handle_error(self, request, address):
        """A client that has given up is no error."""
