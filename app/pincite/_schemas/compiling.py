"""Requests and replies about compiling a wiki's pages from its sources."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pincite._core.model import limits
from pincite._core.model.fields import Input
from pincite._core.model.findings import Finding
from pincite._schemas import replies


class CompileInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"budget": 200_000}]})

    budget: int | None = Field(default=None, ge=1, lt=2**53, description="The most tokens to spend.")
    calls: int = Field(default=4, ge=1, le=limits.COMPILE_CALLS, description="How many calls to make at once.")
    again: bool = Field(default=False, description="Offer the model once more each sentence that no claim cites.")


class DroppedClaim(replies.Dropped):
    page: str


class Failure(BaseModel):
    source: str
    reason: str


class Plan(BaseModel):
    read: list[str] = Field(description="The sources that are new or changed.")
    write: list[str] = Field(description="The pages that are known to need work. Reading may add others.")
    calls: int = Field(description="An estimate.")


class Compiled(BaseModel):
    """Each list of pages has their slugs."""

    landed: list[str] = []
    held: list[str] = []
    refused: list[str] = []
    unchanged: list[str] = Field(default=[], description="Their text is. Their pins may have been renewed.")
    archived: list[str] = Field(default=[], description="Nothing that they rested on is left.")
    dropped: list[DroppedClaim] = Field(default=[], description="What the model drafted and the gate would not take.")
    failed: list[Failure] = Field(default=[], description="The sources that could not be compiled.")
    findings: list[Finding] = Field(default=[], description="Why the refused pages were refused.")
    added: int = Field(default=0, description="Sentences that are new, in the pages that landed or are held.")
    removed: int = Field(default=0, description="Sentences that are gone from those, and from the archived pages.")
    tokens: int = Field(default=0, description="Those spent, or for a dry run an estimate.")
    stopped: str | None = Field(default=None, description="Why it ended early. The next run goes on from there.")
    plan: Plan | None = Field(default=None, description="For a dry run.")
    dry_run: bool = False
    notices: replies.Notices = []

    @property
    def is_complete(self) -> bool:
        return not (self.failed or self.refused or self.stopped)


class RunSummary(BaseModel):
    id: int
    state: Literal["queued", "running", "done", "stopped"]
    step: str | None = Field(description="What it is doing, of which `done` of `total` are finished.")
    done: int
    total: int
    tokens: int
    stopped: str | None = Field(description="Why it ended early, or is about to.")
    author: str
    created_at: datetime
    ended_at: datetime | None


class Run(RunSummary):
    report: Compiled | None = Field(description="Null until it ends, and once a source has been erased.")
