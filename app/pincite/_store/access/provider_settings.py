"""The `PINCITE_OIDC_*` variables: which provider signs people in, and what its groups may do."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

from pincite._core.model.errors import InvalidInput, SetupError
from pincite._core.model.names import shorten, wiki_name
from pincite._core.model.roles import ROLES
from pincite._store.callers import Grant

_PREFIX = "PINCITE_OIDC_"
_NEEDED = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
_OPTIONAL = ("ROLES", "GROUPS_CLAIM", "SCOPES", "SESSION_MINUTES")
_SESSION_MINUTES, _MOST_SESSION_MINUTES = 60, 24 * 60
_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.[0-9]+){3}|::1")
_ENTRY = re.compile(r"(?:;;|[^;\r\n])+")


@dataclass(frozen=True)
class ProviderSettings:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    mapping: tuple[tuple[str, Grant], ...]
    """Groups, each with something that it grants."""
    groups_claim: str
    scopes: str | None
    """None leaves them to what the provider offers."""
    session_lasts: timedelta

    @classmethod
    def from_environment(cls) -> "ProviderSettings | None":
        """Return None if no provider is set."""
        variables = {name: os.environ.get(_PREFIX + name, "").strip() for name in (*_NEEDED, *_OPTIONAL)}
        if not any(variables.values()):
            return None
        if missing := [_PREFIX + name for name in _NEEDED if not variables[name]]:
            raise SetupError(f"Sign-in through a provider is half set up. Set {' and '.join(missing)} too.")
        return cls(
            issuer=_issuer(variables["ISSUER"]),
            client_id=variables["CLIENT_ID"],
            client_secret=variables["CLIENT_SECRET"],
            mapping=tuple(_mapping(variables["ROLES"])),
            groups_claim=variables["GROUPS_CLAIM"] or "groups",
            scopes=_scopes(variables["SCOPES"]),
            session_lasts=_session_life(variables["SESSION_MINUTES"] or str(_SESSION_MINUTES)),
        )

    def grants_of(self, groups: Collection[str]) -> tuple[Grant, ...]:
        return tuple(grant for group, grant in self.mapping if group in groups)


def _issuer(text: str) -> str:
    wrong = f"{_PREFIX}ISSUER must be an https address, such as https://id.example.com/realms/staff"
    try:
        url = urlsplit(text)
        is_plain = url.port != 0 and not re.search(r"[\s?#]|/\.well-known/", text) and "@" not in url.netloc
    except ValueError:
        raise SetupError(f"{wrong}.") from None
    if not (url.hostname and is_plain):
        raise SetupError(f"{wrong}, with no password, query or /.well-known/ part.")
    if url.scheme != "https" and not (url.scheme == "http" and _LOOPBACK.fullmatch(url.hostname)):
        raise SetupError(f"{wrong}. Plain http is taken only on this machine's loopback.")
    return text.rstrip("/")


def _mapping(text: str) -> Iterator[tuple[str, Grant]]:
    """Read entries such as `editor@shop,desk=Support`. The group comes last, so that it may hold anything."""
    for entry in filter(str.strip, _ENTRY.findall(text)):
        wrong = f"{_PREFIX}ROLES has the entry {shorten(entry.strip())!r}."
        granted, _, group = entry.partition("=")
        named, is_limited, wikis = granted.partition("@")
        role = next((role for role in ROLES if role == named.strip()), None)
        if role is None or not group.strip():
            raise SetupError(f"{wrong} Write ROLE=GROUP or ROLE@WIKI=GROUP. The roles are {', '.join(ROLES)}.")
        group = group.strip().replace(";;", ";")
        if not is_limited:
            yield group, Grant(role, None)
            continue
        try:
            yield from ((group, Grant(role, wiki_name(wiki.strip()))) for wiki in wikis.split(","))
        except InvalidInput as error:
            raise SetupError(f"{wrong} {error}") from None


def _scopes(text: str) -> str | None:
    if not text:
        return None
    return " ".join(dict.fromkeys(["openid", *text.replace(",", " ").split()]))


def _session_life(minutes: str) -> timedelta:
    if not (re.fullmatch("[0-9]{1,4}", minutes) and 1 <= int(minutes) <= _MOST_SESSION_MINUTES):
        raise SetupError(f"{_PREFIX}SESSION_MINUTES must be a whole number from 1 to {_MOST_SESSION_MINUTES}.")
    return timedelta(minutes=int(minutes))
