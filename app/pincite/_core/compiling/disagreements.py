"""Finds the sentences of other sources that rule out a claim."""

from collections import defaultdict
from collections.abc import Collection

from pincite._core.citing.candidates import Pool
from pincite._core.citing.passages import Passage
from pincite._core.citing.trials import Asking
from pincite._core.compiling.sentences import Checker
from pincite._core.language.terms import terms, words
from pincite._core.model.draft import Claim

_MOST_SOURCES = 3


def rivals_of(
    claim: Claim, sources: Collection[str], pool: Pool, checker: Checker, language: str
) -> Asking[list[Passage]]:
    """Try the likeliest sentence of each of a few sources, apart from the claim's own `sources`."""
    by_source = defaultdict(list)
    for candidate in pool.best(frozenset(terms(claim.text, language)), frozenset()):
        if candidate.passage.version.source not in sources:
            by_source[candidate.passage.version.source].append(candidate)
    found = []
    for candidates in list(by_source.values())[:_MOST_SOURCES]:
        if not any(words(candidate.passage.text) == words(claim.text) for candidate in candidates):
            found += yield from checker.search(claim, candidates).contradiction((), is_supported=True)
    return found
