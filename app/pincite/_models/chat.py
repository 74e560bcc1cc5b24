"""An OpenAI-compatible chat endpoint."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pincite._core.model import limits

if TYPE_CHECKING:
    import httpx2

Message = dict[str, str]
"""`role` and `content`."""


@dataclass(frozen=True)
class ModelSettings:
    model: str
    url: str | None = None
    key: str | None = field(default=None, repr=False)


class ModelFailed(Exception):
    """Says why, in words that follow "because". Never holds the key, or the endpoint's own words, which may."""


class Chat:
    def __init__(self, settings: ModelSettings) -> None:
        self.name, self._settings = settings.model, settings

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2

        key = self._settings.key
        if key and not (key.isascii() and key.isprintable()):
            raise ModelFailed(f"the key for {self.name} holds a character that a header cannot")
        timeout = httpx2.Timeout(limits.MODEL_SECONDS, connect=10)
        return httpx2.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=timeout)

    def complete(self, messages: Sequence[Message]) -> str:
        """Return the reply's text, without any reasoning in front of it."""
        request: dict[str, Any] = {"model": self.name, "messages": list(messages)}
        status, body = self._post(request | {"temperature": 0})
        if status == 400 and b"temperature" in body:  # reasoning models take none
            status, body = self._post(request)
        if status != 200:
            raise ModelFailed(f"the endpoint of {self.name} answered {status}")
        try:
            text: str = json.loads(body)["choices"][0]["message"]["content"]
            return re.sub(r"[\x00\ud800-\udfff]", "\ufffd", text.rpartition("</think>")[2].strip())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ModelFailed(f"the endpoint of {self.name} did not send a chat completion") from None

    def _post(self, request: dict[str, Any]) -> tuple[int, bytes]:
        import httpx2

        if not self._settings.url:
            raise ModelFailed(f"no URL is set for {self.name}")
        url = self._settings.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        body, deadline = bytearray(), time.monotonic() + limits.MODEL_SECONDS
        try:
            with self._client.stream("POST", url, json=request) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise ModelFailed(f"the reply of {self.name} took over {limits.MODEL_SECONDS} seconds")
                    if len(body) > limits.MODEL_REPLY_BYTES:
                        raise ModelFailed(f"the reply of {self.name} is over {limits.MODEL_REPLY_BYTES:,} bytes")
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ModelFailed(f"the endpoint of {self.name} does not answer ({type(error).__name__})") from None
        return response.status_code, bytes(body)
