"""The claims of a page that came as JSON, and the Markdown that shows them.

Such a page is stored with a Markdown view, a paragraph for each claim:

    Refunds take 30 days. Shipping is free. ^[doc://policy.md?v=1#char=10,52]

Markdown cannot say all that JSON can: that two sentences are one claim, a declared quote, `unverified`, or the edge
or claim through which a citation came. So the paragraph is never parsed. Wherever it still stands as it was written,
white space apart, the parser puts the `JsonClaim` in its place. The store keeps these in its rows, and a folder in its
lock.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated

import regex
from pydantic import Field

from pincite._core.model.draft import Claim, Draft, Marker, Via
from pincite._core.model.evidence import Binding
from pincite._core.model.fields import Filled, Input
from pincite._core.model.names import shorten
from pincite._core.model.refs import Locator
from pincite._core.model.verdict import Verdict

# What would otherwise start a marker, a link, code, HTML, a table, a heading or a list.
_MARKUP = regex.compile(r"[\\`\[\]<^|]|^[#>*_+~=-]|(?<=^\d+)[.)](?= |$)")
_REF = r"doc://[^\s\[\]]+"
_MARKER = regex.compile(rf"(?<!\\)\^\[({_REF})\]")

REASONS_NOT_SHOWN = ("claim-uncited", "locator-unchecked")
"""Why a claim may be unverified although each citation that it has would pass the rules."""


class JsonRef(Input):
    ref: str
    quote: str | None = None
    via: Via | None = None


class JsonClaim(Input):
    text: Filled
    refs: list[JsonRef] = Field(default_factory=list)
    shown: list[Annotated[str, Field(pattern=f"^{_REF}$")]] = Field(default_factory=list)
    """The markers of its paragraph."""
    unverified: bool = False
    inherited_reason: str | None = None

    @property
    def paragraph(self) -> str:
        return _paragraph(self.text, self.shown)

    @property
    def says_more_than_it_shows(self) -> bool:
        hidden = len(self.refs) > len(self.shown) or any(ref.via or ref.quote for ref in self.refs)
        return hidden or self.unverified

    @property
    def substance(self) -> object:
        """What stays the same when it is repinned or copied to another wiki: its text, and what only JSON says."""
        hidden = frozenset((ref.via and ref.via.key, ref.quote) for ref in self.refs if ref.via or ref.quote)
        return self.text, self.unverified, hidden

    @classmethod
    def of(cls, claim: Claim) -> "JsonClaim":
        return cls(
            text=claim.text,
            refs=[JsonRef(ref=marker.content, quote=marker.quote, via=marker.via) for marker in claim.markers],
            shown=list(claim.shown),
            unverified=claim.declared_unverified,
            inherited_reason=claim.inherited_reason,
        )

    def restore(self, claim: Claim) -> None:
        """Give the claim that stands for its paragraph all that the paragraph does not say."""
        claim.from_json, claim.shown = True, tuple(self.shown)
        claim.declared_unverified, claim.inherited_reason = self.unverified, self.inherited_reason
        claim.markers = [Marker("ref", ref.ref, claim.place, ref.quote, via=ref.via) for ref in self.refs]


def json_claims_of(draft: Draft) -> list[JsonClaim]:
    """Return those that the parser put into a page's draft, to parse its Markdown again after an edit."""
    return [JsonClaim.of(claim) for claim in draft.claims if claim.from_json]


def describe_loss(offered: Iterable[JsonClaim], draft: Draft) -> list[str]:
    """Return a notice if the draft lacks any of these claims that says more than its paragraph shows."""
    at_stake = [claim for claim in offered if claim.says_more_than_it_shows]
    if not at_stake:
        return []
    lost = Counter(claim.substance for claim in at_stake) - Counter(kept.substance for kept in json_claims_of(draft))
    if not lost:
        return []
    example = next(claim.text for claim in at_stake if claim.substance in lost)
    return [
        f'Claims that were sent as JSON have been edited or removed ({lost.total():,}, such as "{shorten(example)}"). '
        "What only JSON said of them is not kept: quotes, `unverified`, and support through edges or other claims."
    ]


def match_paragraphs(claims: Iterable[JsonClaim], paragraphs: Sequence[str]) -> dict[int, JsonClaim]:
    """Return by position the claim that each paragraph shows, for those that show one."""
    by_paragraph, positions = defaultdict(list), defaultdict(list)
    for claim in claims:
        by_paragraph[_without_wrapping(claim.paragraph)].append(claim)
    for position, paragraph in enumerate(paragraphs):
        positions[_without_wrapping(paragraph)].append(position)
    matched: dict[int, JsonClaim] = {}
    for paragraph, alike in by_paragraph.items():
        if len(positions[paragraph]) < len(alike):
            # Nothing shows which of them was deleted, so those stay that have something to lose.
            alike.sort(key=lambda claim: not claim.says_more_than_it_shows)
        matched.update(zip(positions[paragraph], alike, strict=False))
    return matched


def _without_wrapping(paragraph: str) -> str:
    return " ".join(paragraph.split()).replace("] ^[", "]^[")


def shown_in(paragraph: str) -> list[str]:
    """Return the refs of a view's paragraph."""
    return list(_MARKER.findall(paragraph))


def refs_to_show(bindings: Iterable[Binding]) -> list[str]:
    """Return a ref for each binding that proves something, since Markdown would turn any ref into proof."""
    return [locator_of(binding).ref for binding in bindings if binding.reason in (None, "unpinned")]


def locator_of(binding: Binding) -> Locator:
    """Return what asks for exactly the version and characters that a binding cites, and proves no more than it."""
    chars, reason = None, binding.reason
    if binding.span and not binding.whole:
        chars = binding.span.start, binding.span.end
    elif binding.span is None and binding.saved_context:  # it was stale when it was imported
        chars, reason = binding.saved_context.span, binding.saved_context.reason
    return Locator(binding.source, binding.version, chars=chars, unproved=reason)


def markdown_view(draft: Draft, verdict: Verdict) -> str:
    """Return the Markdown of a page that came as JSON."""
    bindings: dict[int | None, list[Binding]] = defaultdict(list)
    for citation in verdict.citations:
        bindings[citation.claim].append(citation.binding)
    parts = [draft.frontmatter]
    for position, claim in enumerate(draft.claims):
        shown = [] if verdict.reasons.get(position) in REASONS_NOT_SHOWN else refs_to_show(bindings[position])
        parts.append(_paragraph(claim.text, shown) + "\n")
    return "\n".join(parts)


def _paragraph(text: str, refs: Sequence[str]) -> str:
    """Return the text on one line, with the refs as its markers."""
    markers = "".join(f"^[{ref}]" for ref in refs)
    return f"{escaped(text)} {markers}" if markers else escaped(text)


def escaped(text: str) -> str:
    """Return text as one line of Markdown that holds no marker, link, code or HTML."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
