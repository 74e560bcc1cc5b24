"""Bearer tokens. Only a hash is stored; a token is random enough to need no salt."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from pincite._core.model.errors import Conflict, Forbidden, InvalidInput, NotFound, Unauthenticated
from pincite._core.model.fields import Input, Label
from pincite._core.model.names import nfc
from pincite._store import wikis
from pincite._store.database.connections import Record, Transaction
from pincite._store.store import Store

Role = Literal["reader", "app", "editor", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
UNKNOWN = "The token is not known, has expired or was revoked."

_UNITS = {
    "seconds": "s|secs?|seconds?",
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
    "weeks": "w|weeks?",
}
_LATEST_YEAR = 9000


def _when(value: object) -> datetime | timedelta:
    text = value.strip() if isinstance(value, str) else ""
    for unit, spellings in _UNITS.items():
        if found := re.fullmatch(rf"([0-9]{{1,9}}) ?(?:{spellings})", text, re.IGNORECASE):
            if int(found[1]) < timedelta(days=36_500) / timedelta(**{unit: 1}):
                return timedelta(**{unit: int(found[1])})
            raise ValueError("must be less than a hundred years")
    try:
        moment = datetime.fromisoformat(text)
        if 1 < moment.year < _LATEST_YEAR:
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except ValueError:
        pass
    raise ValueError("must be a span such as 30m, 12h, 90d or 2w, or an ISO 8601 time such as 2030-03-01T09:30:00Z")


When = Annotated[
    datetime | timedelta,
    BeforeValidator(_when),
    WithJsonSchema({"type": "string", "description": "A span such as `12h` or `90d`, or an ISO 8601 time."}),
]


class Expiry(Input):
    expires: When | None = Field(default=None, description="Now, if it is left out.")


class TokenInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"role": "app", "wiki": "desk", "expires": "90d"}]})

    role: Role
    wiki: str | None = Field(default=None, description="Limits the token to this wiki.")
    name: Label | None = Field(default=None, description="Who holds it. Shown as the author of what it writes.")
    expires: When | None = Field(default=None, description="If it is left out, when the caller's own token does.")


class Token(BaseModel):
    id: int
    name: str | None
    role: Role
    wiki: str | None
    status: Literal["live", "expired", "revoked"]
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class NewToken(Token):
    token: str


@dataclass(frozen=True)
class Caller:
    author: str
    role: Role
    wiki: str | None
    expires_at: datetime | None = None

    @classmethod
    def of(cls, row: Record) -> "Caller":
        author = f"token:{row.token_id}" + (f" ({row.name})" if row.name else "")
        return cls(author, row.role, row.wiki, row.expires_at)

    def require(self, role: Role, wiki: str | None) -> None:
        if wiki is not None and self.wiki not in (None, nfc(wiki)):
            raise Forbidden(f"This token is for the wiki {self.wiki!r} alone.")
        if ROLES.index(self.role) < ROLES.index(role):
            raise Forbidden(f"This needs the role {role}, and the token's role is {self.role}.")


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _now(tx: Transaction) -> datetime:
    """The database's clock is the one that every server goes by."""
    now: datetime = tx.one("tokens.now").now
    return now


def issue(store: Store, given: TokenInput, maker: Caller) -> NewToken:
    """A token reaches no further, and lasts no longer, than its maker's."""
    if maker.wiki is not None and given.wiki is None:
        raise Forbidden(f"This token is for the wiki {maker.wiki!r} alone. Name that as the new token's `wiki`.")
    maker.require("admin", given.wiki)
    token = "pin_" + secrets.token_urlsafe(32)
    with store.database.write(maker.author) as tx:
        scope, ends = None if given.wiki is None else wikis.find(tx, given.wiki).id, maker.expires_at
        if given.expires is not None:
            now = _now(tx)
            ends = now + given.expires if isinstance(given.expires, timedelta) else given.expires
            if ends <= now:
                raise InvalidInput(f"The token would have expired already, at {ends.isoformat()}. Give a later time.")
            if maker.expires_at and ends > maker.expires_at:
                raise Forbidden(f"This token expires at {maker.expires_at.isoformat()}, and one it makes must too.")
        row = tx.one("tokens.create", sha256=_hash(token), role=given.role, wiki=scope, name=given.name, ends=ends)
    return NewToken(**row._asdict(), token=token)


def create(store: Store, role: Role, wiki: str | None, name: str | None, author: str) -> tuple[int, str]:
    """One that does not expire: its id, and the token, which cannot be shown again."""
    made = issue(store, TokenInput(role=role, wiki=wiki, name=name), Caller(author, "admin", None))
    return made.id, made.token


def list_tokens(store: Store, only: str | None = None, after: int = 0, limit: int | None = None) -> list[Token]:
    """`only` names a wiki, here and below."""
    with store.database.read() as tx:
        return [Token(**row._asdict()) for row in tx.all("tokens.list", only=only, after=after, limit=limit)]


def _missing(token_id: int) -> NotFound:
    return NotFound(f"There is no token {token_id}. `pincite token list` and GET /v1/tokens show the ids.")


def expire(store: Store, token_id: int, when: datetime | timedelta | None, caller: Caller) -> Token:
    """An end is only ever brought forward, so that no token can prolong itself or come back."""
    with store.database.write(caller.author) as tx:
        now = _now(tx)
        ends = max(now, when) if isinstance(when, datetime) else now + (when or timedelta())
        if not (row := tx.first("tokens.expire", token=token_id, only=caller.wiki, ends=ends)):
            raise _missing(token_id)
    if now < ends and row.expires_at < ends:
        raise Conflict(f"Token {token_id} ends at {row.expires_at.isoformat()}, which cannot be put off. Make another.")
    return Token(**row._asdict())


def revoke(store: Store, token_id: int, author: str, only: str | None = None) -> None:
    with store.database.write(author) as tx:
        if not tx.first("tokens.revoke", token=token_id, only=only):
            raise _missing(token_id)


def bearer(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send `Authorization: Bearer TOKEN`. Make one with `pincite token create`.")
    return token.strip()


def authenticate(store: Store, token: str) -> Caller:
    with store.database.read() as tx:
        row = tx.first("tokens.find", sha256=_hash(token))
    if row is None:
        raise Unauthenticated(f"{UNKNOWN} Make one with `pincite token create`.")
    return Caller.of(row)
