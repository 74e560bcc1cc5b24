"""The one way to call a model's endpoint, and to try again."""

import json
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pincite._core.model import limits
from pincite._core.model.retry_after import seconds_to_wait

if TYPE_CHECKING:
    import httpx2
    import tenacity

_BACKOFF_SECONDS, _MOST_BACKOFF_SECONDS = 0.25, 30


@dataclass(frozen=True)
class ModelSettings:
    model: str
    url: str | None = None
    key: str | None = field(default=None, repr=False)


class ModelFailed(Exception):
    """Says why, in words that follow "because". Never holds the key, or the endpoint's own words, which may."""


class EndpointFailed(ModelFailed):
    """The endpoint answered with an error, or with no `status` it did not answer."""

    def __init__(self, cause: str, status: int | None = None, body: bytes = b"") -> None:
        super().__init__(cause)
        self.status, self._body = status, body

    @property
    def is_temporary(self) -> bool:
        return self.status is None or self.status in (408, 429) or self.status >= 500

    def objects_to(self, word: str) -> bool:
        """Return whether the request was refused as invalid, with this word in the reason."""
        return self.status in (400, 422) and word.encode() in self._body


class Endpoint:
    """One route of an OpenAI-compatible API. Safe to share between threads, which then all heed one `Retry-After`."""

    def __init__(self, settings: ModelSettings, route: str, seconds: float, most_bytes: int) -> None:
        """`seconds` and `most_bytes` limit each reply."""
        self._settings, self._route, self._seconds, self._most_bytes = settings, route, seconds, most_bytes
        self._name = f"the endpoint of {settings.model}"
        self._paused_until, self._paused_by = 0.0, 429
        if settings.key and not (settings.key.isascii() and settings.key.isprintable()):
            raise ModelFailed(
                f"the key for {settings.model} holds a line end or another character that a header cannot"
            )

    def post(
        self, request: dict[str, Any], patience: float = limits.MODEL_RETRY_SECONDS, waits: int = limits.MODEL_ATTEMPTS
    ) -> Any:
        """Return the JSON of the reply. After a temporary failure, try again if that can start within `patience`.

        `waits` is the most tries while the endpoint only asks for fewer requests.
        """
        import tenacity

        backoff = tenacity.wait_exponential_jitter(_BACKOFF_SECONDS, _MOST_BACKOFF_SECONDS, jitter=_BACKOFF_SECONDS)

        def wait(state: "tenacity.RetryCallState") -> float:
            return self._pause_left() + backoff(state)

        def stop(state: "tenacity.RetryCallState") -> bool:
            error = state.outcome and state.outcome.exception()
            is_throttled = self._pause_left() or (isinstance(error, EndpointFailed) and error.status == 429)
            if state.attempt_number >= (waits if is_throttled else limits.MODEL_ATTEMPTS):
                return True
            return tenacity.stop_before_delay(patience)(state)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, EndpointFailed) and error.is_temporary),
            wait=wait,
            stop=stop,
            reraise=True,
        )
        body = retrying(self._post_once, request)
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise ModelFailed(f"{self._name} did not send JSON") from None

    def _pause_left(self) -> float:
        return max(0, self._paused_until - time.monotonic())

    def _post_once(self, request: dict[str, Any]) -> bytes:
        import httpx2
        import socksio

        if self._pause_left():
            raise EndpointFailed(f"{self._name} answered {self._paused_by}, and asked for a pause", self._paused_by)
        try:
            with self._client.stream("POST", self._url, json=request) as response:
                body = self._read(response)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, ValueError) as error:
            raise ModelFailed(f"the request to {self._name} cannot be made ({type(error).__name__})") from None
        except (httpx2.HTTPError, socksio.SOCKSError) as error:
            raise EndpointFailed(f"{self._name} does not answer ({type(error).__name__})") from None
        if response.is_success:
            return body
        failure = EndpointFailed(f"{self._name} answered {response.status_code}", response.status_code, body)
        if failure.is_temporary:
            pause = min(seconds_to_wait(response.headers.get("retry-after", "")) or 0, limits.MODEL_PAUSE_SECONDS)
            self._paused_until = max(self._paused_until, time.monotonic() + pause)
            self._paused_by = response.status_code
        raise failure

    def _read(self, response: "httpx2.Response") -> bytes:
        body, deadline = bytearray(), time.monotonic() + self._seconds
        for chunk in response.iter_bytes():
            body += chunk
            if time.monotonic() > deadline:
                raise EndpointFailed(f"the reply of {self._settings.model} took over {self._seconds} seconds")
            if len(body) > self._most_bytes:
                raise ModelFailed(f"the reply of {self._settings.model} is over {self._most_bytes:,} bytes")
        return bytes(body)

    @property
    def _url(self) -> str:
        """The route is added to the path, if it is not there already. A query, such as Azure's, is kept."""
        if not self._settings.url:
            raise ModelFailed(f"no URL is set for {self._settings.model}")
        base = urlsplit(self._settings.url)
        return base._replace(path=base.path.rstrip("/").removesuffix(self._route) + self._route).geturl()

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2

        headers = {"Authorization": f"Bearer {self._settings.key}"} if self._settings.key else {}
        try:
            return httpx2.Client(headers=headers, timeout=httpx2.Timeout(self._seconds, connect=10))
        except (ValueError, httpx2.InvalidURL):
            raise ModelFailed(
                "ALL_PROXY, HTTP_PROXY, HTTPS_PROXY or NO_PROXY cannot be read "
                "(a proxy's URL starts with http, https, socks5 or socks5h)"
            ) from None
        except OSError:
            raise ModelFailed("the certificates that SSL_CERT_FILE names cannot be read") from None
