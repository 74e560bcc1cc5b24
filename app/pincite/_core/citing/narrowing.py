"""Given a claim and some passages, finds the narrowest spans that support it, and what contradicts it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pincite._core.citing.candidates import Candidate, Pool
from pincite._core.citing.passages import Passage
from pincite._core.citing.trials import Asking, pair_to_judge
from pincite._core.judging.cited_text import setting_of, text_of
from pincite._core.judging.contradictions import suspicions
from pincite._core.judging.pairs import statement_of
from pincite._core.language.terms import terms, words
from pincite._core.model.draft import Claim
from pincite._core.model.judging import REVERSAL, SUPPORTED
from pincite._core.model.policy import Policy
from pincite._core.rules.meaning import claim_unsupported

_MOST_SPANS = 4
_WIDE = 3  # candidates that are read together when the best will not do
# Shares of a claim's terms that a text has.
_RELATED, _HALF, _COPIED = 0.25, 0.5, 0.8
_ADDS = 0.25  # of the weight of a claim's terms, for a further span to be cited from the start
_FEW_TERMS = 3
_RERANKED_CHARS = 800

Rerank = Callable[[str, Sequence[str]], Sequence[float] | None]
"""Gives each text a number that is above 0 if it is on the claim's subject, or gives None if it cannot tell."""


