"""What is kept of a binding where its version is not: enough to know its text again, and to show it."""

import hashlib
from dataclasses import replace
from functools import lru_cache

from pydantic import Field, model_validator

from pincite._core.contracts import Contract
from pincite._core.model.evidence import Binding, Version
from pincite._core.model.fields import Input
from pincite._core.model.policy import Policy
from pincite._core.model.text import BOM, Span, Text, with_lf
from pincite._core.staleness.anchors import Change, IndexedText

_CONTEXT = 300


class Memory(Input):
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
    def _has_its_quote(self) -> "Memory":
        if (self.span is None) != (self.quote is None):
            raise ValueError("`span` and `quote` go together")
        return self


class Memories:
    """Makes and recalls memories. Whatever is worked out for a source is worked out once."""

    def __init__(self, contract: Contract, policy: Policy) -> None:
        self._contract, self._policy = contract, policy
        self._indexed = lru_cache(64)(IndexedText)
        self._substance = lru_cache(64)(self._hash_substance)

    def _hash_substance(self, source: str, text: Text) -> str:
        return hashlib.sha256(
            self._contract.substance(source, with_lf(text.value.removeprefix(BOM))).encode()
        ).hexdigest()

    def of(self, binding: Binding, version: Version, span: Span) -> Memory:
        """`span` is where the binding's text stands in `version`."""
        text = version.text
        memory = Memory(
            source=binding.source,
            sha256=version.sha256,
            blob=version.blob_ids[0],
            substance=self._substance(version.source, text),
            reason=binding.reason,
        )
        if not binding.whole:
            memory.span, memory.lines, memory.quote = (
                (span.start, span.end),
                (span.start_line, span.end_line),
                text[span],
            )
            memory.before = text.value[max(0, span.start - _CONTEXT) : span.start].removeprefix(BOM)
            memory.after = text.value[span.end : span.end + _CONTEXT]
            memory.lookalikes = self._indexed(text).lookalikes(span)
        return memory

    def find(self, memory: Memory, now: Version) -> Span | None:
        """Where the remembered text stands now, whatever else has changed."""
        if memory.span is None or memory.quote is None:
            return now.text.whole() if self._same_file(memory, now) else None
        start, end = memory.span
        if memory.sha256 == now.sha256 and 0 <= start <= end <= len(now.text.value):
            span = now.text.span(start, end)
            if now.text[span] == memory.quote:
                more = with_lf(memory.quote).count("\n")
                return replace(span, end_line=min(span.start_line + more, max(1, now.text.line_count)))
        excerpt = Text(memory.before + memory.quote + memory.after)
        span = excerpt.span(len(memory.before), len(memory.before) + len(memory.quote))
        return Change(IndexedText(excerpt), self._indexed(now.text)).anchor(span, False, memory.lookalikes)

    def _same_file(self, memory: Memory, now: Version) -> bool:
        if self._contract.pins_bytes or not now.text.value:
            return memory.blob in now.blob_ids
        return memory.substance == self._substance(now.source, now.text)

    def recall(self, memory: Memory, now: Version) -> Binding:
        """A binding to the current version if the memory holds in it, and else a stale one with no span."""
        by_file = self._contract.is_code or self._policy.on_source_change == "file"
        span = None if by_file and not self._same_file(memory, now) else self.find(memory, now)
        if span is None:
            return Binding(now.source, now.number, None, reason="citation-stale", status="stale", memory=memory)
        whole = memory.span is None
        return Binding(
            now.source, now.number, span, whole, None if whole else now.text[span], memory.reason, memory=memory
        )
