"""Decides which citations of a page's last revision an edit keeps, so that saving a page does not re-pin it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import fuzz

from pincite._core.model.evidence import Binding, Earlier

Written = tuple[int, str]
"""One locator of one marker: the marker's number, and the locator's key."""


def fingerprint(claim_text: str) -> str:
    """A change of emphasis, case or link brackets does not make it another sentence."""
    plain = re.sub(r"[*_`\\]|\[\[(?:[^\[\]|]*+\|)?|\]\]", "", claim_text).casefold().rstrip(".。 ")
    return hashlib.sha256(plain.encode()).hexdigest()[:12]


class Carry:
    def __init__(self, earlier: Sequence[Earlier], now: dict[Written, list[int | None]], claims: list[str]) -> None:
        """`now` gives the positions in `claims` that each locator of the new draft covers. None is a pin."""
        self._prints: dict[int | None, str] = dict(enumerate(map(fingerprint, claims))) if earlier else {}
        self._unresolved = {
            (old.key, old.claim) for old in earlier if not (old.binding.span or old.binding.saved_context)
        }
        # A citation that never resolved has no binding to keep.
        earlier = [citation for citation in earlier if citation.binding.span or citation.binding.saved_context]
        self._targets = {citation.binding.target for citation in earlier}
        self._by_claim: dict[tuple[str, str | None], Earlier] = {}
        self._bindings: dict[Written, list[Binding]] = defaultdict(list)
        for citation in earlier:
            self._by_claim.setdefault((citation.key, citation.claim), citation)
            self._bindings[citation.marker, citation.key].append(citation.binding)

        # A marker is the same one if it still covers one of its sentences.
        self._same: dict[Written, Written] = {}
        for written, covered in now.items():
            if kept := next(
                filter(None, (self._by_claim.get((written[1], self._prints.get(claim))) for claim in covered)), None
            ):
                self._same[written] = kept.marker, kept.key
        # Those whose sentences have all gone were reworded. Each goes to the new one that is most like its quote.
        prints = set(self._prints.values())
        surviving = {(old.marker, old.key) for old in earlier if old.claim in prints} | set(self._same.values())
        unmatched: dict[str, list[Written]] = defaultdict(list)
        for written in now:
            if written not in self._same:
                unmatched[written[1]].append(written)
        for old, bindings in self._bindings.items():
            if old not in surviving and (candidates := unmatched[old[1]]):
                quote = (bindings[0].quote or "")[:1000]
                texts = ["" if now[new][-1] is None else claims[now[new][-1] or 0][:1000] for new in candidates[:20]]
                likeness = [fuzz.token_set_ratio(quote, text, processor=str.lower) for text in texts]
                self._same[candidates.pop(likeness.index(max(likeness)))] = old

    def kept(self, written: Written, claim: int | None) -> Binding | None:
        """The binding to keep. A rewritten sentence keeps only one that still holds."""
        if unchanged := self._by_claim.get((written[1], self._prints.get(claim))):
            return unchanged.binding
        if written not in self._same:
            return None
        return next((binding for binding in self._bindings[self._same[written]] if binding.holds), None)

    def was_bound(self, written: Written) -> bool:
        return written in self._same

    def was_unresolved(self, written: Written, claim: int | None) -> bool:
        return (written[1], self._prints.get(claim)) in self._unresolved

    def was_cited(self, binding: Binding) -> bool:
        return binding.target in self._targets
