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
    leaves: int = 0


class Extension(BaseModel):
    """How today's history extends a checkpoint."""

    covered: int
    """The records that the checkpoint covers."""
    partly_erased: int
    """Those of them of which a recorded erasure has destroyed a part."""
    added: dict[str, int]
    """The records since, by kind."""


class Problem(BaseModel):
    wiki: str | None
    place: str
    message: str


class Report(BaseModel):
    wikis: list[str] = []
    checked: Checked = Checked()
    problems: list[Problem] = []
    notices: list[str] = []
    extends: Extension | None = None
    """Set if a checkpoint was given, and there is no problem."""
