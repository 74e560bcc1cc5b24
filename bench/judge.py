"""How often the rules and the local judge together agree with people about whether evidence supports a claim.

    python bench/judge.py FOLDER [--half report|tune] [--sample 300] [--model NAME] [--pairs FILE]

FOLDER holds JSON Lines sets whose rows have `claim`, `evidence` (lines), `label`, `supporting_lines` and
`refuting_lines`. A row's document decides which half it is in. Choose thresholds on `tune`, and report on `report`.

Half of each sample is supported. A claim cites its labelled lines, supporting or refuting. One with neither cites the
lines that match it best by BM25, as many as a supported claim of that set, drawn at random, cites. Each is checked as
the gate checks a page, and counts as verified only if all its sentences are.

Each row of `--pairs` has a `source_id`, a `source`, its `lines`, and a `supported` and an `unsupported` claim.
"""

import argparse
import random
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from harness import rows
from rank_bm25 import BM25Plus
from support import CONTRACT, OneSource, as_page, in_half

from pincite._core.judging.pairs import pairs
from pincite._core.language.terms import terms
from pincite._core.markdown.pages import parse_page
from pincite._core.model.draft import Draft
from pincite._core.model.findings import has_errors
from pincite._core.model.policy import Policy
from pincite._core.model.verdict import claim_statuses
from pincite._core.rules.check import apply_scores, check
from pincite._models.chat import ModelSettings
from pincite._models.judge import load

HALVES = {"tune": "even", "report": "odd"}


class Case(NamedTuple):
    draft: Draft
    evidence: OneSource
    supported: bool


def sample(path, half, size):
    rng, everything = random.Random(0), [row for row in rows(path) if in_half(row, HALVES[half])]
    supported = [row for row in everything if row["label"] == "supported"]
    others = [row for row in everything if row["label"] != "supported"]
    for row in (row for kind in (supported, others) for row in rng.sample(kind, min(size // 2, len(kind)))):
        lines, cited = row["evidence"], row["supporting_lines"] or row["refuting_lines"]
        if not cited:
            weights = BM25Plus([terms(line) or [""] for line in lines]).get_scores(terms(row["claim"]))
            cited = (-weights).argsort(kind="stable")[: len(rng.choice(supported)["supporting_lines"])]
        yield Case(as_page(row["claim"], sorted(cited)), OneSource.of_row(row, True), row["label"] == "supported")


def contrasting(path):
    for row in rows(path):
        evidence, (first, last) = OneSource(row["source_id"], row["source"]), row["lines"]
        for label in ("supported", "unsupported"):
            page = f"{row[label]} ^[{row['source_id']}:{first}-{last}]"
            yield Case(parse_page("p", page.encode(), CONTRACT), evidence, label == "supported")


def is_verified(draft, verdict):
    statuses = {own.status for own in claim_statuses(draft, verdict)}
    return statuses == {"verified"} and not has_errors(verdict.findings)


def outcomes(cases, judge):
    """Return whether each case is verified by the rules alone, and whether with the judge too."""
    verdicts = [check(case.draft, case.evidence, CONTRACT, Policy()) for case in cases]
    by_rules = [is_verified(case.draft, verdict) for case, verdict in zip(cases, verdicts, strict=True)]
    asked = [
        pairs(case.draft, verdict, case.evidence) if passed else {}
        for case, verdict, passed in zip(cases, verdicts, by_rules, strict=True)
    ]
    scores = iter(judge.score(pair for own in asked for pair in own.values()))
    for case, verdict, own in zip(cases, verdicts, asked, strict=True):
        apply_scores(case.draft, verdict, case.evidence, CONTRACT, Policy(), {claim: next(scores) for claim in own})
    return by_rules, [is_verified(case.draft, verdict) for case, verdict in zip(cases, verdicts, strict=True)]


def shares(cases, verified):
    """Return the shares of the supported claims and of the others that are verified."""
    labelled = list(zip(cases, verified, strict=True))
    return [mean(passed for case, passed in labelled if case.supported == label) for label in (True, False)]


def describe(supported, unsupported):
    return f"{(1 + supported - unsupported) / 2:.3f} ({supported:.1%} of supported, {unsupported:.1%} of unsupported)"


def measure(name, cases, judge):
    by_rules, judged = (shares(cases, verified) for verified in outcomes(cases, judge))
    print(f"{name}, {len(cases)} claims: rules {describe(*by_rules)}; with the judge {describe(*judged)}", flush=True)
    return by_rules + judged


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--model", default="nli")
    parser.add_argument("--pairs", type=Path)
    given = parser.parse_args()
    judge = load(ModelSettings(given.model))
    print("Balanced accuracy, and the claims that are verified:")
    sets = sorted(given.folder.glob("*.jsonl"))
    results = [measure(path.stem, list(sample(path, given.half, given.sample)), judge) for path in sets]
    means = [mean(column) for column in zip(*results, strict=True)]
    print(f"mean: rules {describe(*means[:2])}; with the judge {describe(*means[2:])}")
    if given.pairs:
        measure(given.pairs.stem, list(contrasting(given.pairs)), judge)


if __name__ == "__main__":
    main()
