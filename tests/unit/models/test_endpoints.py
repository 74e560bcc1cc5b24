"""Chat and embeddings endpoints as providers run them: retries, URLs, proxies and the forms of a reply."""

import json
import socket
import threading
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from pincite._core.model import limits
from pincite._models import endpoint
from pincite._models.chat import Chat, ModelFailed, ModelSettings, ReplyCutOff, ReplyEmpty, ReplyFiltered, Usage
from pincite._models.embedder import EndpointEmbedder, NoEmbedder
from pincite._models.embedder_settings import EmbedderSettings

NOW = 1_800_000_000
USAGE = {"prompt_tokens": 7, "completion_tokens": 2}


def said(content, reason="stop", usage=USAGE, **message):
    return 200, {"choices": [{"message": {"content": content, **message}, "finish_reason": reason}], "usage": usage}


def rows(*indices):
    """The nth row's vector has a 1 in the nth place."""
    data = [{"embedding": [int(n == at) for n in range(len(indices))]} | index for at, index in enumerate(indices)]
    return 200, {"data": data}


class Provider(BaseHTTPRequestHandler):
    """A reply is a status, a body and any headers. None drops the connection. The last is repeated."""

    def do_POST(self):
        replies = self.server.replies
        self.server.paths.append(self.path)
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if reply := replies.pop(0) if len(replies) > 1 else replies[0]:
            self.send_response(reply[0])
            for header in reply[2:]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

    def log_message(self, *arguments):
        pass


class BehindSocks(Provider):
    """Takes a SOCKS5 connection, and then answers it itself."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\5\0")
        self.server.port_asked = int.from_bytes(self.rfile.read(10)[-2:])
        self.wfile.write(b"\5\0\0\1" + socket.inet_aton("127.0.0.1") + b"\0\0")
        super().handle()


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url, server.paths, server.requests = f"http://127.0.0.1:{server.server_port}", [], []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def provider(monkeypatch):
    for name in ("all_proxy", "http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with serving(Provider) as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait, on a clock that only waiting moves."""
    waited = []
    clock = SimpleNamespace(sleep=waited.append, monotonic=lambda: sum(waited), time=lambda: NOW + sum(waited))
    for module in (endpoint.__name__, "pincite._core.model.retry_after", "tenacity", "tenacity.nap"):
        monkeypatch.setattr(f"{module}.time", clock)
    return waited


@pytest.fixture
def chat(provider):
    return Chat(ModelSettings("m", provider.url))


@pytest.fixture
def embedder(provider):
    return EndpointEmbedder(EmbedderSettings("m", provider.url))


@pytest.mark.parametrize("failure", [(408, {}), (429, {}), (500, {}), (502, {}), (529, {}), None])
def test_a_passing_failure_is_tried_again(provider, chat, embedder, failure):
    provider.replies = [failure, failure, said("Yes."), failure, failure, rows({})]
    assert (chat.complete([]).text, list(embedder.passages(["a"])[0])) == ("Yes.", [1])


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (401, 1), (307, 1), (503, limits.MODEL_ATTEMPTS)])
def test_a_lasting_failure_is_named_without_the_endpoints_words(provider, chat, status, tries):
    provider.replies = [(status, {"error": "hunter2"})]
    with pytest.raises(ModelFailed, match=f"^the endpoint of m answered {status}$"):
        chat.complete([])
    assert len(provider.requests) == tries


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("1.5", 1.5), (formatdate(NOW + 9, usegmt=True), 9), (formatdate(NOW - 9, usegmt=True), 0)]
    + [(nonsense, 0) for nonsense in ("soon", "-3", "nan", "Mon, 01 Jan 99999 00:00:00 GMT")],
)
def test_retry_after_is_waited_for(provider, chat, waits, header, seconds):
    provider.replies = [(429, {}, ("Retry-After", header)), said("Yes.")]
    assert (chat.complete([]).text, waits) == ("Yes.", [seconds])


@pytest.mark.parametrize(
    ("header", "pause"), [("100", 100), ("9" * 400, limits.MODEL_PAUSE_SECONDS)], ids=["100", "huge"]
)
def test_a_long_retry_after_fails_at_once_and_holds_for_later_calls(provider, chat, waits, header, pause):
    provider.replies = [(429, {}, ("Retry-After", header)), said("Yes.")]
    for _ in range(2):
        with pytest.raises(ModelFailed, match="429"):
            chat.complete([])
    assert (len(provider.requests), waits) == (1, [])
    waits.append(pause)
    assert chat.complete([]).text == "Yes."


def test_a_query_does_not_wait_as_long_as_a_batch(provider, embedder, waits):
    provider.replies = [(429, {}, ("Retry-After", "10")), rows({})]
    with pytest.raises(NoEmbedder, match="busy"):
        embedder.query("a")
    assert (len(embedder.passages(["a"])), waits) == (1, [10])


