"""What each check reports."""

from pydantic import BaseModel

Fault = tuple[str, str]
"""The place, and what is wrong there."""


class Checked(BaseModel):
    versions: int = 0
    erased_versions: int = 0
    spans: int = 0
    anchors: int = 0
    revisions: int = 0
    claims: int = 0
    entries: int = 0
