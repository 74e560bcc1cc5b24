"""What `pincite verify` reports."""

from pydantic import BaseModel


class Checked(BaseModel):
    versions: int = 0
    erased_versions: int = 0
    spans: int = 0
    anchors: int = 0
    revisions: int = 0
    claims: int = 0
    entries: int = 0


class Problem(BaseModel):
    wiki: str | None
    place: str
    message: str


class Report(BaseModel):
    wikis: list[str] = []
    checked: Checked = Checked()
    problems: list[Problem] = []
    notices: list[str] = []
