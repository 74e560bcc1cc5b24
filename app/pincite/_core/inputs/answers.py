"""An answer as an app sends it: with its claims, or as prose whose `[1]` marks point into a list of refs."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, StrictInt, model_validator

from pincite._core.inputs.answer_sentences import asserts_something, prose_of, refuse_if_endless
from pincite._core.inputs.claims import EXAMPLE_CLAIM, ClaimInput, QuotedRef, ref_marker
from pincite._core.markdown.blocks import parse_blocks
from pincite._core.markdown.claims import ClaimReader
from pincite._core.model import limits
from pincite._core.model.draft import Draft, Fault, Marker
from pincite._core.model.errors import TooLarge
from pincite._core.model.fields import Filled, Input, Label, Moment
from pincite._core.model.text import Text


class AnswerSpan(Input):
    """Unicode code points into the answer, end exclusive."""

    start: StrictInt
    end: StrictInt


def _pair(given: object) -> object:
    return {"start": given[0], "end": given[1]} if isinstance(given, list | tuple) and len(given) == 2 else given


class AnswerClaim(ClaimInput):
    span: Annotated[AnswerSpan | None, BeforeValidator(_pair)] = None


class Retrieved(Input):
    ref: str = Field(max_length=limits.MARKER_CHARS)
    score: float | None = Field(default=None, allow_inf_nan=False)
    retriever: Label | None = None
    retrieved_at: Moment | None = None


def _bare_ref(given: object) -> object:
    return {"ref": given} if isinstance(given, str) else given


class AnswerInput(Input):
    """It has either `claims` or `refs`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"question": "How long do refunds take?", "answer": "30 days.", "claims": [EXAMPLE_CLAIM]},
                {"answer": "Refunds take 30 days [1].", "refs": ["doc://policy.md#L3"]},
            ]
        }
    )

    question: str | None = None
    answer: Filled
    claims: list[AnswerClaim] | None = Field(default=None, max_length=limits.CLAIMS)
    refs: list[str | QuotedRef] | None = Field(
        default=None, max_length=limits.RETRIEVED, description="What `[1]`, `[2]` and so on cite in the answer."
    )
    retrieved: list[Annotated[Retrieved, BeforeValidator(_bare_ref)]] | None = Field(
        default=None, max_length=limits.RETRIEVED, description="Best first, cited or not. The `refs` by default."
    )
    model: Label | None = Field(default=None, description="The model that wrote the answer.")
    metadata: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> "AnswerInput":
        if (self.claims is None) == (self.refs is None):
            raise ValueError("give either `claims`, or `refs` for the marks such as [1] in the answer")
        return self

    def draft(self) -> Draft:
        if len(self.answer.encode()) > limits.PAGE_BYTES:
            raise TooLarge("The answer", limits.PAGE_BYTES, "bytes")
        refuse_if_endless(self.answer)
        draft = Draft("answer", None, self.answer, structured=self.refs is None, question=self.question)
        if self.refs is not None:
            _NumberedProse(draft, self.refs).read()
        for position, given in enumerate(self.claims or ()):
            draft.claims.append(claim := given.parsed())
            if given.span and (fault := _span_fault(given.span, len(self.answer), position)):
                draft.faults.append(fault)
            elif given.span:
                claim.span = given.span.start, given.span.end
        return draft


def _span_fault(span: AnswerSpan, length: int, claim: int) -> Fault | None:
    said = f"The claim's span is {span.start}-{span.end}"
    if not 0 <= span.start < span.end:
        return Fault("range-impossible", f"{said}. It counts from 0, and must end after it starts.", claim=claim)
    if span.end > length:
        message = f"{said}, and the answer has {length:,} characters. Count code points, not bytes or UTF-16 units."
        return Fault("range-out-of-bounds", message, claim=claim)
    return None


class _NumberedProse:
    """Fills a draft from an answer's prose, in which `[1]` cites the first of `refs`."""

    def __init__(self, draft: Draft, refs: list[str | QuotedRef]) -> None:
        self._draft, self._refs = draft, refs
        self._used: set[int] = set()
        self._count = 0

    def read(self) -> None:
        draft = self._draft
        prose = prose_of(draft.body)
        reader = ClaimReader(prose, Text(draft.body), numbered=True)
        claims = reader.read(parse_blocks(prose))
        draft.claims = [claim for claim in claims if asserts_something(claim.text)]
        covering = {marker: position for position, claim in enumerate(draft.claims) for marker in claim.markers}
        cites = {marker: self._cited(marker, covering.get(marker)) for marker in reader.markers}
        draft.pins = [cited for marker in reader.markers if marker not in covering for cited in cites[marker]]
        if sum(len(cites[marker]) for claim in draft.claims for marker in claim.markers) > limits.CITATIONS:
            raise TooLarge("The answer", limits.CITATIONS, "citations")
        for claim in draft.claims:
            # A mark that names no ref has a finding of its own, and its claim needs no second one.
            claim.declared_unverified = bool(claim.markers) and not any(map(cites.get, claim.markers))
            claim.markers = [cited for marker in claim.markers for cited in cites[marker]]
        if unused := [f"[{number}]" for number in range(1, len(self._refs) + 1) if number not in self._used]:
            draft.notices.append(f"The answer does not cite {', '.join(unused)} of its refs.")

    def _cited(self, marker: Marker, claim: int | None) -> list[Marker]:
        """Return a marker for each ref that a mark such as `[1, 3-4]` names."""
        if marker.form != "number":
            return [marker]
        ranges = [[int(number) for number in re.findall("[0-9]+", part)] for part in re.split("[,;，]", marker.content)]
        if any(not 1 <= ends[0] <= ends[-1] <= len(self._refs) or len(ends) > 2 for ends in ranges):
            message = f"[{marker.content}] names no ref: they count from 1, and `refs` has {len(self._refs)}."
            self._draft.faults.append(Fault("citation-malformed", message, marker.place, claim=claim))
            return []
        numbers = dict.fromkeys(number for ends in ranges for number in range(ends[0], ends[-1] + 1))
        self._used.update(numbers)
        self._count += len(numbers)
        if self._count > limits.CITATIONS:
            raise TooLarge("The answer", limits.CITATIONS, "citations")
        return [ref_marker(self._refs[number - 1], marker.place) for number in numbers]
