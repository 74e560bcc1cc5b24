"""What a run of the judge over its queue reports."""

from pydantic import BaseModel


class QueueReport(BaseModel):
    judge: str
    supported: int
    unsupported: int
    failed: int
    pending: int
    """Claims that still wait."""
    notices: list[str]
