"""When a request is sent again, and after how long."""

import httpx2
from tenacity import RetryCallState

from pincite._client.endpoint import Endpoint
from pincite._client.errors import Unreachable
from pincite._client.responses import was_turned_away
from pincite._core.model.retry_after import seconds_to_wait

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_TEMPORARY_STATUSES = (429, 502, 503, 504)
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 8.0


class Retries:
    """The tries of one request, for tenacity. One that may have been carried out is sent again only if `repeatable`."""

    def __init__(self, endpoint: Endpoint, request: httpx2.Request, repeatable: bool) -> None:
        self._endpoint, self._request = endpoint, request
        self._repeatable = repeatable or request.method == "GET"
        self._failures, self._arrived, self._wait = 0, False, 0.0

    def wanted(self, state: RetryCallState) -> bool:
        assert state.outcome
        self._wait = min(_FIRST_WAIT * 2**self._failures, _LONGEST_WAIT)
        error = state.outcome.exception()
        if error is None:
            return self._after_reply(state.outcome.result(), state.seconds_since_start or 0)
        if not isinstance(error, httpx2.RequestError):
            return False
        return self._after_failure(arrived=not isinstance(error, _NEVER_SENT))

    def wait(self, state: RetryCallState) -> float:
        return self._wait

    def unreachable(self, error: httpx2.RequestError) -> Unreachable:
        key, mend = self._request.headers.get("Idempotency-Key"), "Check that `pincite serve` runs there."
        if self._arrived and self._request.method != "GET":
            mend = "It may have carried out the request."
            if key:
                mend += f" To try again safely, pass idempotency_key={key!r}."
        cause = str(error).rstrip(".") or type(error).__name__
        return Unreachable(f"No reply from {self._endpoint.url} ({cause}). {mend}", key)

    def _after_reply(self, response: httpx2.Response, elapsed: float) -> bool:
        if response.status_code not in _TEMPORARY_STATUSES:
            return False
        asked, timeout = seconds_to_wait(response.headers.get("Retry-After", "")), self._endpoint.timeout
        if asked is not None:
            self._wait = max(asked, _FIRST_WAIT)
            if timeout is not None and elapsed + self._wait > timeout:
                return False
            if response.status_code == 429:
                # Waiting one's turn is no failure, so it uses up no retry.
                return self._endpoint.retries > 0
        return self._after_failure(arrived=not was_turned_away(response))

    def _after_failure(self, arrived: bool) -> bool:
        self._failures += 1
        self._arrived |= arrived
        return self._failures <= self._endpoint.retries and (self._repeatable or not self._arrived)
