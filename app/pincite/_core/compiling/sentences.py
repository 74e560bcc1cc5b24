"""Turns a model's words into a sentence of a page, with the narrowest citations that the rules and the judge accept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pincite._core import contracts
from pincite._core.citing.candidates import Candidate, Pool
from pincite._core.citing.narrowing import Rerank, Search
from pincite._core.citing.passages import Passage
from pincite._core.citing.prose import as_page
from pincite._core.citing.trials import Asking, findings_on, pair_to_judge
from pincite._core.inputs.answer_sentences import asserts_something
from pincite._core.judging.cited_text import setting_of, text_of
from pincite._core.language.pronouns import refers_back
from pincite._core.language.sentences import split_sentences
from pincite._core.language.terms import terms, words
from pincite._core.model.draft import Claim
from pincite._core.model.findings import Finding
from pincite._core.model.json_claims import escaped
from pincite._core.model.judging import SUPPORTED
from pincite._core.model.policy import Policy
from pincite._core.rules.meaning import claim_unsupported

UNREAD = "unjudged"
_OWN_CITATION = re.compile(r"\^\[|\[\^|\[\[|\]\(|doc://|(?<!\w)<[a-z!/]", re.IGNORECASE)
_LACKS_A_STOP = re.compile(r"[\w%€$£¥°]\)?$")
_IN_A_PARAGRAPH = 4
_UNSUPPORTED = "The evidence that it names does not say this."


@dataclass(frozen=True)
class Cited:
    """A sentence that may land."""

    markdown: str
    """Without markers."""
    claim: Claim
    support: list[Passage]
    section: str = ""

    @property
    def written(self) -> str:
        return f"{self.markdown} {markers_for(self.support)}"


def markers_for(support: Sequence[Passage]) -> str:
    """Each names its version, so that it stays right, byte for byte, when its text moves in a later one."""
    return "".join(f"^[{passage.locator.ref}]" for passage in support)


def each_sentence(text: str) -> Iterator[str]:
    """A marker covers every sentence before it, so each is cited on its own."""
    for start, end in split_sentences(text):
        sentence = text[start:end]
        # A script with no spaces has other stops, or none.
        yield f"{sentence}." if " " in sentence and _LACKS_A_STOP.search(sentence[-2:]) else sentence


def in_paragraphs(lines: Sequence[str]) -> Iterator[list[str]]:
    """Yield sentences with their markers, a few at a time. Two that would be read as one are kept apart."""
    paragraph: list[str] = []
    for line in lines:
        if len(paragraph) == _IN_A_PARAGRAPH or (paragraph and not _stay_apart([*paragraph, line])):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _stay_apart(lines: Sequence[str]) -> bool:
    together = [claim.text for claim in _claims_in("\n".join(lines))]
    return together == [claim.text for line in lines for claim in _claims_in(line)]


def _claims_in(markdown: str) -> list[Claim]:
    return as_page(f"{markdown}\n", contracts.contract_named(contracts.DEFAULT)).claims


def is_reworded(sentence: str, other: str) -> bool:
    """Return whether most of a sentence's words are in the other."""
    own = set(words(sentence))
    return len(own.intersection(words(other))) > len(own) / 2


def _fault(rule: str, message: str) -> list[Finding]:
    return [Finding(rule, "error", message)]


class Checker:
    """Its methods yield each pair that they need the judge to read: see `run_together`."""

    def __init__(self, policy: Policy, language: str, rerank: Rerank) -> None:
        # The model has named its evidence. So even where the judge is off, that is narrowed as if the judge agreed.
        severity = {rule: level for rule, level in policy.severity.items() if rule != claim_unsupported.RULE.name}
        self._policy = policy.model_copy(update={"severity": severity})
        self._language, self._rerank = language, rerank

    def search(self, claim: Claim, candidates: Sequence[Candidate] | Pool) -> Search:
        pool = candidates if isinstance(candidates, Pool) else Pool(candidates)
        return Search(claim, pool, self._policy, self._language, self._rerank)

    def new_sentence(self, text: str, evidence: Sequence[Candidate], section: str) -> Asking[Cited | list[Finding]]:
        """Return the sentence with its citations, or else what is wrong with it."""
        if _OWN_CITATION.search(text):
            return _fault("citation-malformed", "It has a marker, a link or a tag, and may have only words.")
        if refers_back(text):
            return _fault("claim-unsupported", "It opens with a pronoun, and does not name its subject.")
        claims = _claims_in(f"{escaped(text)} ^[source.md]")
        if len(claims) != 1 or text.endswith(":") or not asserts_something(text):
            return _fault("claim-unsupported", "It is not one sentence that states something.")
        support = yield from self.support(claims[0], Pool(evidence))
        if isinstance(support, Finding):
            # The rules can say more exactly what is wrong, such as which figure.
            faults = findings_on(claims[0], [candidate.passage for candidate in evidence], self._policy)
            return [Finding(fault.rule, "error", fault.message) for fault in faults] or [support]
        if not self._says_more_than_headings(claims[0], support):
            return _fault("claim-unsupported", "It only repeats a title or a heading.")
        return Cited(escaped(text), claims[0], support, section)

    def _says_more_than_headings(self, claim: Claim, support: Sequence[Passage]) -> bool:
        headings = " ".join(setting_of(passage.version, passage.span) for passage in support)
        return not set(terms(claim.text, self._language)) <= set(terms(headings, self._language))

    def _is_patchwork(self, claim: Claim, support: Sequence[Passage]) -> bool:
        """Return whether several sentences together have under half of its terms.

        The judge tends to pass a model's own knowledge of a topic, if it is shown enough text on that topic.
        """
        if sum(len(list(split_sentences(passage.text))) for passage in support) < 2:
            return False
        cited = " ".join(setting_of(each.version, each.span) + text_of(each.version, each.span) for each in support)
        own = set(terms(claim.text, self._language))
        return len(own.intersection(terms(cited, self._language))) < len(own) / 2

    def support(self, claim: Claim, pool: Pool) -> Asking[list[Passage] | Finding]:
        """Return what the claim can cite with no finding at all, since nobody has read a model's draft."""
        support = yield from self.search(claim, pool).support()
        pair = pair_to_judge(claim, support, self._policy, None) if support else None
        if pair is None or self._is_patchwork(claim, support):
            return Finding("claim-unsupported", "error", _UNSUPPORTED)
        if warnings := findings_on(claim, support, self._policy):
            return Finding(warnings[0].rule, "error", warnings[0].message)
        if (yield pair) != SUPPORTED:
            return Finding(UNREAD, "error", "The judge cannot read it.")
        return support
