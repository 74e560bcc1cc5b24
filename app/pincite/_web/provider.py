"""The calls to the OpenID Connect provider, which Authlib makes and checks.

Nothing is cached. Each sign-in reads the provider's present endpoints and keys, so a rotation takes effect at once.
"""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import anyio
import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import InvalidIDTokenError, InvalidUserInfoError, MismatchingIssuerError
from authlib.integrations.starlette_client import StarletteIntegration, StarletteOAuth2App
from pydantic import BaseModel

from pincite._core.model.errors import PinciteError, Unauthenticated
from pincite._store.access.people import Person, groups_in
from pincite._store.access.provider_settings import ProviderSettings

WAIT_SECONDS = 15
_SUBJECT = re.compile(r"[^\x00\ud800-\udfff]{1,255}")


class ProviderFailed(PinciteError):
    """The provider is down, or does not speak the protocol."""


class Attempt(BaseModel):
    """What the end of a sign-in must know of its start."""

    state: str
    nonce: str
    code_verifier: str


async def start(settings: ProviderSettings, callback: str, prompt: str | None) -> tuple[str, Attempt]:
    """Return the provider's address to send the browser to."""
    async with _client(settings) as client:
        scopes = "openid profile email"
        if "groups" in client.server_metadata.get("scopes_supported", ()):
            scopes += " groups"
        started = await client.create_authorization_url(callback, scope=settings.scopes or scopes, prompt=prompt)
        return started["url"], Attempt.model_validate(started)


async def identify(settings: ProviderSettings, callback: str, attempt: Attempt, code: str) -> Person:
    """Spend the code, and return whom the ID token names. What it lacks is asked of userinfo."""
    async with _client(settings) as client:
        token = await client.fetch_access_token(callback, code=code, code_verifier=attempt.code_verifier)
        signed = await client.parse_id_token(token, attempt.nonce) if "id_token" in token else None
        if not signed or not _SUBJECT.fullmatch(signed["sub"]):
            raise Unauthenticated("The provider sent no ID token that names a person.")
        claims: Mapping[str, Any] = signed
        is_whole = "name" in claims and groups_in(claims, settings.groups_claim) is not None
        if not is_whole and "userinfo_endpoint" in client.server_metadata:
            token["userinfo"] = signed  # Authlib checks that both are of one `sub`
            claims = {**await client.userinfo(token=token), **signed}
        return Person.from_claims(claims, settings.groups_claim)


def refusal(error: str | None) -> Unauthenticated:
    """Tell of a provider's error by its code alone. Its description could repeat a secret."""
    code = error if re.fullmatch("[a-z_]{1,40}", str(error)) else "unknown_error"
    return Unauthenticated(f"The provider refused the sign-in, with `{code}`.")


@asynccontextmanager
async def _client(settings: ProviderSettings) -> AsyncIterator[StarletteOAuth2App]:
    """Yield a client that has read the discovery document, and turn whatever goes wrong into a plain error."""
    client = StarletteOAuth2App(
        StarletteIntegration("provider"),
        client_id=settings.client_id,
        client_secret=settings.client_secret,
        server_metadata_url=f"{settings.issuer}/.well-known/openid-configuration",
        client_kwargs={"code_challenge_method": "S256", "timeout": WAIT_SECONDS},
    )
    at_fault = f"The provider at {settings.issuer}"
    try:
        with anyio.fail_after(WAIT_SECONDS):
            methods = (await client.load_server_metadata()).get("token_endpoint_auth_methods_supported", ())
            if "client_secret_post" in methods and "client_secret_basic" not in methods:
                client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
            yield client
    except PinciteError:
        raise
    except MismatchingIssuerError:
        raise ProviderFailed(f"{at_fault} calls itself by another address. Check `PINCITE_OIDC_ISSUER`.") from None
    except (InvalidIDTokenError, InvalidUserInfoError) as error:
        fault = error.description or error.error
        raise Unauthenticated(f"What the provider said of you failed a check: {fault}") from None
    except AuthlibBaseError as error:
        raise refusal(error.error) from None
    except httpx2.HTTPStatusError as error:
        raise ProviderFailed(f"{at_fault} answered {error.response.status_code} at {error.request.url.path}.") from None
    except (TimeoutError, httpx2.TimeoutException):
        raise ProviderFailed(f"{at_fault} did not answer in {WAIT_SECONDS} seconds. Try again later.") from None
    except (httpx2.NetworkError, httpx2.ProxyError) as error:
        raise ProviderFailed(f"{at_fault} cannot be reached ({error}). Try again later.") from None
    except Exception as error:  # Authlib takes the shape of a reply on trust, so a wrong one can raise anything
        raise ProviderFailed(f"{at_fault} sent a reply that cannot be read ({type(error).__name__}).") from None
