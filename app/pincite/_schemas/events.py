"""Requests and replies about events and webhooks."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pincite._core.model import limits
from pincite._core.model.fields import Input

EventType = Literal[
    "source.changed",
    "source.contradicted",
    "source.superseded",
    "source.archived",
    "source.restored",
    "source.retracted",
    "source.reinstated",
    "draft.held",
    "claim.doubted",
]


class AffectedCounts(BaseModel):
    pages: int
    answers: int
    edges: int


class EventData(BaseModel):
    wiki: str
    source: str | None = None
    version: int | None = Field(default=None, description="The one that changed or contradicts what was cited.")
    superseded_by: str | None = None
    erased: bool | None = Field(default=None, description="Whether the retraction also destroyed the text.")
    review: int | None = Field(default=None, description="The held draft's id.")
    slug: str | None = Field(default=None, description="The page that the held draft would be.")
    claim: str | None = None
    score: int | None = None
    pages: list[str]
    answers: list[str]
    edges: list[str]
    users: dict[str, list[str]] = Field(description="Those of `answers` that have a user, by that user.")
    counts: AffectedCounts
    truncated: bool = Field(description="A list is cut short. `GET W/events/{id}/affected` has all of it.")


class Event(BaseModel):
    """An item of the feed, and the body that a webhook is sent."""

    id: str
    type: str
    timestamp: datetime
    data: EventData


class Feed(BaseModel):
    items: list[Event]
    next_cursor: str = Field(description="Pass as `after` for the next events. Never null: at the end, poll with it.")
    has_more: bool


class AffectedDocument(BaseModel):
    kind: Literal["page", "answer", "edge"]
    id: str
    user: str | None
    conversation: str | None
    external_id: str | None


class WebhookInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://app.example/hooks/pincite"}]})

    url: str = Field(max_length=limits.WEBHOOK_URL_CHARS, description="Its host must be in `PINCITE_WEBHOOK_HOSTS`.")
    events: list[EventType] | None = Field(default=None, description="Every type, unless some are named.")


class Webhook(BaseModel):
    id: int
    url: str
    events: list[str] | None = Field(description="Null for every type.")
    pending: int = Field(description="Events that wait for their first attempt, or for another.")
    failed: int = Field(description="Events that were given up on.")
    disabled_at: datetime | None = Field(description="When its receiver answered 410.")
    author: str
    created_at: datetime


class NewWebhook(Webhook):
    secret: str


class Attempt(BaseModel):
    attempt: int
    event: str
    type: str
    delivered: bool
    status: int | None = Field(description="The receiver's HTTP status, if it answered.")
    error: str | None
    retry_at: datetime | None = Field(description="Null if it was delivered or given up on.")
    created_at: datetime


class Resend(Input):
    event: str | None = Field(default=None, description="Any event's id. By default, all that are pending or failed.")


class Resent(BaseModel):
    queued: int
