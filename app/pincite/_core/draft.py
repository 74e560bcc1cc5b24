"""A page or answer after parsing and before the rules."""

from dataclasses import dataclass, field
from typing import Literal

from pincite._core.rules import Rule

Kind = Literal["page", "answer"]
Place = tuple[int, int]
"""A 1-based line and column."""


@dataclass(eq=False, slots=True)
class Marker:
    """Support as it was written: a `^[...]` marker, a frontmatter entry, a ref, or the id of a claim or edge."""

    form: Literal["marker", "unclosed", "ref", "claim", "edge"]
    content: str
    place: Place | None = None
    quote: str | None = None


@dataclass(slots=True)
class Claim:
    text: str
    markers: list[Marker] = field(default_factory=list)
    place: Place | None = None
    span: tuple[int, int] | None = None
    """Where it stands in the page's Markdown."""
    heading: str | None = None
    declared_unverified: bool = False


@dataclass(frozen=True, slots=True)
class Fault:
    """What a rule found, before the policy has set its severity."""

    rule: Rule
    message: str
    place: Place | None = None
    suggestion: str | None = None
    lenient: bool = False
    """A milder case of a rule that is otherwise an error."""


@dataclass
class Draft:
    kind: Kind
    slug: str | None
    body: str
    title: str | None = None
    aliases: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    pins: list[Marker] = field(default_factory=list)
    """What frontmatter names, and markers that cover no claim."""
    wikilinks: list[tuple[str, Place]] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def markers(self) -> dict[Marker, list[int | None]]:
        """Each marker once, with the positions of the claims that it covers. A pin covers None."""
        covered: dict[Marker, list[int | None]] = {pin: [None] for pin in self.pins}
        for position, claim in enumerate(self.claims):
            for marker in claim.markers:
                covered.setdefault(marker, []).append(position)
        return covered