@pytest.mark.parametrize("path", ["/d%2F1", "/d%2F1/", "/d%2F1{}"])
def test_a_urls_query_is_kept(provider, path):
    provider.replies, query = [said("Yes."), rows({})], "?api-version=2024-10-21&to=a/"
    Chat(ModelSettings("m", provider.url + path.format("/chat/completions") + query)).complete([])
    EndpointEmbedder(EmbedderSettings("m", provider.url + path.format("/embeddings") + query)).query("a")
    assert provider.paths == [f"/d%2F1/chat/completions{query}", f"/d%2F1/embeddings{query}"]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_is_used(provider, chat, embedder, monkeypatch, scheme):
    with serving(BehindSocks) as proxy:
        proxy.replies = [said("Yes."), rows({})]
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("http", scheme))
        assert (chat.complete([]).text, list(embedder.query("a"))) == ("Yes.", [1])
    assert (proxy.port_asked, provider.requests) == (provider.server_port, [])


def test_a_proxy_that_cannot_be_used_is_named_and_not_gone_round(provider, chat, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", provider.url.replace("http://", "socks4://me:hunter2@"))
    with pytest.raises(ModelFailed, match="ALL_PROXY") as failed:
        chat.complete([])
    assert ("hunter2" in str(failed.value), provider.requests) == (False, [])


THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "No?"}]}


@pytest.mark.parametrize(
    "reply",
    [
        said([THINKING, {"type": "text", "text": "Ye"}, {"type": "text", "text": "s."}]),
        said("<think>No?</think>\nYes.", "eos"),
        said("Yes.", None, reasoning_content="No?", refusal=None),
    ],
)
def test_the_text_is_read_without_the_thinking(provider, chat, reply):
    provider.replies = [reply]
    assert chat.complete([]).text == "Yes."


@pytest.mark.parametrize(
    ("usage", "read"),
    [
        ({"prompt_tokens": 0, "total_tokens": 0}, None),
        (USAGE, Usage(7, 2)),
        (USAGE | {"total_tokens": 30}, Usage(7, 23)),
        (None, None),
        ({"prompt_tokens": None}, None),
    ],
)
def test_usage_is_given_where_the_endpoint_gives_it(provider, chat, usage, read):
    provider.replies = [said("Yes.", usage=usage)]
    assert chat.complete([]).usage == read


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (said("Yes, unless", "length"), ReplyCutOff),
        (said(None, "length"), ReplyCutOff),
        (said("Yes, unless", "model_length"), ReplyCutOff),
        (said("<think>Perhaps yes"), ReplyCutOff),
        (said("Yes, and", "content_filter"), ReplyFiltered),
        (said(None, refusal="I cannot."), ReplyFiltered),
        (said("<think>Hm.</think> "), ReplyEmpty),
        (said([THINKING]), ReplyEmpty),
        (said(None), ReplyEmpty),
    ],
)
def test_an_unusable_reply_is_a_named_failure_with_its_usage(provider, chat, reply, failure):
    provider.replies = [reply]
    with pytest.raises(failure) as failed:
        chat.complete([])
    assert (failed.value.usage, len(provider.requests)) == (Usage(7, 2), 1)


def test_a_filtered_prompt_is_a_named_failure(provider, chat):
    provider.replies = [(400, {"error": {"code": "content_filter"}})]
    with pytest.raises(ReplyFiltered):
        chat.complete([])


def test_a_model_that_takes_no_temperature_is_asked_without(provider, chat):
    provider.replies = [(400, {"error": {"param": "temperature"}}), said("Yes.")]
    assert (chat.complete([]).text, ["temperature" in sent for sent in provider.requests]) == ("Yes.", [True, False])


@pytest.mark.parametrize("body", [None, [], {"choices": []}, {"choices": [3]}, said(3)[1], said(["a"])[1]])
def test_what_is_no_completion_is_a_failure(provider, chat, body):
    provider.replies = [(200, body)]
    with pytest.raises(ModelFailed, match="did not send a chat completion"):
        chat.complete([])


@pytest.mark.parametrize(
    ("indices", "order"),
    [(({}, {"index": 1}), [0, 1]), (({"index": None}, {}), [0, 1]), (({"index": 1}, {"index": 0}), [1, 0])],
)
def test_vectors_go_by_index_or_else_by_position(provider, embedder, indices, order):
    provider.replies = [rows(*indices)]
    assert [vector.argmax() for vector in embedder.passages(["a", "b"])] == order
    assert provider.requests == [{"model": "m", "input": ["a", "b"]}]  # Voyage refuses `encoding_format: "float"`


@pytest.mark.parametrize("reply", [rows({}), rows({"index": 1}, {"index": 1}), rows({}, {"index": 2}), (200, {})])
def test_vectors_that_do_not_fit_the_texts_are_refused(provider, embedder, reply):
    provider.replies = [reply]
    with pytest.raises(ValueError, match="the endpoint"):
        embedder.passages(["a", "b"])
