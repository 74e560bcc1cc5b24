"""Finds the sentences of other sources that rule out a claim."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pincite._core.citing.candidates import Candidate, Pool
from pincite._core.citing.passages import Passage
from pincite._core.citing.trials import Asking
from pincite._core.compiling.revising import Line
from pincite._core.compiling.sentences import Checker
from pincite._core.language.terms import terms, words

_MOST_SOURCES = 3


def rivals_of(
    line: Line, cited: Sequence[Candidate], pool: Pool, checker: Checker, language: str
) -> Asking[list[Passage]]:
    """Try the likeliest sentence of each of a few sources, apart from the line's own."""
    claim, by_source = line.claim, defaultdict(list)
    own = frozenset(terms(claim.text, language))
    # No other source can be expected to have the words that the model brought in.
    wanted = own & frozenset().union(*(candidate.all_terms for candidate in cited)) or own
    for candidate in pool.best(wanted, frozenset()):
        if candidate.passage.version.source not in line.sources:
            by_source[candidate.passage.version.source].append(candidate)
    found = []
    for candidates in list(by_source.values())[:_MOST_SOURCES]:
        if not any(words(candidate.passage.text) == words(claim.text) for candidate in candidates):
            search = replace(checker.search(claim, candidates), key_terms=wanted)
            found += yield from search.contradiction((), is_supported=True)
    return found
