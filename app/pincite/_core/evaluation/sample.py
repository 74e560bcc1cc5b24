"""A seeded sample of a wiki's claims, for the judge."""

import hashlib
import heapq
from dataclasses import dataclass

from pincite._core.judging.pairs import pairs
from pincite._core.model.draft import Draft
from pincite._core.model.evidence import Evidence
from pincite._core.model.judging import Pair
from pincite._core.model.verdict import Verdict


@dataclass(frozen=True)
class Drawn:
    page: str | None
    line: int | None
    pair: Pair


class Sample:
    """A pair's rank depends on it and the seed alone, so a new page changes the sample only by its own claims."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.seed = size, seed
        self._digests: set[str] = set()
        self._best: list[tuple[bytes, Drawn]] = []

    def offer(self, draft: Draft, verdict: Verdict, evidence: Evidence) -> None:
        for position, pair in pairs(draft, verdict, evidence).items():
            if pair.digest not in self._digests:
                self._digests.add(pair.digest)
                place = draft.claims[position].place
                rank = hashlib.sha256(f"{self.seed} {pair.digest}".encode()).digest()
                heapq.heappush(self._best, (rank, Drawn(draft.slug, place[0] if place else None, pair)))
                if len(self._best) > self.size:
                    heapq.heappop(self._best)

    @property
    def population(self) -> int:
        return len(self._digests)

    @property
    def drawn(self) -> list[Drawn]:
        return sorted((drawn for _, drawn in self._best), key=lambda drawn: (drawn.page, drawn.line, drawn.pair.digest))
