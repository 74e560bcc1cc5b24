"""The request for an auditor's pack, and what is said of one."""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field, model_validator

from pincite._core.model.fields import Input, IsoDate
from pincite._schemas import replies

_YEAR, _MONTH, _DAY = len("2026"), len("2026-03"), len("2026-03-01")


def _start_of(written: str) -> datetime:
    return datetime.fromisoformat(written + "0000-01-01"[len(written) :]).replace(tzinfo=UTC)


def _end_of(written: str) -> datetime:
    """Return the first moment after a year, a month or a day. A time is its own end."""
    start = _start_of(written)
    if len(written) == _YEAR:
        return start.replace(year=start.year + 1)
    if len(written) == _MONTH:
        return (start + timedelta(days=31)).replace(day=1)
    if len(written) == _DAY:
        return start + timedelta(days=1)
    return start


class Period(Input):
    since: IsoDate | None = Field(default=None, description="Its first year, month, day or moment. ISO 8601, in UTC.")
    until: IsoDate | None = Field(
        default=None, description="Its last year, month or day, or the time at which it ends."
    )

    @property
    def start(self) -> datetime | None:
        return _start_of(self.since) if self.since else None

    @property
    def end(self) -> datetime | None:
        """The first moment that is not in it."""
        if self.until is None or self.until.startswith("9999"):  # which has no next year
            return None
        return _end_of(self.until)

    @model_validator(mode="after")
    def _runs_forward(self) -> "Period":
        start, end = self.start, self.end
        if start and end and start >= end:
            raise ValueError("the period ends before it starts")
        return self


class Pack(BaseModel):
    """How much is in it."""

    source_id: str
    files: int = Field(default=0, description="Those of versions, and of their copies.")
    page_revisions: int = 0
    edge_revisions: int = 0
    answers: int = 0
    affected_answers: int = 0
    handled_answers: int = Field(default=0, description="Of those that are affected.")
    receipts: int = 0
    notices: replies.Notices = []
