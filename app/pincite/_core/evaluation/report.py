"""Computes the metrics from counts and scores, and holds them to their thresholds."""

import math
from collections.abc import Mapping
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from pincite._core.evaluation.sample import Sample
from pincite._core.evaluation.tally import Counts, Deduction, Tally
from pincite._core.evaluation.thresholds import Metrics, Outcome, hold_to
from pincite._core.model.judging import Scored


class Judgement(BaseModel):
    page: str | None
    line: int | None
    claim: str
    score: int | None


class Support(BaseModel):
    judge: str
    seed: int
    pairs: int
    sampled: int
    cached: int
    new: int
    failure: str | None
    judgements: list[Judgement]


class Report(Metrics):
    suite: Literal["fast", "full"]
    passed: bool
    thresholds: list[Outcome]
    counts: Counts
    deductions: list[Deduction]
    uncited_sources: list[str]
    source_warnings: list[str]
    support: Support | None
    notices: list[str]


def _rate(part: int, whole: int) -> float | None:
    """Return the rate to three places, with a half rounded up."""
    return math.floor(part / whole * 1000 + 0.5) / 1000 if whole else None


def support(sample: Sample, judge: str, scored: Scored) -> Support:
    judgements = [
        Judgement(page=drawn.page, line=drawn.line, claim=drawn.pair.claim, score=scored.scores.get(drawn.pair.digest))
        for drawn in sample.drawn
    ]
    return Support(
        judge=judge,
        seed=sample.seed,
        pairs=sample.population,
        sampled=len(judgements),
        cached=scored.cached,
        new=scored.new,
        failure=scored.failure,
        judgements=judgements,
    )


def report(tally: Tally, thresholds: Mapping[str, float], judged: Support | None) -> Report:
    counts = tally.counts
    metrics = Metrics(
        health_score=max(0, 100 - sum(deduction.points for deduction in tally.deductions)),
        citation_coverage_percent=counts.cited_paragraphs * 100 / (counts.prose_paragraphs or 1),
        citation_precision_percent=counts.valid_citations * 100 / (counts.citations or 1),
        claim_level_citation_rate=_rate(counts.ranged_citations, counts.citations) or 0,
        source_utilization_rate=_rate(counts.cited_sources, counts.sources),
        source_warnings_max=len(tally.source_warnings),
        verified_claim_rate=counts.verified_claims / counts.claims if counts.claims else None,
    )
    if judged:
        scores = [judgement.score for judgement in judged.judgements if judgement.score is not None]
        metrics.citation_support_mean = fmean(scores) if scores else None
        metrics.citation_judge_error_max = judged.sampled - len(scores)
    outcomes = hold_to(metrics, thresholds, judged is not None)
    return Report(
        **dict(metrics),
        suite="full" if judged else "fast",
        passed=all(outcome.status != "failed" for outcome in outcomes),
        thresholds=outcomes,
        counts=counts,
        deductions=tally.deductions,
        uncited_sources=tally.uncited_sources,
        source_warnings=tally.source_warnings,
        support=judged,
        notices=tally.notices,
    )
