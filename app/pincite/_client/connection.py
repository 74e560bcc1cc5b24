"""Requests to one wiki: the URL, the token, retries, and problem documents as exceptions."""

import re
import time
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from pincite import __version__
from pincite._client.errors import ApiError, Held, NotFound, Outdated, Refused, Unreachable
from pincite._core.model.errors import InvalidInput
from pincite._core.model.fields import describe
from pincite._core.model.findings import Finding
from pincite._core.model.names import path_name, shorten, wiki_name
from pincite._core.model.urls import url_id
from pincite._schemas.replies import Review

Reply = TypeVar("Reply", bound=BaseModel)

_ERRORS = {"refused": Refused, "not-found": NotFound, "outdated": Outdated, "if-match-needed": Outdated}
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_TEMPORARY_STATUSES = (502, 503, 504)
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 8.0
_HEADER_VALUE = re.compile(r"[!-~]+(?: +[!-~]+)*")


class _Problem(BaseModel):
    type: str
    detail: str
    findings: list[Finding] = []


def segment(name: str) -> str:
    """Quote one part of a path. It is checked here, since an empty one or `..` would reach another route."""
    return quote(url_id(name) or path_name(name, "name"), safe="")


class Connection:
    def __init__(self, url: str, token: str, wiki: str, timeout: float | None, retries: int) -> None:
        try:
            base = httpx2.URL(url.strip().rstrip("/"))
        except httpx2.InvalidURL:
            base = httpx2.URL()
        if base.scheme not in ("http", "https") or not base.host or base.query or base.fragment or base.userinfo:
            raise InvalidInput("The URL must be the server's address alone, such as http://127.0.0.1:8000.")
        if not _HEADER_VALUE.fullmatch(token.strip()):
            raise InvalidInput("The token is empty or garbled. Make one with `pincite token create`.")
        self.url, self.wiki, self._retries = str(base), wiki_name(wiki), retries
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {token.strip()}", "User-Agent": f"pincite/{__version__}"},
            timeout=timeout,
            # The server drops an idle connection after 5 s, and a write that met that moment could not be retried.
            limits=httpx2.Limits(max_connections=100, keepalive_expiry=3),
        )

    def close(self) -> None:
        self._http.close()

    def call(self, reply: type[Reply], method: str, path: str, **request: Any) -> Reply:
        response = self.send(method, path, **request)
        if response.status_code == 202:
            raise Held(self._read(Review, response))
        return self._read(reply, response)

    def _read(self, reply: type[Reply], response: httpx2.Response) -> Reply:
        try:
            # A newer server may send more fields.
            return reply.model_validate_json(response.content, extra="ignore")
        except ValidationError as error:
            detail = f"{self.url} sent a reply that pincite {__version__} cannot read: {describe(error.errors()[:3])}."
            raise ApiError(response.status_code, None, f"{detail} Check the URL, or upgrade pincite.") from None

    def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        json: Mapping[str, Any] | None = None,
        content: bytes | None = None,
        headers: Mapping[str, str | None] | None = None,
        repeatable: bool = False,
    ) -> httpx2.Response:
        """Build a request, leaving out the fields that are None, and return its successful reply."""
        sent = _given(headers)
        for name, value in sent.items():
            if not _HEADER_VALUE.fullmatch(value):
                raise InvalidInput(f"{name} must be printable ASCII, and not empty: {shorten(value)!r}.")
        try:
            if json is not None:
                content, sent["Content-Type"] = to_json(_given(json)), "application/json"
            url = f"{self.url}/v1/wikis/{segment(self.wiki)}{path}"
            request = self._http.build_request(method, url, params=_given(query), content=content, headers=sent)
        except (PydanticSerializationError, UnicodeError, httpx2.InvalidURL) as error:
            raise InvalidInput(f"The request cannot be sent: {shorten(str(error), 200)}.") from None
        return self._send_with_retries(request, repeatable or method == "GET")

    def _send_with_retries(self, request: httpx2.Request, repeatable: bool) -> httpx2.Response:
        """Send the request. One that may have arrived is sent again only if it is `repeatable`."""
        attempt, arrived = 0, False
        while True:
            last = attempt >= self._retries
            try:
                response = self._http.send(request)
            except httpx2.RequestError as error:
                arrived = arrived or not isinstance(error, _NEVER_SENT)
                if last or (arrived and not repeatable):
                    may_have_landed = arrived and request.method != "GET"
                    raise self._unreachable(error, may_have_landed, request.headers.get("Idempotency-Key")) from error
            else:
                if response.is_success:
                    return response
                if last or not repeatable or response.status_code not in _TEMPORARY_STATUSES:
                    raise self._error(response)
                arrived = True
            time.sleep(min(_FIRST_WAIT * 2**attempt, _LONGEST_WAIT))
            attempt += 1

    def _unreachable(self, error: httpx2.RequestError, may_have_landed: bool, key: str | None) -> Unreachable:
        mend = "It may have carried out the request." if may_have_landed else "Check that `pincite serve` runs there."
        if key and may_have_landed:
            mend += f" To try again safely, pass idempotency_key={key!r}."
        return Unreachable(f"No reply from {self.url} ({str(error).rstrip('.') or type(error).__name__}). {mend}", key)

    def _error(self, response: httpx2.Response) -> ApiError:
        try:
            problem = _Problem.model_validate_json(response.content)
        except ValidationError:
            said = f"redirects to {shorten(response.headers['location'])}" if response.has_redirect_location else ""
            detail = f"{self.url} {said or 'answered, but not as pincite does'}. Check the URL, and any proxy."
            return ApiError(response.status_code, None, detail)
        name = problem.type.removeprefix("urn:pincite:") if problem.type.startswith("urn:pincite:") else None
        return _ERRORS.get(name or "", ApiError)(response.status_code, name, problem.detail, problem.findings)


def _given(fields: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: value for name, value in (fields or {}).items() if value is not None}
