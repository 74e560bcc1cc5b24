"""Requests and replies about affected answers: those that cite something retracted or stale."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pincite._core.model import limits
from pincite._core.model.fields import Input, Reason
from pincite._schemas import replies

QueueState = Literal["open", "handled"]


class AffectedFilters(Input):
    state: QueueState = Field(default="open", description="Those that wait, or those that are handled.")
    source: str | None = Field(default=None, description="It is affected through this source, or a copy of it.")


class Cause(BaseModel):
    source_id: str
    cause: Literal["retracted", "changed", "archived", "contradicted", "superseded"]
    reason: str | None = Field(description="The one that was given for a retraction.")


class AffectedAnswer(replies.AppIds):
    id: str
    question: str | None
    opening: str = Field(description="The answer's first 200 characters.")
    created_at: datetime
    status: Literal["retracted", "stale"]
    causes: list[Cause]
    etag: str = Field(description="Changes when another retraction or change hits the answer.")
    came_back: bool = Field(description="It was handled, and has been hit again since.")
    handled_by: str | None
    handled_at: datetime | None
    handled_note: str | None


class Marking(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"answers": ["a_01a2c4cfbf5c58053a966aca"], "note": "Told by e-mail."}]}
    )

    answers: list[str] = Field(min_length=1, max_length=limits.LIST_ITEMS, description="Their ids.")
    note: Reason
    seen: dict[str, str] = Field(default={}, description="By id, the `etag` that you read. A 409 if it has changed.")


class Marked(BaseModel):
    changed: list[str] = Field(description="The ids of the answers for which the note was recorded.")
    unchanged: list[str] = Field(description="Those that were already handled with this note, or already open.")
