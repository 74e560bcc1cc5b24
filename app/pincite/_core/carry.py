"""Decides which citations of a page's last revision an edit keeps, so that saving a page does not re-pin it."""

from collections import defaultdict, deque
from collections.abc import Sequence

from pincite._core.evidence import Binding, Earlier

Written = tuple[int, str]
"""One locator of one marker: the marker's number, and the locator's key."""


class Carry:
    def __init__(self, earlier: Sequence[Earlier], now: dict[Written, list[str | None]]) -> None:
        """`now` gives, for each locator in the new draft, the texts of the claims that it covers."""
        # A citation that never resolved has no binding to keep.
        earlier = [citation for citation in earlier if citation.binding.span]
        self._targets = {citation.binding.target for citation in earlier}
        self._by_text: dict[tuple[str, str | None], Earlier] = {}
        self._bindings: dict[Written, list[Binding]] = defaultdict(list)
        for citation in earlier:
            self._by_text.setdefault((citation.key, citation.claim_text), citation)
            self._bindings[citation.marker, citation.key].append(citation.binding)

        # A marker is the same one if it still covers one of its sentences; the rest pair off in order.
        self._same: dict[Written, Written] = {}
        for written, texts in now.items():
            if kept := next(filter(None, (self._by_text.get((written[1], text)) for text in texts)), None):
                self._same[written] = kept.marker, kept.key
        taken = set(self._same.values())
        spare: dict[str, deque[Written]] = defaultdict(deque)
        for old in self._bindings:
            if old not in taken:
                spare[old[1]].append(old)
        for written in now:
            if written not in self._same and spare[written[1]]:
                self._same[written] = spare[written[1]].popleft()

    def kept(self, written: Written, claim_text: str | None) -> Binding | None:
        """The binding to keep. A rewritten sentence keeps only one that still holds."""
        if unchanged := self._by_text.get((written[1], claim_text)):
            return unchanged.binding
        if written not in self._same:
            return None
        return next((binding for binding in self._bindings[self._same[written]] if binding.holds), None)

    def was_bound(self, written: Written) -> bool:
        return written in self._same

    def was_cited(self, binding: Binding) -> bool:
        return binding.target in self._targets
