"""Saves a binding's text with its context, and restores the binding against a later version."""

import hashlib
from dataclasses import replace
from functools import lru_cache

from pincite._core.contracts import Contract
from pincite._core.model.evidence import Binding, Version
from pincite._core.model.policy import Policy
from pincite._core.model.saved_context import SavedContext
from pincite._core.model.text import BOM, Span, Text, with_lf
from pincite._core.staleness.anchors import Change, IndexedText

_CONTEXT = 300


class ContextSaver:
    """Indexes and hashes each source's text once, however many citations it has."""

    def __init__(self, contract: Contract, policy: Policy) -> None:
        self._contract, self._policy = contract, policy
        self._indexed = lru_cache(64)(IndexedText)
        self._substance = lru_cache(64)(self._hash_substance)

    def _hash_substance(self, source: str, text: Text) -> str:
        return hashlib.sha256(
            self._contract.substance(source, with_lf(text.value.removeprefix(BOM))).encode()
        ).hexdigest()

    def save(self, binding: Binding, version: Version, span: Span) -> SavedContext:
        """Return the binding's text with its context. `span` is where that text stands in `version`."""
        text = version.text
        saved = SavedContext(
            source=binding.source,
            sha256=version.sha256,
            blob=version.blob_ids[0],
            substance=self._substance(version.source, text),
            reason=binding.reason,
        )
        if not binding.whole:
            saved.span = span.start, span.end
            saved.lines = span.start_line, span.end_line
            saved.quote = text[span]
            saved.before = text.value[max(0, span.start - _CONTEXT) : span.start].removeprefix(BOM)
            saved.after = text.value[span.end : span.end + _CONTEXT]
            saved.lookalikes = self._indexed(text).lookalikes(span)
        return saved

    def find(self, saved: SavedContext, now: Version) -> Span | None:
        """Find where the saved text stands now, whatever else has changed."""
        if saved.span is None or saved.quote is None:
            return now.text.whole() if self._same_file(saved, now) else None
        start, end = saved.span
        if saved.sha256 == now.sha256 and 0 <= start <= end <= len(now.text.value):
            span = now.text.span(start, end)
            if now.text[span] == saved.quote:
                more = with_lf(saved.quote).count("\n")
                return replace(span, end_line=min(span.start_line + more, max(1, now.text.line_count)))
        excerpt = Text(saved.before + saved.quote + saved.after)
        span = excerpt.span(len(saved.before), len(saved.before) + len(saved.quote))
        return Change(IndexedText(excerpt), self._indexed(now.text)).anchor(span, False, saved.lookalikes)

    def _same_file(self, saved: SavedContext, now: Version) -> bool:
        if self._contract.pins_bytes or not now.text.value:
            return saved.blob in now.blob_ids
        return saved.substance == self._substance(now.source, now.text)

    def restore(self, saved: SavedContext, now: Version) -> Binding:
        """Return a binding to the current version if the saved text holds in it, and else a stale one with no span."""
        by_file = self._contract.is_code or self._policy.on_source_change == "file"
        span = None if by_file and not self._same_file(saved, now) else self.find(saved, now)
        if span is None:
            return Binding(now.source, now.number, None, reason="citation-stale", status="stale", saved_context=saved)
        whole = saved.span is None
        return Binding(
            now.source, now.number, span, whole, None if whole else now.text[span], saved.reason, saved_context=saved
        )
