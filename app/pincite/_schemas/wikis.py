"""Requests and replies about a whole wiki."""

from pydantic import BaseModel, ConfigDict, Field

from pincite._core.language.terms import Language
from pincite._core.model.fields import Input, Reason
from pincite._core.rules.registry import CheckedPolicy
from pincite._schemas import replies


class WikiInput(Input):
    """A field that is left out keeps its value, or for a new wiki takes its default."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"contract": "source-files", "policy": {"strict": True}}]}
    )

    contract: str | None = Field(default=None, description="`source-files` by default. Fixed once there are pages.")
    reason: Reason | None = None
    policy: CheckedPolicy | None = None
    language: Language | None = Field(default=None, description="For stemming. Changing it rebuilds the keyword index.")


class DroppedWiki(BaseModel):
    wiki: str
    counts: replies.Counts
    dry_run: bool


class StalePage(BaseModel):
    slug: str
    title: str | None
    citations: int
    sources: list[str]
