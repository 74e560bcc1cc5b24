"""A stand-in for a language model, which speaks the chat protocol and does `compile`'s three tasks by rote.

A passage's concept is its last heading, and a claim is a sentence of the evidence. A test gives it faults.
"""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pincite._models.chat import Chat, ModelSettings


class Call:
    def __init__(self, request):
        self.request, self.messages = request, request["messages"]
        self.given = json.loads(self.messages[1]["content"])
        self.task = next(task for key, task in _TASKS.items() if key in self.given)
        if len(self.messages) > 2:
            self.task = "mend"
        self.text = self.messages[1]["content"]


_TASKS = {"passages": "read", "titles": "join", "evidence": "write"}


class Reply:
    """Anything but a plain 200 that ends by itself."""

    def __init__(self, content="", finish="stop", status=200, headers=None):
        self.content, self.finish, self.status, self.headers = content, finish, status, headers or {}


def concept_of(passage):
    return passage.get("context", passage["source"]).split(": ")[-1]


def sentences_of(item):
    return [each.lstrip("-* ") for each in re.split(r"(?<=[.!])\s+|\n+", item["text"]) if each.strip()]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        call = Call(json.loads(body))
        self.server.calls.append(call)
        reply = self.server.fault(call)
        if reply is None:
            reply = self.server.honest(call)
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply))
        asked = sum(len(message["content"]) for message in call.messages)
        usage = {"prompt_tokens": asked // 4, "completion_tokens": len(reply.content) // 4}
        if reply.status == 200:
            self.server.spent.append(sum(usage.values()))
        choice = {"message": {"role": "assistant", "content": reply.content}, "finish_reason": reply.finish}
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())

    def log_message(self, *arguments):
        pass


class Writer(ThreadingHTTPServer):
    """`fault` is given each call, and returns a reply in place of the honest one, or None."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls, self.spent, self.synonyms = [], [], []
        self.fault = lambda call: None

    def honest(self, call):
        if call.task == "read":
            passages = call.given["passages"]
            return {
                "concepts": [{"name": concept_of(p), "passages": [p["number"]], "confidence": "high"} for p in passages]
            }
        if call.task == "join":
            titles = call.given["titles"].items()
            groups = ([int(number) for number, title in titles if title in same] for same in self.synonyms)
            return {"groups": [{"same": group} for group in groups if len(group) > 1]}
        if call.task == "mend":
            return {"claims": []}
        evidence = call.given["evidence"]
        claims = [(text, item["number"]) for item in evidence for text in sentences_of(item)]
        return {"claims": [{"text": text, "evidence": [number], "section": "Details"} for text, number in claims]}

    def tasks(self):
        """The tasks of the calls since it was last asked."""
        tasks, self.calls = [call.task for call in self.calls], []
        return tasks

    def handle_error(self, request, address):
        """A client that has given up is no error."""


@contextmanager
def serving_writer():
    with Writer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(name="writer")
def _writer(store, monkeypatch):
    """Gives the store, and any command, the stand-in as its language model."""
    with serving_writer() as server:
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("PINCITE_LLM", "rote")
        monkeypatch.setenv("PINCITE_LLM_URL", server.url)
        monkeypatch.setattr(store, "llm", Chat(ModelSettings("rote", server.url)))
        yield server
