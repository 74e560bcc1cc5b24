"""Claims, pages and edges that arrive as JSON."""

from typing import Any

import regex
import yaml
from pydantic import ConfigDict, Field

from pincite._core.contracts import Contract
from pincite._core.inputs.edges import Node, edge_id, normal_id
from pincite._core.markdown.pages import read_frontmatter
from pincite._core.model import limits
from pincite._core.model.draft import Claim, Draft, Fault, Marker, Place
from pincite._core.model.errors import InvalidInput
from pincite._core.model.fields import Filled, Input, Label
from pincite._core.model.names import path_name
from pincite._core.model.refs import Locator
from pincite._core.model.text import Text
from pincite._core.model.verdict import Verdict

_MARKUP = regex.compile(r"[\\`\[\]<^|]|^[#>*_+~=-]|(?<=^\d+)[.)](?= )")


class QuotedRef(Input):
    ref: str = Field(max_length=limits.MARKER_CHARS)
    quote: Filled | None = Field(default=None, description="Words that must be in the span.")


def ref_marker(ref: str | QuotedRef, place: Place | None = None) -> Marker:
    return Marker("ref", ref, place) if isinstance(ref, str) else Marker("ref", ref.ref, place, ref.quote)


class Support(Input):
    chunks: list[str | QuotedRef] = Field(default_factory=list, description="Refs, such as `doc://policy.md#L3-4`.")
    graph_edges: list[str] = Field(
        default_factory=list, max_length=limits.CLAIM_EDGES, description="Edge ids, in the order of their path."
    )
    claims: list[str] = Field(default_factory=list, description="The `claim_id`s of live claims.")


class ClaimInput(Input):
    text: Filled
    support: Support = Field(default_factory=Support)
    unverified: bool = Field(default=False, description="Keeps a claim that has no proof, marked `unverified`.")

    def parsed(self) -> Claim:
        markers = [Marker("edge", normal_id(edge)) for edge in self.support.graph_edges]
        markers += map(ref_marker, self.support.chunks)
        markers += [Marker("claim", claim) for claim in self.support.claims]
        return Claim(self.text, markers, declared_unverified=self.unverified)


EXAMPLE_CLAIM: dict[str, Any] = {"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}


class PageInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"title": "Refunds", "claims": [EXAMPLE_CLAIM]}]})

    title: Label
    claims: list[ClaimInput] = Field(max_length=limits.CLAIMS)
    sources: list[str | dict[str, Any]] | None = Field(default=None, description="Pins, as in frontmatter.")
    source_paths: list[str] | None = None
    source_git_blobs: dict[str, str] | None = None

    def draft(self, slug: str, contract: Contract) -> Draft:
        claims = [claim.parsed() for claim in self.claims]
        draft = Draft("page", slug, self.model_dump_json(exclude_defaults=True), claims=claims, structured=True)
        try:
            read_frontmatter(draft, Text(self.frontmatter()), contract)
        except InvalidInput as error:
            draft.faults.append(Fault("page-unreadable", str(error)))
        return draft

    def frontmatter(self) -> str:
        fields = self.model_dump(exclude={"claims"}, exclude_none=True)
        return f"---\n{yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=10**9)}---\n"


class EdgeInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"subject": "Dana", "predicate": "signed", "object": "Waiver7", "support": {"chunks": ["doc://w7#L2"]}}
            ]
        }
    )

    subject: Node
    predicate: Node
    object: Node
    support: Support = Field(default_factory=Support)

    @property
    def id(self) -> str:
        return path_name(edge_id(self.subject, self.predicate, self.object), "edge id")

    def draft(self) -> Draft:
        claim = ClaimInput(text=f"{self.subject} {self.predicate} {self.object}", support=self.support).parsed()
        return Draft("edge", None, self.model_dump_json(exclude_defaults=True), claims=[claim], structured=True)


def markdown_view(frontmatter: str, draft: Draft, verdict: Verdict, still_cited: set[str | None]) -> str:
    """Return a JSON page as Markdown, with each claim's refs as its markers. Its text is escaped, so it adds none."""
    refs: list[list[str]] = [[] for _ in draft.claims]
    for citation in verdict.citations:
        binding, claim = citation.binding, citation.claim
        # What proves nothing must not turn into proof when the Markdown is exported and read again.
        proves = not binding.reason and verdict.reasons.get(claim or 0) in still_cited
        if claim is not None and (proves or binding.reason == "unpinned"):
            chars = (binding.span.start, binding.span.end) if binding.span and not binding.whole else None
            refs[claim].append(Locator(binding.source, binding.version, chars=chars).ref)
    parts = [frontmatter]
    for given, own in zip(draft.claims, refs, strict=True):
        escaped = _MARKUP.sub(r"\\\g<0>", " ".join(given.text.split()))
        parts.append(escaped + (" " if own else "") + "".join(f"^[{ref}]" for ref in own) + "\n")
    return "\n".join(parts)
