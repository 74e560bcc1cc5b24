"""One attempt at a receiver, as Standard Webhooks has it, and which URLs may be sent to."""

import base64
import hmac
import secrets
import ssl
import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import anyio
import httpx2

from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput
from pincite._core.model.names import shorten
from pincite._core.model.retry_after import seconds_to_wait

_SECRET_PREFIX = "whsec_"
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Outcome:
    status: int | None = None
    error: str | None = None
    """None if it was delivered. It never holds the receiver's words."""
    pause: float = 0
    """The seconds for which the receiver asked to be left alone."""


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def allowed_url(written: str, hosts: Collection[str]) -> httpx2.URL:
    """Parse a webhook's URL, and refuse it unless its host is among `hosts`. What this returns is what is sent to."""
    try:
        url = httpx2.URL(written)
    except (httpx2.InvalidURL, ValueError):
        raise InvalidInput("The URL cannot be read. Write it as https://HOST/PATH.") from None
    if url.scheme not in _PORTS or not url.raw_host:
        raise InvalidInput("The URL must start with https:// or http://, and a host.")
    if url.userinfo:
        raise InvalidInput("The URL must have no user or password. A receiver knows pincite by the signature.")
    if url.port is not None and not 0 < url.port < 2**16:
        raise InvalidInput("The URL's port must be from 1 to 65535.")
    if not any(_names(entry, url) for entry in hosts):
        host = shorten(url.netloc.decode())
        raise InvalidInput(f"{host} is not in PINCITE_WEBHOOK_HOSTS. Whoever runs pincite can add it there.")
    return url


def _names(entry: str, url: httpx2.URL) -> bool:
    """Return whether an entry of the setting has the URL's host, and its port or none."""
    if entry.count(":") > 1 and not entry.startswith("["):
        entry = f"[{entry}]"
    try:
        allowed = httpx2.URL(f"//{entry}")
    except (httpx2.InvalidURL, ValueError):
        return False
    return allowed.raw_host.lower() == url.raw_host.lower() and allowed.port in (None, url.port or _PORTS[url.scheme])


def send(url: str, hosts: Collection[str], secret: str, event_id: str, body: bytes) -> Outcome:
    try:
        response = anyio.run(_post, allowed_url(url, hosts), _headers(secret, event_id, body), body)
    except InvalidInput as error:
        return Outcome(error=str(error))
    except TimeoutError:
        return Outcome(error=f"The receiver did not answer within {limits.WEBHOOK_SECONDS} seconds.")
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        return Outcome(error=f"The request failed ({type(error).__name__}).")
    status = response.status_code
    if response.is_success:
        return Outcome(status)
    if response.is_redirect:
        return Outcome(status, f"The receiver answered {status}, and redirects are not followed.")
    pause = seconds_to_wait(response.headers.get("retry-after", "")) or 0
    return Outcome(status, f"The receiver answered {status}.", min(pause, limits.WEBHOOK_WAIT_SECONDS))


def _headers(secret: str, event_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{event_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "user-agent": "pincite",
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": "v1," + base64.b64encode(signature).decode(),
    }


async def _post(url: httpx2.URL, headers: dict[str, str], body: bytes) -> httpx2.Response:
    """Return the head of the reply. Its body is never read.

    It is async because only so can the whole attempt have a deadline, which a receiver that drips bytes cannot put off.
    A bare transport knows nothing of redirects, or of the environment's proxies and credentials.
    """
    request = httpx2.Request("POST", url, headers=headers, content=body)
    async with httpx2.AsyncHTTPTransport(verify=_certificates()) as transport:
        with anyio.fail_after(limits.WEBHOOK_SECONDS):
            return await transport.handle_async_request(request)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
