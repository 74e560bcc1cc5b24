"""What a run over a Retraction Watch export reports."""

from datetime import date

from pydantic import BaseModel, Field

from pincite._schemas import replies


class Matched(BaseModel):
    source: str
    record_id: str
    nature: str
    title: str
    doi: str | None
    notice_doi: str | None
    issued_on: date | None
    reason: str


class MatchedByTitle(Matched):
    source_dois: list[str]
    confirm: str = Field(description="Pass it to `--confirm`.")


class Report(BaseModel):
    rows: int
    matched: int = Field(description="Notices about the wiki's sources, new or not.")
    recorded: list[Matched] = Field(default=[], description="The new ones.")
    retracted: list[replies.Affected] = []
    reinstated: list[replies.Affected] = []
    title_matches: list[MatchedByTitle] = Field(default=[], description="Not recorded, and not acted on.")
    dry_run: bool
    notices: replies.Notices = []
