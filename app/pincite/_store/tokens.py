"""Bearer tokens. Only a hash is stored; a token is random enough to need no salt."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal, get_args

from pincite._core.errors import Forbidden, NotFound, Unauthenticated
from pincite._core.names import nfc
from pincite._store import wikis
from pincite._store.store import Store

Role = Literal["reader", "app", "editor", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True)
class Caller:
    author: str
    role: Role
    wiki: str | None

    def require(self, role: Role, wiki: str | None) -> None:
        if wiki is not None and self.wiki not in (None, nfc(wiki)):
            raise Forbidden(f"This token is for the wiki {self.wiki!r} alone.")
        if ROLES.index(self.role) < ROLES.index(role):
            raise Forbidden(f"This needs the role {role}, and the token's role is {self.role}.")


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def create(store: Store, role: Role, wiki: str | None, name: str | None, author: str) -> tuple[int, str]:
    """The token's id, and the token, which cannot be shown again."""
    token = "pin_" + secrets.token_urlsafe(32)
    with store.database.write(author) as tx:
        scope = None if wiki is None else wikis.find(tx, wiki).id
        return tx.one("tokens.create", sha256=_hash(token), role=role, wiki=scope, name=name).token_id, token


def list_tokens(store: Store) -> list[dict[str, object]]:
    with store.database.read() as tx:
        return [row._asdict() for row in tx.all("tokens.list")]


def revoke(store: Store, token_id: int, author: str) -> None:
    with store.database.write(author) as tx:
        if not tx.first("tokens.revoke", token=token_id):
            raise NotFound(f"There is no token {token_id}. `pincite token list` shows the ids.")


def bearer(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send `Authorization: Bearer TOKEN`. Make one with `pincite token create`.")
    return token.strip()


def authenticate(store: Store, token: str) -> Caller:
    with store.database.read() as tx:
        row = tx.first("tokens.find", sha256=_hash(token))
    if row is None:
        raise Unauthenticated("The token is not known, or was revoked. Make one with `pincite token create`.")
    return Caller(f"token:{row.token_id}" + (f" ({row.name})" if row.name else ""), row.role, row.wiki)
