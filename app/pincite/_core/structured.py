"""Pages and answers that arrive as JSON, already split into claims."""

import json
import re
from typing import Any

from pydantic import ConfigDict, Field

from pincite._core import limits
from pincite._core.draft import Claim, Draft, Marker
from pincite._core.fields import Filled, Input, Label


class QuotedRef(Input):
    ref: str = Field(max_length=limits.MARKER_CHARS)
    quote: Filled | None = Field(default=None, description="Words that must be in the span.")


class Support(Input):
    chunks: list[str | QuotedRef] = Field(default_factory=list, description="Refs, such as `doc://policy.md#L3-4`.")
    graph_edges: list[str] = Field(default_factory=list, description="Edge ids.")
    claims: list[str] = Field(default_factory=list, description="The `claim_id`s of live claims.")


class ClaimInput(Input):
    text: Filled
    support: Support = Field(default_factory=Support)
    unverified: bool = Field(default=False, description="Keeps a claim that has no proof, marked `unverified`.")

    def parsed(self) -> Claim:
        markers = [
            Marker("ref", chunk) if isinstance(chunk, str) else Marker("ref", chunk.ref, quote=chunk.quote)
            for chunk in self.support.chunks
        ]
        markers += [Marker("edge", edge) for edge in self.support.graph_edges]
        markers += [Marker("claim", claim) for claim in self.support.claims]
        return Claim(self.text, markers, declared_unverified=self.unverified)


_CLAIM: dict[str, Any] = {"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}


class PageInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"title": "Refunds", "claims": [_CLAIM]}]})

    title: Label
    claims: list[ClaimInput] = Field(max_length=limits.CLAIMS)

    def draft(self, slug: str) -> Draft:
        claims = [claim.parsed() for claim in self.claims]
        return Draft("page", slug, self.model_dump_json(exclude_defaults=True), self.title, claims=claims)


class AnswerInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"question": "How long do refunds take?", "answer": "30 days.", "claims": [_CLAIM]}]
        }
    )

    question: str | None = None
    answer: Filled
    claims: list[ClaimInput] = Field(max_length=limits.CLAIMS)
    metadata: dict[str, Any] | None = None

    def draft(self) -> Draft:
        return Draft("answer", None, self.answer, claims=[claim.parsed() for claim in self.claims])


def as_markdown(title: str, claims: list[tuple[str, list[str]]]) -> str:
    """A JSON page's Markdown, from each claim's text and refs. The text is escaped, so it cannot add markers."""
    parts = [f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\n---"]
    for text, refs in claims:
        escaped = re.sub(r"[\\`\[\]<^|]|^[#>*_+~=-]|(?<=^\d)[.)](?= )", r"\\\g<0>", " ".join(text.split()))
        parts.append(escaped + (" " if refs else "") + "".join(f"^[{ref}]" for ref in refs))
    return "\n\n".join(parts) + "\n"
