"""A local OpenAI-compatible chat server that judges by looking for the claim in the evidence."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pincite._core.model.judging import Pair
from pincite._models import judge
from pincite._models.nli import NliBackend


def by_containment(claim, evidence):
    score = 2 if claim in evidence else 1 if claim.split()[0] in evidence else 0
    return json.dumps({"score": score})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = json.loads(request["messages"][-1]["content"])
        server.asked.append(asked)
        server.requests.append(request | {"key": self.headers["Authorization"]})
        reply = server.reply(**asked) if server.status == 200 else server.status
        if isinstance(reply, int):
            self.send_error(reply)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *arguments):
        pass


class JudgeEndpoint(ThreadingHTTPServer):
    """`reply` gives the model's words, or a status to fail with."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.status, self.reply, self.asked, self.requests = 200, by_containment, [], []


@pytest.fixture(name="judge_endpoint")
def _judge_endpoint(monkeypatch):
    """The server, named in the environment as the judge."""
    with JudgeEndpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for name, value in {"": "reader", "_URL": server.url, "_KEY": "secret"}.items():
            monkeypatch.setenv(f"PINCITE_JUDGE{name}", value)
        yield server
        server.shutdown()


class Agreeable:
    """Stands in for the default model, and finds every claim supported. Most tests are about something else."""

    name, identity, window = "agreeable", "agreeable", 2**40

    def statements(self, claim):
        return [claim]

    def reads(self, pair):
        return True

    def read(self, readings):
        return [2] * len(readings)


@pytest.fixture(name="agreeable_judge", scope="session", autouse=True)
def _agreeable_judge():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judge, "NliBackend", lambda model: Agreeable() if model == "nli" else NliBackend(model))
        yield


@cache
def default_judge():
    """Return the real default judge, with its model loaded."""
    loaded = judge.Judge(NliBackend("nli"))
    assert loaded.score([Pair("It rains.", "It rains.")]) == [2]
    return loaded


@pytest.fixture(name="real_judge")
def _real_judge(monkeypatch):
    """Gives the real default judge to every store that is opened from now on."""
    monkeypatch.setattr(judge, "load", lambda settings: default_judge())
    return default_judge()
