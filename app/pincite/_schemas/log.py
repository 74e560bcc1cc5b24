"""The keys that sign a store's checkpoints and receipts."""

from datetime import datetime

from pydantic import BaseModel


class Key(BaseModel):
    key: str
    created_at: datetime


class Keys(BaseModel):
    key: str
    """The public verifier key that is in use."""
    history: list[Key]
    """Every key that the store has had, oldest first."""
    can_sign: bool
    """False if the private half of `key` is missing here."""
