"""What is kept of a cited span where its version is not: enough to find its text again, and to show it."""

from pydantic import Field, model_validator

from pincite._core.model.fields import Input


class SavedContext(Input):
    """Its JSON is an entry's `cited` in `pincite.lock`, and a citation's `memory` column in the store."""

    source: str
    sha256: str
    blob: str
    substance: str
    """The SHA-256 of the text whose change makes a whole-file citation stale."""
    span: tuple[int, int] | None = None
    """None for the whole file."""
    lines: tuple[int, int] | None = None
    quote: str | None = None
    before: str = ""
    after: str = ""
    lookalikes: int = Field(default=0, ge=0)
    """How many more times the quote stood in the source."""
    reason: str | None = None

    @model_validator(mode="after")
    def _has_its_quote(self) -> "SavedContext":
        if (self.span is None) != (self.quote is None):
            raise ValueError("`span` and `quote` go together")
        return self
