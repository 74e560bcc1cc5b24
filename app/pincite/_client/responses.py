"""Reads what the server sent: a reply as its model, and a problem document as an exception."""

from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from pincite import __version__
from pincite._client.errors import ApiError, Held, NotFound, Outdated, Refused
from pincite._core.model.fields import describe
from pincite._core.model.findings import Finding
from pincite._core.model.names import shorten
from pincite._schemas.compiling import Run
from pincite._schemas.replies import Review

_Reply = TypeVar("_Reply", bound=BaseModel)

_ERRORS = {"refused": Refused, "not-found": NotFound, "outdated": Outdated, "if-match-needed": Outdated}


class _Problem(BaseModel):
    type: str
    detail: str
    findings: list[Finding] = []
    not_made: bool = False
    mended: dict[str, Any] | None = None


def read(reply: type[_Reply], response: httpx2.Response) -> _Reply:
    if response.status_code == 202 and reply is not Run:
        raise Held(_parse(Review, response))
    return _parse(reply, response)


def error_of(response: httpx2.Response) -> ApiError:
    problem = _problem(response)
    if problem is None:
        said = f"redirects to {shorten(response.headers['location'])}" if response.has_redirect_location else ""
        detail = f"{_server(response)} {said or 'answered, but not as pincite does'}. Check the URL, and any proxy."
        return ApiError(response.status_code, None, detail)
    name = problem.type.removeprefix("urn:pincite:") if problem.type.startswith("urn:pincite:") else None
    error = _ERRORS.get(name or "", ApiError)(response.status_code, name, problem.detail, problem.findings)
    if isinstance(error, Refused):
        error.mended = problem.mended
    return error


def was_turned_away(response: httpx2.Response) -> bool:
    """Return whether a failure shows that the request was not carried out."""
    problem = _problem(response)
    return response.status_code == 429 or bool(problem and problem.not_made)


def _parse(reply: type[_Reply], response: httpx2.Response) -> _Reply:
    try:
        # A newer server may send more fields.
        return reply.model_validate_json(response.content, extra="ignore")
    except ValidationError as error:
        faults = describe(error.errors()[:3])
        detail = f"{_server(response)} sent a reply that pincite {__version__} cannot read: {faults}."
        raise ApiError(response.status_code, None, f"{detail} Check the URL, or upgrade pincite.") from None


def _problem(response: httpx2.Response) -> _Problem | None:
    try:
        return _Problem.model_validate_json(response.content)
    except ValidationError:
        return None


def _server(response: httpx2.Response) -> str:
    return str(response.url).partition("/v1/wikis/")[0]
