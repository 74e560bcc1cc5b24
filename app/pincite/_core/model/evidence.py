"""All that the rules may know about a wiki. A folder and an open transaction each provide it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol

from pincite._core.language.quotes import QuoteFinder
from pincite._core.locating.headings import Headings
from pincite._core.locating.symbols import Symbols
from pincite._core.model.findings import Status
from pincite._core.model.names import shorten
from pincite._core.model.text import Span, Text

if TYPE_CHECKING:
    from pincite._core.rules.meaning.support.passages import Reading
    from pincite._core.staleness.saved_context import Memory


Unpinnable = Literal["directory", "untracked", "absent"]


def retraction_sentence(source: str, retracted: str, when: datetime, reason: str) -> str:
    """What follows a source's name in a finding. A folder and the store must word it alike."""
    twin = "" if source == retracted else f"has the same bytes as {retracted}, which "
    return f'{twin}was retracted on {when:%Y-%m-%d}: "{shorten(reason, 200)}".'


@dataclass
class Version:
    source: str
    number: int
    text: Text
    sha256: str
    blob_ids: list[str]
    media_type: str
    title: str | None = None
    retraction: str | None = None
    """If it is retracted: a sentence that says when and why."""
    url: str | None = None
    captured_at: str | None = None

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(self.source, self.text)

    @cached_property
    def headings(self) -> Headings:
        return Headings(self.text)

    @cached_property
    def quotes(self) -> QuoteFinder:
        return QuoteFinder(self.text)

    @cached_property
    def reading(self) -> "Reading":
        from pincite._core.rules.meaning.support.passages import Reading

        return Reading(self.source, self.title, self.text)


@dataclass(frozen=True, slots=True)
class Binding:
    """The version and span that a locator resolved to."""

    source: str
    version: int
    span: Span | None
    whole: bool = False
    quote: str | None = None
    reason: str | None = None
    """The rule for which it proves nothing, if any."""
    status: Status = "verified"
    retraction: str | None = None
    anchor: tuple[int, Span] | None = None
    """For a citation of an old version: the current version, and where the text stands in it."""
    memory: "Memory | None" = None
    """What a lock knew of it. It is all that is known of a stale one whose version was never stored here."""

    @property
    def target(self) -> tuple[str, int, Span | None, bool]:
        return self.source, self.version, self.span, self.whole

    @property
    def holds(self) -> bool:
        return self.status not in ("stale", "retracted")


@dataclass(frozen=True, slots=True)
class Earlier:
    """A citation of the page's last revision."""

    marker: int
    key: str
    claim: str | None
    """The fingerprint of its claim. None for a pin."""
    binding: Binding


@dataclass(frozen=True)
class LiveClaim:
    reason: str | None
    bindings: list[Binding]
    id: str
    edge_path: list[str] | None = None


class Evidence(Protocol):
    def has_source(self, source: str) -> bool:
        """Archived or not."""

    def is_archived(self, source: str) -> bool: ...

    def version(self, source: str, number: int | None = None) -> Version | None:
        """The current one, if no number is given."""

    def source_ids(self) -> Sequence[str]:
        """Every live source, for suggestions."""

    def unpinnable(self, path: str) -> Unpinnable | None:
        """What a repository says of a path or commit that is no source."""

    def matches(self, query: str) -> list[str]:
        """The live documents that a vault query resolves to, by id: up to one more than are cited."""

    def has_page(self, link_key: str) -> bool: ...

    def claim(self, claim_id: str) -> LiveClaim | None: ...

    def edge(self, edge_id: str) -> LiveClaim | None:
        """The one claim of its current revision."""

    def earlier(self) -> Sequence[Earlier]: ...
