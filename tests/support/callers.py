"""A caller and tokens for tests that reach the store without a door."""

from pincite._schemas.tokens import TokenInput
from pincite._store.access import tokens
from pincite._store.callers import Caller

ADMIN = Caller("tests", "admin")


def new_token(store, role, wiki=None, name=None):
    """Return the token's id and its secret."""
    made = tokens.issue(store, ADMIN, TokenInput(role=role, wiki=wiki, name=name))
    return made.id, made.token
