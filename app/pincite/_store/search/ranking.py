"""Fuses the keyword and vector rankings, and orders what is about equally relevant by its date."""

from collections import defaultdict
from collections.abc import Mapping

CANDIDATES = 100
"""How many hits of each ranking are fused."""
ABOUT_EQUAL = 0.05

Ranking = dict[int, float]
"""Scores by entry, best first."""


def fuse(*rankings: Ranking) -> Ranking:
    """Rank by the mean of min-max scaled scores, which unlike rank fusion keeps how far ahead a hit is."""
    fused: Ranking = defaultdict(float)
    for ranking in filter(None, rankings):
        # A short list holds every match there is, so what lies below it scores 0.
        low = min(ranking.values()) if len(ranking) >= CANDIDATES else min(0.0, *ranking.values())
        spread = max(ranking.values()) - low
        for entry, score in ranking.items():
            fused[entry] += ((score - low) / spread if spread else 1.0) / len(rankings)
    return dict(sorted(fused.items(), key=lambda item: (-item[1], -item[0])))


def newest_first(ranking: Ranking, dates: Mapping[int, str | None]) -> list[int]:
    """Order the dated hits newest first within each run of about equal scores. Undated hits keep their places."""
    runs: list[list[int]] = []
    for entry, score in ranking.items():
        if not runs or score < (best := ranking[runs[-1][0]]) - ABOUT_EQUAL * abs(best):
            runs.append([])
        runs[-1].append(entry)
    ordered = []
    for run in runs:
        dated = iter(
            sorted((entry for entry in run if dates[entry]), key=lambda entry: dates[entry] or "", reverse=True)
        )
        ordered += [next(dated) if dates[entry] else entry for entry in run]
    return ordered