@dataclass
class Search:
    """The search for one claim."""

    claim: Claim
    pool: Pool
    policy: Policy
    language: str
    rerank: Rerank | None = None
    antecedent: str = ""
    """What a pronoun in the claim may stand for."""
    question: str | None = None
    key_terms: frozenset[str] | None = None
    """Those of the claim's terms to look for, if not all."""
    _reranked: dict[Candidate, float] = field(default_factory=dict, init=False)
    """What the reranker gave each candidate that it has read."""

    def support(self) -> Asking[list[Passage]]:
        """Find spans that pass the rules and the judge. If it cannot read them, they must have the claim's words."""
        if not self.policy.is_on(claim_unsupported.RULE.name):
            return self._word_for_word()
        for chosen, may_be_too_wide in self._choices():
            score = yield from self._read(chosen)
            if score is None:
                return _joined(chosen) if not may_be_too_wide and self._share(chosen) >= _COPIED else []
            if score == SUPPORTED:
                if may_be_too_wide:
                    chosen = yield from self._without_the_needless(chosen)
                return _joined(chosen)
        return []

    def contradiction(self, support: Sequence[Passage], is_supported: bool = False) -> Asking[list[Passage]]:
        """Find whether the likeliest candidate that is not cited rules the claim out.

        `is_supported` says that the claim has support outside the pool.
        """
        rivals = (each for each in self._ranked if not any(_overlap(each.passage, cited) for cited in support))
        rival = next((each for each in rivals if not self._is_copy(each)), None)
        if rival is None or self._share([rival]) < _HALF or not self.policy.is_on(claim_unsupported.RULE.name):
            return []
        # Against a claim that has support, only a sentence with much the same words is worth the risk of a false alarm.
        if (support or is_supported) and not self._has_much_the_same_words(rival):
            return []
        passage = rival.passage
        for suspicion in suspicions(statement_of(self.claim), passage.version, passage.span, [passage.span]):
            # A reversal asks about a later sentence of the same source.
            for contrary in (pair for pair in suspicion.contraries if not pair.claim.startswith(REVERSAL)):
                if (yield contrary) == SUPPORTED:
                    agreement = yield suspicion.agreement
                    return [] if agreement in (None, SUPPORTED) else [passage]
        return []

    @cached_property
    def _wanted(self) -> frozenset[str]:
        return self.key_terms or frozenset(terms(statement_of(self.claim), self.language))

    @cached_property
    def _ranked(self) -> list[Candidate]:
        subject = frozenset(terms(self.antecedent, self.language)) - self._wanted
        ranked = self.pool.best(self._wanted, subject)
        if subject and len(self._wanted) <= _FEW_TERMS:
            # The judge would find "It takes 30 days" in a sentence about anything that does.
            ranked = [each for each in ranked if subject & each.all_terms]
        if len(ranked) < 2 or self._is_copy(ranked[0]) or self._share(ranked) < _RELATED:
            return ranked
        nearness = self._nearness([_written(each) for each in ranked])
        if not nearness:
            return ranked
        self._reranked = dict(zip(ranked, nearness, strict=True))
        return sorted(ranked, key=lambda each: -self._reranked[each])

    def _nearness(self, texts: list[str]) -> Sequence[float] | None:
        return self.rerank(f"{self.antecedent} {statement_of(self.claim)}".strip(), texts) if self.rerank else None

    def _is_on_subject(self, chosen: list[Candidate]) -> bool:
        """The judge is lenient, since it expects text that someone chose. It passes much that shares a few words."""
        share = self._share(chosen)
        if not _RELATED <= share < _COPIED:
            return share >= _COPIED
        if any(self._reranked.get(each, 0) > 0 for each in chosen):
            return True
        nearness = self._nearness([" ".join(map(_written, chosen))])
        return nearness[0] > 0 if nearness else share >= _HALF

    def _choices(self) -> Iterator[tuple[list[Candidate], bool]]:
        """Yield what to try, in order, and whether it may have more than is needed."""
        if not self._ranked:
            return
        first = self._covering(_ADDS, _MOST_SPANS)
        yield first, False
        wide = list(dict.fromkeys([*first, *self._covering(0, 2), *self._ranked]))[: max(_WIDE, len(first) + 1)]
        if wide != first:
            yield wide, True

    def _covering(self, least: float, most: int) -> list[Candidate]:
        """Return the best candidate, and then each that adds more than `least` of the weight of the claim's terms."""
        chosen, needed = [self._ranked[0]], least * self._weight(self._wanted)
        while len(chosen) < most:
            missing = self._wanted.difference(*(each.all_terms for each in chosen))
            added = {each: self._weight(missing & each.all_terms) for each in self._ranked}
            best = max(added, key=added.__getitem__)
            if added[best] <= needed or (least and len(missing & best.all_terms) < 2):
                break
            chosen.append(best)
        return chosen

    def _without_the_needless(self, chosen: list[Candidate]) -> Asking[list[Candidate]]:
        for candidate in chosen[::-1]:
            rest = [each for each in chosen if each is not candidate]
            if rest and (yield from self._read(rest)) == SUPPORTED:
                chosen = rest
        return chosen

    def _read(self, chosen: list[Candidate]) -> Asking[int | None]:
        """Return the judge's score of the claim with these citations, or 0 if they are not worth its time."""
        if not self._is_on_subject(chosen):
            return 0
        pair = pair_to_judge(self.claim, _joined(chosen), self.policy, self.question)
        return (yield pair) if pair else 0

    def _word_for_word(self) -> list[Passage]:
        """Where the judge is off, whatever passes the rules is verified. So only the claim's own sentence will do."""
        copies = ([each.passage] for each in self._ranked if self._is_copy(each))
        return next((cited for cited in copies if pair_to_judge(self.claim, cited, self.policy, self.question)), [])

    def _is_copy(self, candidate: Candidate) -> bool:
        return words(candidate.passage.text) == words(self.claim.text)

    def _has_much_the_same_words(self, candidate: Candidate) -> bool:
        """Compare both ways, since a long sentence has most of a short claim's terms by chance."""
        share_of_candidate = len(candidate.own_terms & self._wanted) / len(candidate.own_terms)
        return self._share([candidate]) >= 2 / 3 and share_of_candidate >= _RELATED

    def _share(self, chosen: Sequence[Candidate]) -> float:
        missing = self._wanted.difference(*(each.all_terms for each in chosen))
        return 1 - len(missing) / len(self._wanted)

    def _weight(self, some_terms: frozenset[str]) -> float:
        return sum(map(self.pool.weight, sorted(some_terms)))


def _written(candidate: Candidate) -> str:
    version, span = candidate.passage.version, candidate.passage.span
    return (setting_of(version, span) + text_of(version, span))[:_RERANKED_CHARS]


def _overlap(one: Passage, other: Passage) -> bool:
    return one.version is other.version and one.span.start < other.span.end and other.span.start < one.span.end


def _joined(chosen: Sequence[Candidate]) -> list[Passage]:
    """Return the candidates' passages in the order of their sources, and as one where they touch."""
    joined: list[Passage] = []
    for passage in sorted((each.passage for each in chosen), key=lambda each: (each.version.source, each.span.start)):
        last, text = joined[-1] if joined else None, passage.version.text
        if last and last.version is passage.version and not text.value[last.span.end : passage.span.start].strip():
            joined[-1] = replace(last, span=text.span(last.span.start, max(last.span.end, passage.span.end)))
        else:
            joined.append(passage)
    return joined
