"""Requests and replies about retraction and erasure."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pincite._core.model.fields import Input, Reason
from pincite._schemas import replies


class RetractionInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"source": "memo.md", "reason": "Withdrawn by Finance."}]}
    )

    source: str
    reason: Reason


class Repeat(BaseModel):
    kind: Literal["page", "answer", "edge", "source", "refusal", "draft", "file"]
    id: str
    revisions: list[int] = Field(description="Of a source, its versions. A refusal, held draft or file has none.")


class Erasure(replies.Affected):
    versions: int = Field(description="How many were emptied.")
    quotes: int = Field(description="How many spans lost their quote.")
    repeats: list[Repeat] = Field(description="What still holds its words. None of it was changed.")


class RestingClaim(BaseModel):
    claim_id: str
    text: str


class Dependent(BaseModel):
    kind: str
    name: str
    title: str | None
    claim_count: int
    claims: list[RestingClaim]
    """The first few. None if it only pins the source."""
    edges: list[str]
    """Those through which its claims come."""
    place: str


class Dependents(BaseModel):
    claims: int
    edges: int
    pages: int
    answers: int
    copies: list[str]
    """Other ids that hold the same bytes."""
    documents: replies.Listing[Dependent]
