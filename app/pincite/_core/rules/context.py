"""What a rule's check is given, and what it may yield besides a `Fault`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pincite._core.contracts import Contract
from pincite._core.model.draft import Draft, Fault, Marker, Place
from pincite._core.model.evidence import Binding, Evidence
from pincite._core.model.policy import Policy
from pincite._core.model.refs import Locator
from pincite._core.model.text import Span
from pincite._core.model.verdict import Citation

_Shared = TypeVar("_Shared")


@dataclass(slots=True)
class Lookup:
    """One result of looking up what a marker cites, for one claim.

    A marker has one for each of its locators and each claim that it covers, whether or not anything was found.
    """

    position: int
    """Its place in `Context.lookups`."""
    claim: int | None
    """None for a pin."""
    marker: Marker
    place: Place | None = None
    locator: Locator | None = None
    """None if the marker could not be read, or cites an edge or a claim."""
    binding: Binding | None = None
    faults: Sequence[Fault] = ()
    """What went wrong on the way. These are reported without the help of any check."""
    carried: bool = False
    """The binding was carried over from the page's last revision, and not made afresh."""
    cited_before: bool = False
    """The last revision cited the same thing, perhaps for another claim."""
    moved: tuple[str, Span] | None = None
    """The source and span of the text, if a lock has followed it to other lines than the marker names."""

    def fault(self, rule: str, message: str, suggestion: str | None = None, lenient: bool = False) -> Fault:
        """Return a fault of this marker and claim."""
        return Fault(rule, message, self.place, suggestion, lenient, self.claim, lookup=self.position)

    def placed(self, fault: Fault) -> Fault:
        """Return the fault as one of this marker and claim. It keeps a place of its own."""
        return replace(fault, place=fault.place or self.place, claim=self.claim, lookup=self.position)


@dataclass(frozen=True)
class Context:
    """All that a check may read. It changes none of it."""

    draft: Draft
    evidence: Evidence
    contract: Contract
    policy: Policy
    markers: Mapping[Marker, Sequence[int | None]] = field(default_factory=dict)
    """Each marker, with the positions of the claims that it covers. A pin covers None."""
    locators: Mapping[Marker, Sequence[Locator]] = field(default_factory=dict)
    """What each marker that could be read asks for."""
    lookups: Sequence[Lookup] = ()
    """For a rule about one citation at a time."""
    sound_citations: Mapping[int, Sequence[Citation]] = field(default_factory=dict)
    """For a rule that reads a claim beside its evidence: by the claim's position, its citations.

    A claim is here only if each of its citations resolved to text and still holds. The others have a finding already.
    """
    over_limit: str | None = None
    """The limit that the draft's citations passed, as a sentence. Those after that point were not looked up."""
    scores: Mapping[int, int | None] = field(default_factory=dict)
    """By the claim's position, the judge's score, or None where it failed."""
    _shared: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def shared(self, build: Callable[["Context"], _Shared]) -> _Shared:
        """Return `build(self)`, which is called once, however many rules ask for it."""
        if build not in self._shared:
            self._shared[build] = build(self)
        found: _Shared = self._shared[build]
        return found

    def assuming(self, build: Callable[["Context"], _Shared], value: _Shared) -> "Context":
        """Return a copy in which `shared(build)` is `value`, to learn what the rules would say then."""
        copy = replace(self)
        copy._shared[build] = value
        return copy


@dataclass(frozen=True)
class Notice:
    """Tells the writer of something that the rule could not check. It is no finding."""

    message: str


Result = Fault | Notice
