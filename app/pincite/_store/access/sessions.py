"""Browsers that are signed in. Each stands for a token; only a hash of its secret is stored."""

import hashlib
import secrets
from datetime import timedelta

from pincite._core.model.errors import Unauthenticated
from pincite._store.access import tokens
from pincite._store.store import Store

LASTS = timedelta(days=7)
LINK_LASTS = timedelta(hours=1)
_AUTHOR = "web"


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def begin(store: Store, token: str) -> str:
    """The secret for the browser's cookie."""
    secret = secrets.token_urlsafe(32)
    with store.database.write(_AUTHOR) as tx:
        if not tx.first("sessions.add", sha256=_hash(secret), token=_hash(token), lasts=LASTS):
            raise Unauthenticated(tokens.UNKNOWN)
        tx.run("sessions.sweep")
    return secret


def find(store: Store, secret: str) -> tokens.Caller | None:
    with store.database.read() as tx:
        row = tx.first("sessions.find", sha256=_hash(secret))
    return None if row is None else tokens.Caller.of(row)


def end(store: Store, secret: str) -> None:
    with store.database.write(_AUTHOR) as tx:
        tx.run("sessions.end", sha256=_hash(secret))


def invite(store: Store, author: str) -> str:
    """A code that signs one browser in as an admin."""
    code = secrets.token_urlsafe(24)
    with store.database.write(author) as tx:
        tx.run("sessions.sweep")
        tx.run("sessions.add_link", sha256=_hash(code), author=author, lasts=LINK_LASTS)
    return code


def accept(store: Store, code: str) -> str:
    """Spends the code. Its browser gets a token that nobody sees, so that it can be listed and revoked like any."""
    with store.database.write(_AUTHOR) as tx:
        link = tx.first("sessions.use_link", sha256=_hash(code))
    if link is None:
        raise Unauthenticated("The link has been used, or has expired.")
    return begin(store, tokens.create(store, "admin", None, f"{link.author} by link", link.author)[1])
