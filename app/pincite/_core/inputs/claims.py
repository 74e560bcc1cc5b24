"""A claim that arrives as JSON, in a page, an answer or an edge."""

from typing import Any

from pydantic import Field

from pincite._core.model import limits
from pincite._core.model.draft import Claim, Marker, Place
from pincite._core.model.edge_ids import normal_id
from pincite._core.model.fields import Filled, Input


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
        return Claim(self.text, markers, declared_unverified=self.unverified, from_json=True)


EXAMPLE_CLAIM: dict[str, Any] = {"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}
