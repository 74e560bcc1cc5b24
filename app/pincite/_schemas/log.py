"""Replies about receipts, and about the keys that sign them."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field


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


class Receipt(BaseModel):
    """docs/reference/receipt-format.md specifies it. Every member is signed, so keep it as it came."""

    format: str
    wiki: str
    record: dict[str, Any] = Field(description="What was written, which the log proves.")
    erased: list[str] = Field(description="The parts that are left out of `record`.")
    statuses: dict[str, Any] = Field(description="How things stood as the receipt was made.")
    proof: dict[str, Any]
    key: str
    signature: str
