"""Decides whether a citation of an old version still holds in the current one."""

from dataclasses import replace

from pincite._core.contracts import Contract
from pincite._core.model.evidence import Binding, Evidence, Version
from pincite._core.model.policy import Policy
from pincite._core.model.text import Span
from pincite._core.staleness.anchors import Change


class OldVersions:
    """Compares each pair of versions once, and looks for each span once."""

    def __init__(self, evidence: Evidence, contract: Contract, policy: Policy) -> None:
        self._evidence, self._contract, self._policy = evidence, contract, policy
        self._changes: dict[tuple[str, int], Change] = {}
        self._anchors: dict[object, Span | None] = {}

    def against_current(self, binding: Binding) -> Binding:
        """Return the binding with its anchor in the current version, or as stale if it has none."""
        current = self._evidence.version(binding.source)
        if current is None or current.number == binding.version or binding.span is None:
            return binding
        if current.retraction:
            return replace(binding, status="stale")
        if binding.target not in self._anchors:
            self._anchors[binding.target] = self._change(binding.version, current).anchor(binding.span, binding.whole)
        if anchor := self._anchors[binding.target]:
            return replace(binding, anchor=(current.number, anchor))
        return replace(binding, status="stale")

    def _change(self, number: int, current: Version) -> Change:
        key = current.source, number
        if key not in self._changes:
            old = self._evidence.version(*key)
            assert old is not None
            self._changes[key] = Change.between(old, current, self._contract, self._policy)
        return self._changes[key]
