"""Where a sentence repeats a claim nearly word for word, whatever else it has is no paraphrase."""

import re
from collections.abc import Iterator

from pincite._core.language.statements import is_statement
from pincite._core.language.terms import terms
from pincite._core.model.names import shorten

_NEAR_COPY = 0.8
_STEM_CHARS = 6  # so that a word's forms meet in any language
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
_NEGATIVE = re.compile(r"\b(?:non|un\w{4}|in\w{3,12}ble|impos|fail|lack|refus|den[iy]|only|nor|exclu)", re.I)
_NEGATED = re.compile(r"(?:\b(?:not|never|cannot)|n't) (?:be |been )?(\w+)", re.IGNORECASE)
_ADDITION = re.compile(r";|,\s(?:and|which|who|so|while|yet|then)\b|\band (?=(?:it|he|she|they|was|were|also|then)\b)")
_CLAUSE = re.compile(r"(?:[^,:()\s]++|[,:](?=\w)|\s(?!and\s))++")
_ADDS = re.compile(r"\s*+(?:which |who |and (?:\w+ed (?:it|them|the|an?)\b|\w+ (?:an?|the) \w))")
# A first word is a name only by what follows it.
_NAME = re.compile(
    r"(?<=[a-z,] )[A-Z][a-z]{2,}\b|^[A-Z][a-z]{2,}(?<!s)(?<!ing)(?<!ion)(?<!ent)(?= (?:also |then )?[a-z]{2,}ed\b)"
)


def in_order(text: str) -> list[str]:
    return [term[:_STEM_CHARS] if term.isalpha() else term for term in terms(text) if term not in _FUNCTION_WORDS]


def words_of(text: str) -> set[str]:
    return set(in_order(text))


def share(words: set[str], known: set[str]) -> float:
    return len(words & known) / len(words) if words else 1.0


def departure(sentence: str, claims: list[str], known: set[str]) -> str | None:
    """`claims` are those that it is most like, and `known` the words of all claims and of the question."""
    words, joined = words_of(sentence), " ".join(claims)
    names = [(name, beside) for name, beside in _names(sentence) if not words_of(name) <= known]
    negated = {word for found in _NEGATED.findall(sentence) for word in words_of(found)}
    is_negative = _NEGATION.search(joined) or _NEGATIVE.search(joined)
    places = {place: name for name, beside in names for place in beside}
    for claim in claims:
        claimed = words_of(claim)
        missing = claimed - words
        for own, beside in _names(claim) if places and len(missing) == 1 else ():
            if words_of(own) == missing and (same := [places[place] for place in beside if place in places]):
                return f'names "{same[0]}", and its claim names "{own}"'
        if not missing and negated & claimed and not is_negative:
            return f'says the opposite of "{shorten(claim)}"'
    claimed = words_of(joined)
    if words and words == claimed and bool(_NEGATION.search(sentence)) != bool(_NEGATION.search(joined)):
        return f'says the opposite of "{shorten(joined)}"'
    copied = [claimed, *(own for own in map(words_of, claims) if len(own) > 2)]
    for clause in _additions(sentence) if any(share(own, words) >= _NEAR_COPY for own in copied) else ():
        if share(words_of(clause), known) <= 1 - _NEAR_COPY:
            return f'adds "{shorten(clause.strip(" .,"))}", which none of the claims say'
    return None


def variation(sentence: str, claim: str, known: set[str]) -> str | None:
    """Another sentence has stated the claim already, so a word that differs here is no synonym."""
    own, claimed = in_order(sentence), in_order(claim)
    changed = [word for word, other in zip(own, claimed, strict=False) if word != other and not other.isdigit()]
    if len(own) == len(claimed) and len(changed) == 1 and changed[0] not in known:
        return f'differs in a word from "{shorten(claim)}", which another sentence states'
    unknown = (name for name, _ in _names(sentence) if not words_of(name) <= known)
    return next((f'names "{name}", and none of the claims do' for name in unknown), None)


def _names(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each with the words on either side of it."""
    for name in _NAME.finditer(text):
        before = re.findall(r"\w+", text[max(0, name.start() - 30) : name.start()])[-1:]
        after = re.findall(r"\w+", text[name.end() : name.end() + 30])[:1]
        yield name[0], [*(f"{word} _" for word in before), *(f"_ {word}" for word in after)]


def _additions(sentence: str) -> Iterator[str]:
    yield from _ADDITION.split(sentence)
    for clause in _CLAUSE.findall(sentence):
        if _ADDS.match(clause) or (clause.startswith("and ") and len(in_order(clause)) > 2) or is_statement(clause):
            yield clause
