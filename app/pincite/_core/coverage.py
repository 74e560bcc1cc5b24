"""The `answer-uncovered` rule: whatever an answer asserts, its claims must assert too.

Each claim is taken to paraphrase the sentence that it is most like, and that sentence is given the benefit of the
doubt. A sentence that no claim paraphrases must be made almost wholly of the claims' words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pincite._core import rules
from pincite._core.assertions import Sentence, sentences, unmarked
from pincite._core.draft import Draft, Fault
from pincite._core.figures import Figure, figures
from pincite._core.names import shorten
from pincite._core.sentences import split_sentences
from pincite._core.terms import terms

_PARAPHRASED = 0.35
"""The share of its words that a sentence must have from the claims, if one of them is most like it."""
_ENOUGH_WORDS = 3
"""So many will do in place of that share. With one fewer, it is a warning."""
_RESTATED = 0.7
"""The share for any other sentence."""
_NEAR_COPY = 0.8

_STEM_CHARS = 6  # so that a word's forms meet in any language
_MOST_HOLDERS = 50  # a word that more sentences have says nothing of which is meant
_MOST_FIGURES = 200
_FUNCTION_WORDS = frozenset(
    terms(
        "i me my we us our you your he him his she her its them who whom whose which what when where why how those "
        "am were been being has have had having do does did can could may might must shall should would s t ll ve re "
        "from up out about over under than so too very just also only even still yet already now here both each all "
        "any some more most other another same own one ones however therefore thus moreover furthermore additionally "
        "addition besides meanwhile finally first second third next lastly overall actually fact note please indeed "
        "while after before during within through between because since although though until per via upon nor "
        "never cannot none don doesn didn isn aren wasn weren won"
    )
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|none|neither|without|nicht|keine?|pas)\b|n['’]t\b|[不没未]", re.I)
_ADDITION = re.compile(r";|,\s(?:and|which|who|so|while|yet|then)\b|\band (?=(?:it|he|she|they|was|were|also|then)\b)")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_DOUBTFUL = "may assert more than the claim that is most like it"


def _words(text: str) -> set[str]:
    return {term[:_STEM_CHARS] if term.isalpha() else term for term in terms(text) if term not in _FUNCTION_WORDS}


def _share(words: set[str], known: set[str]) -> float:
    return len(words & known) / len(words) if words else 1.0


def most_like(claims: Sequence[str], found: Sequence[Sentence]) -> list[int | None]:
    """For each claim, the position of the sentence that it is most like, if it has a word of any."""
    own = [_words(sentence.asserts) for sentence in found]
    holders: dict[str, list[int]] = defaultdict(list)
    for position, words in enumerate(own):
        for word in words:
            holders[word].append(position)
    best: list[int | None] = []
    for words in map(_words, claims):
        rarest = sorted((holders[word] for word in words if word in holders), key=len)
        shared = Counter(position for positions in rarest for position in positions[:_MOST_HOLDERS])
        likeness = {at: len(words & own[at]) ** 2 / len(own[at]) for at, _ in shared.most_common(_MOST_HOLDERS)}
        best.append(max(sorted(likeness), key=likeness.__getitem__, default=None))
    return best


def uncovered(draft: Draft) -> Iterator[Fault]:
    found = [sentence for sentence in sentences(draft.body) if sentence.asserts]
    if found and not draft.claims:
        yield Fault(rules.CLAIM_UNCITED, "The answer has no claims. List what it asserts, with support.")
    claims = _Claims(draft)
    paraphrases: dict[int | None, list[str]] = defaultdict(list)
    parts = [claim.text[start:end] for claim in draft.claims for start, end in split_sentences(claim.text)]
    for part, position in zip(parts, most_like(parts, found), strict=True):
        paraphrases[position].append(part)
    for position, sentence in enumerate(found):
        if fact := claims.lack(sentence.asserts, " ".join(paraphrases[position])):
            message = f'"{shorten(sentence.text, 200)}" {fact}. Add a claim with support for it, or leave it out.'
            yield Fault(rules.ANSWER_UNCOVERED, message, sentence.place, lenient=fact is _DOUBTFUL)


class _Claims:
    def __init__(self, draft: Draft) -> None:
        text = "\n\n".join(unmarked(claim.text) for claim in draft.claims)
        self._words, self._asked = _words(text), _words(draft.question or "")
        self._figures = {figure.written: figure for figure in figures(f"{text}\n\n{draft.question or ''}")}

    def lack(self, sentence: str, paraphrase: str) -> str | None:
        """What the sentence has and the claims do not. `paraphrase` is the claims that are most like it."""
        words, claimed = _words(sentence), _words(paraphrase)
        shared = len(words & claimed)
        is_far = _share(words, self._words) < (_PARAPHRASED if paraphrase else _RESTATED) and shared < _ENOUGH_WORDS
        if is_far and shared < _ENOUGH_WORDS - 1:
            return "asserts what none of the claims do"
        for figure in figures(sentence):
            if not self._have(figure, paraphrase):
                return f'says "{figure.written}", and none of the claims do'
        if is_far:
            return _DOUBTFUL
        return self._departure(sentence, paraphrase, words, claimed) if paraphrase else None

    def _departure(self, sentence: str, paraphrase: str, words: set[str], claimed: set[str]) -> str | None:
        """Where a claim's own words are nearly all there, what else the sentence has is no paraphrase."""
        known = self._words | self._asked
        for name in _NAME.findall(sentence) if len(words - claimed) == len(claimed - words) == 1 else ():
            if not _words(name) <= known and any(_words(own) - words for own in _NAME.findall(paraphrase)):
                return f'names "{name}", and its claim names another'
        if _share(claimed, words) < _NEAR_COPY:
            return None
        for clause in _ADDITION.split(sentence):
            if _share(_words(clause), known) <= 1 - _NEAR_COPY:
                return f'adds "{shorten(clause.strip(" .,"))}", which none of the claims say'
        is_negated = bool(_NEGATION.search(sentence)) != bool(_NEGATION.search(paraphrase))
        return f'says the opposite of "{shorten(paraphrase)}"' if is_negated and words == claimed else None

    def _have(self, figure: Figure, paraphrase: str) -> bool:
        if figure.written in self._figures:
            return True
        others = self._figures.values() if len(self._figures) <= _MOST_FIGURES else figures(paraphrase)
        return any(map(figure.agrees_with, others))
