"""Browsers that are signed in. Each stands for a token or a person; only a hash of its secret is stored."""

import hashlib
import secrets
from datetime import timedelta

from pincite._core.model.errors import Unauthenticated
from pincite._store.access import people, tokens
from pincite._store.access.provider_settings import ProviderSettings
from pincite._store.callers import Caller, operation
from pincite._store.store import Store

LASTS = timedelta(days=7)
LINK_LASTS = timedelta(hours=1)
_AUTHOR = "web"


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def begin(store: Store, token: str) -> str:
    """Start a session for a token, and return the secret for the browser's cookie."""
    secret = secrets.token_urlsafe(32)
    with store.database.write(_AUTHOR) as tx:
        if not tx.finds("sessions.add", sha256=_hash(secret), token=_hash(token), lasts=LASTS):
            raise Unauthenticated(tokens.UNKNOWN)
        tx.run("sessions.sweep")
    return secret


def admit(store: Store, person: people.Person, provider: ProviderSettings) -> str:
    """Start a session for a person whom the provider has vouched for. Nothing is stored of one who has no access."""
    people.require_access(person, provider)
    secret = secrets.token_urlsafe(32)
    with store.database.write(_AUTHOR) as tx:
        person_id = people.record(tx, person, provider.issuer)
        lasts = provider.session_lasts
        tx.run("sessions.add_person", sha256=_hash(secret), person=person_id, groups=person.groups, lasts=lasts)
        tx.run("sessions.sweep")
    return secret


def find(store: Store, secret: str, provider: ProviderSettings | None = None) -> Caller | None:
    """Return whom a session stands for. A person's holds only while their provider is this server's."""
    sha256 = _hash(secret)
    with store.database.read() as tx:
        if token := tx.fetch_first(tokens.TokenRow, "sessions.find", sha256=sha256):
            return token.as_caller()
        if provider is None:
            return None
        person = tx.fetch_first(people.PersonRow, "sessions.find_person", sha256=sha256, issuer=provider.issuer)
    return None if person is None else person.as_caller(provider)


def end(store: Store, secret: str) -> None:
    """End a session. If a link began it, revoke the token that the link made."""
    with store.database.write(_AUTHOR) as tx:
        tx.run("sessions.end", sha256=_hash(secret))


@operation("admin")
def invite(store: Store, caller: Caller) -> str:
    """Return a code that signs one browser in as an admin of every wiki."""
    caller.require_every_wiki()
    code = secrets.token_urlsafe(24)
    with store.database.write(caller.author) as tx:
        tx.run("sessions.sweep")
        tx.run("sessions.add_link", sha256=_hash(code), author=caller.author, lasts=LINK_LASTS)
    return code


def accept(store: Store, code: str) -> str:
    """Spend the code, and start a session.

    Its browser gets a token that nobody sees, so that it can be listed and revoked like any. It ends with the session.
    """
    token = secrets.token_urlsafe(32)
    with store.database.write(_AUTHOR) as tx:
        if not tx.finds("sessions.use_link", sha256=_hash(code), token=_hash(token), lasts=LASTS):
            raise Unauthenticated("The link has been used, or has expired.")
    return begin(store, token)
