"""Bearer tokens. Only a hash is stored; a token is random enough to need no salt."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from pincite._core.model.errors import Conflict, Forbidden, InvalidInput, NotFound, Unauthenticated
from pincite._core.model.roles import Role
from pincite._schemas import replies
from pincite._schemas.tokens import NewToken, Token, TokenInput
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.store import Store

UNKNOWN = "The token is not known, has expired or was revoked."


@dataclass
class TokenRow:
    token_id: int
    name: str | None
    role: Role
    wiki: str | None
    expires_at: datetime | None
    earlier_authors: list[str]

    def as_caller(self) -> Caller:
        author = f"token:{self.token_id} ({self.name})" if self.name else f"token:{self.token_id}"
        return Caller(author, self.role, self.wiki, self.expires_at, tuple(self.earlier_authors))


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _now(tx: Transaction) -> datetime:
    """Return the database's time, which is the one that every server goes by."""
    return tx.fetch_value(datetime, "tokens.now")


def _end_of_new_token(tx: Transaction, asked: datetime | timedelta | None, maker: Caller) -> datetime | None:
    if asked is None:
        return maker.expires_at
    now = _now(tx)
    ends = now + asked if isinstance(asked, timedelta) else asked
    if ends <= now:
        raise InvalidInput(f"The token would have expired already, at {ends.isoformat()}. Give a later time.")
    if maker.expires_at and ends > maker.expires_at:
        raise Forbidden(f"This token expires at {maker.expires_at.isoformat()}, and one it makes must too.")
    return ends


def _authors_of(tx: Transaction, token_id: int, asker: Caller) -> list[str]:
    """Return the authors whose writes are a token's own, whether or not it is still live."""
    row = tx.fetch_first(TokenRow, "tokens.by_id", token=token_id, only=asker.reach("admin"))
    if row is None:
        raise _missing(token_id)
    return row.as_caller().own_authors


@operation("admin")
def issue(store: Store, caller: Caller, given: TokenInput) -> NewToken:
    """Make a token. It reaches no further, and lasts no longer, than the caller's."""
    reach = caller.reach("admin")
    if reach is not None and given.wiki is None:
        wikis_named = ", ".join(map(repr, reach))
        raise Forbidden(f"You are an admin of {wikis_named} alone. Name the new token's `wiki`.")
    caller.require("admin", given.wiki)
    secret = "pin_" + secrets.token_urlsafe(32)
    with store.database.write(caller.author) as tx:
        wiki_id = None if given.wiki is None else wikis.find(tx, given.wiki).id
        ends = _end_of_new_token(tx, given.expires, caller)
        earlier_authors = _authors_of(tx, given.replaces, caller) if given.replaces else []
        made = tx.fetch_one(
            Token,
            "tokens.create",
            sha256=_hash(secret),
            role=given.role,
            wiki=wiki_id,
            name=given.name,
            ends=ends,
            replaces=given.replaces,
            earlier_authors=earlier_authors,
        )
    return NewToken(**dict(made), token=secret)


@operation("admin")
def list_tokens(store: Store, caller: Caller, cursor: str | None, limit: int) -> replies.Listing[Token]:
    """List the tokens within the caller's reach, oldest first."""
    with store.database.read() as tx:
        found = tx.fetch_all(
            Token, "tokens.list", only=caller.reach("admin"), after=replies.after_number(cursor), limit=limit + 1
        )
    return replies.listing(found, limit, lambda token: str(token.id))


@operation("admin")
def get(store: Store, caller: Caller, token_id: int) -> Token:
    with store.database.read() as tx:
        token = tx.fetch_first(Token, "tokens.get", token=token_id, only=caller.reach("admin"))
    if token is None:
        raise _missing(token_id)
    return token


@operation("admin")
def expire(store: Store, caller: Caller, token_id: int, when: datetime | timedelta | None) -> Token:
    """Bring a token's end forward. It is never put off, so that no token can prolong itself or come back."""
    with store.database.write(caller.author) as tx:
        now = _now(tx)
        ends = max(now, when) if isinstance(when, datetime) else now + (when or timedelta())
        token = tx.fetch_first(Token, "tokens.expire", token=token_id, only=caller.reach("admin"), ends=ends)
    if token is None:
        raise _missing(token_id)
    if now < ends and token.expires_at and token.expires_at < ends:
        raise Conflict(
            f"Token {token_id} ends at {token.expires_at.isoformat()}, which cannot be put off. Make another."
        )
    return token


@operation("admin")
def revoke(store: Store, caller: Caller, token_id: int) -> None:
    with store.database.write(caller.author) as tx:
        if not tx.finds("tokens.revoke", token=token_id, only=caller.reach("admin")):
            raise _missing(token_id)


def _missing(token_id: int) -> NotFound:
    return NotFound(f"There is no token {token_id}. `pincite token list` and GET /v1/tokens show the ids.")


def bearer(authorization: str) -> str:
    """Return the token in an Authorization header."""
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send `Authorization: Bearer TOKEN`. Make one with `pincite token create`.")
    return token.strip()


def authenticate(store: Store, token: str) -> Caller:
    with store.database.read() as tx:
        row = tx.fetch_first(TokenRow, "tokens.find", sha256=_hash(token))
    if row is None:
        raise Unauthenticated(f"{UNKNOWN} Make one with `pincite token create`.")
    return row.as_caller()
