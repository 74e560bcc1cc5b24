"""People who sign in through a provider: what its claims say of one, and the author that history has for them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pincite._core.model.errors import Forbidden
from pincite._core.model.names import nfc, shorten, storable
from pincite._store.access.provider_settings import ProviderSettings
from pincite._store.callers import Caller, strongest
from pincite._store.database.transactions import Transaction

_NAME_CHARS = 100
_GROUPS_SHOWN = 20
_JOINERS = "\u200c\u200d"  # unprintable, but part of the spelling of some names


@dataclass(frozen=True)
class Person:
    subject: str
    name: str
    groups: list[str] | None
    """None if the provider sent no such claim."""

    @classmethod
    def from_claims(cls, claims: Mapping[str, Any], groups_claim: str) -> "Person":
        return cls(claims["sub"], _name_in(claims), groups_in(claims, groups_claim))


@dataclass
class PersonRow:
    authors: list[str]
    groups: list[str]

    def as_caller(self, provider: ProviderSettings) -> Caller | None:
        """Return None if the mapping now gives them nothing."""
        grants = provider.grants_of(set(self.groups))
        if not grants:
            return None
        *earlier, author = self.authors
        return Caller(author, *strongest(grants), earlier_authors=tuple(earlier), grants=grants)


def groups_in(claims: Mapping[str, Any], claim: str) -> list[str] | None:
    """Return the groups under a claim's name, or else under a path such as `realm_access.roles`."""
    if claim == "email" and not _has_verified_email(claims):
        return None
    found: Any = claims
    for key in [claim] if claim in claims else claim.split("."):
        if not isinstance(found, Mapping) or found.get(key) is None:
            return None
        found = found[key]
    if not isinstance(found, list | dict):
        found = [found]
    return [storable(str(group)) for group in found if type(group) in (str, int)]


def _has_verified_email(claims: Mapping[str, Any]) -> bool:
    return claims.get("email_verified") in (True, "true")


def _name_in(claims: Mapping[str, Any]) -> str:
    """Return a name to read, with the e-mail address between angle brackets only if the provider has verified it."""
    names = (_plain(claims.get(claim)) for claim in ("name", "preferred_username", "email", "sub"))
    name, email = next(filter(None, names), ""), _plain(claims.get("email"))
    if email and _has_verified_email(claims):
        return f"{name} <{email}>".removeprefix(f"{email} ")
    return name


def _plain(value: object) -> str:
    """Return a claim as one short line, without the brackets with which it could pass for another part of an author."""
    if not isinstance(value, str):
        return ""
    printable = "".join(each if each.isprintable() or each in _JOINERS else " " for each in nfc(value))
    return shorten(" ".join(re.sub("[()<>]", " ", printable).split()), _NAME_CHARS)


def require_access(person: Person, provider: ProviderSettings) -> None:
    """Raise `Forbidden`, saying why, unless one of the person's groups is mapped."""
    if provider.grants_of(set(person.groups or ())):
        return
    if not provider.mapping:
        why = "No group has been given a role yet: `PINCITE_OIDC_ROLES` is not set."
    else:
        why = "None of your groups has a role in `PINCITE_OIDC_ROLES`."
    if person.groups is None:
        sent = f"The provider sent no claim `{provider.groups_claim}`."
    else:
        shown = [shorten(group, 200) for group in person.groups[:_GROUPS_SHOWN]]
        if more := len(person.groups) - len(shown):
            shown.append(f"and {more:,} more")
        sent = f"Your groups: {'; '.join(shown) or 'none'}."
    raise Forbidden(f"{person.name} has no access. {why} {sent} Ask whoever runs this server.")


def record(tx: Transaction, person: Person, issuer: str) -> int:
    """Return the person's id, which is new at their first sign-in, and make their present name their author."""
    identity = {"issuer": issuer, "subject": person.subject}
    tx.run("people.add", **identity)
    person_id = tx.fetch_value(int, "people.find", **identity)
    tx.run("people.name", person=person_id, author=f"person:{person_id} ({person.name})")
    return person_id
