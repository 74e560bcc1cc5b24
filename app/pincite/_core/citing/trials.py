"""Tries a claim with some citations: the gate's own rules first, and then the pair that the gate would have judged."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from pincite._core import contracts
from pincite._core.citing.passages import Passage, marker_of
from pincite._core.contracts import Contract
from pincite._core.judging.pairs import needing_a_score, pairs
from pincite._core.model.draft import Claim, Draft
from pincite._core.model.evidence import Earlier, Version
from pincite._core.model.findings import Finding, has_errors
from pincite._core.model.judging import Pair
from pincite._core.model.policy import Policy
from pincite._core.model.verdict import Verdict
from pincite._core.rules.check import check

_Result = TypeVar("_Result")

Score = Callable[[list[Pair]], Mapping[str, int]]
"""Gives the judge's scores by digest. A pair that it could not read is absent."""
Asking = Generator[Pair, int | None, _Result]
"""Work that yields each pair that it needs read, and is sent the score, or None if there is none."""


def run_together(works: Sequence[Asking[_Result]], score: Score) -> list[_Result]:
    """Return the result of each. Their pairs are scored a round at a time, since a judge is quicker with several."""
    results: dict[int, _Result] = {}
    replies: dict[int, int | None] = dict.fromkeys(range(len(works)))
    while replies:
        asked: dict[int, Pair] = {}
        for position, reply in replies.items():
            try:
                asked[position] = works[position].send(reply)
            except StopIteration as done:
                results[position] = done.value
        scores = score(list(asked.values()))
        replies = {position: scores.get(pair.digest) for position, pair in asked.items()}
    return [results[position] for position in range(len(works))]


def pair_to_judge(claim: Claim, cited: Sequence[Passage], policy: Policy, question: str | None) -> Pair | None:
    """Return what the gate would ask the judge of a claim that cites these, or None if a rule would fault it."""
    draft, evidence, verdict = _tried(claim, cited, policy, question)
    if has_errors(verdict.findings):
        return None
    return pairs(draft, verdict, evidence, only=needing_a_score(verdict)).get(0)


def findings_on(claim: Claim, cited: Sequence[Passage], policy: Policy) -> list[Finding]:
    """Return what the rules find in a page's claim that cites these."""
    return _tried(claim, cited, policy, None)[2].findings


def _tried(
    claim: Claim, cited: Sequence[Passage], policy: Policy, question: str | None
) -> tuple[Draft, "_Versions", Verdict]:
    markers = [marker_of(passage) for passage in cited]
    tried = replace(claim, markers=markers, declared_unverified=False, introduces=())
    draft = Draft("answer" if question else "page", None, claim.text, claims=[tried], question=question)
    evidence = _Versions({passage.version.source: passage.version for passage in cited})
    # A contract asks only for pins, which are no part of a claim.
    return draft, evidence, check(draft, evidence, contracts.contract_named(contracts.DEFAULT), policy)


def findings_on_page(page: Draft, version: Version, contract: Contract, policy: Policy) -> list[Finding]:
    """Return what the rules find in a page that rests on one version alone."""
    return check(page, _Versions({version.source: version}), contract, policy).findings


class _Versions:
    """Implements `Evidence` for a wiki that has one version of each of a few sources, and nothing else."""

    def __init__(self, versions: Mapping[str, Version]) -> None:
        self._versions = versions

    def current_name(self, source: str) -> str:
        return source

    def has_source(self, source: str) -> bool:
        return source in self._versions

    def is_archived(self, source: str) -> bool:
        return False

    def version(self, source: str, number: int | None = None) -> Version | None:
        found = self._versions.get(source)
        return found if found and number in (None, found.number) else None

    def source_ids(self) -> Sequence[str]:
        return list(self._versions)

    def unpinnable(self, path: str) -> None:
        return None

    def matches(self, query: str) -> list[str]:
        return []

    def has_page(self, link_key: str) -> bool:
        return False

    def claim(self, claim_id: str) -> None:
        return None

    def edge(self, edge_id: str) -> None:
        return None

    def earlier(self) -> Sequence[Earlier]:
        return ()
