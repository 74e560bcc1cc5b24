"""Finds whether a list has as many items as its lead-in promises."""

import re
from collections.abc import Iterator

from pincite._core.model.draft import Draft, Fault, Place
from pincite._core.model.names import plural, shorten
from pincite._core.rules.meaning.support.series import series_length, without_markup

_WORDS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_NUMBERS = {word: number for number, word in enumerate(f"{_WORDS} eighteen nineteen twenty".split(), 2)}
_COUNT = re.compile(rf"(?<![\w.,$/#-])(?:{'|'.join(_NUMBERS)}|[2-9]|[1-4][0-9])(?![\w%/–-]|[.,:]\d)", re.IGNORECASE)
_PLURAL = re.compile(
    r"(?: (?!(?:of|to|or|and|in|on|for|is|was|has|as|the|more|other|further|additional)\b)[\w/-]++,?){0,3}?"
    r" (?P<noun>[a-z-]*[a-rt-z]s|criteria|people|phenomena)\b(?<!us)(?<!is)(?<!was)(?<!has)(?P<rest>.*)",
    re.IGNORECASE,
)
_MEASURES = re.compile(r"(?:second|minute|hour|day|week|month|year|decade|time|third|quarter|byte|dollar)s|ms")
# These are listed whatever is said of them. Other things may be counted, and then something else listed.
_LISTED = re.compile(
    r"(?:step|stage|phase|reason|way|kind|type|part|component|element|factor|principle|rule|option|point|thing|layer"
    r"|level|categorie|condition|requirement|goal|benefit|advantage|drawback|problem|method|strategie|feature|tip"
    r"|question|mode|state|action|task|check|pillar|tier|cause|lesson|item|field|value|example|change|risk)s|criteria"
)
_AS_FOLLOWS = re.compile(r"(?: (?:are|were|exist|apply|follow|remain|stand out|below|as follows|in total|\w+ed))*")
_LEADS_ELSEWHERE = re.compile(
    r"\b(?:following|these|share[sd]?|differ\w*|each|all|and|but|because|have|had|need|require|use|produce)\b"
    r"|\b(?:that|to|in|of|for|by|with|on|must|should|can|will|when|if)$"
)
_NOT_THE_LIST = re.compile(
    r"\b(?:(?:of|among|between|across|after|from|for|with|on|than|at) (?:the|these|those|its|all)|all|these|those"
    r"|than|least|most|over|about|around|to|or|and|for|after|across|between|among|from|out of|every|per|step|phase"
    r"|version) $",
    re.IGNORECASE,
)
_SOME_OF = re.compile(
    r"\b(?:including|includes?|such as|for (?:example|instance)|e\.g|among|some|notabl[ey]|highlights?|like|one of)\b",
    re.IGNORECASE,
)
_EAST_ASIAN = re.compile(
    r"(?<![第\d十])([2-9二两三四五六七八九]|[두세네]|다섯) ?(?:个(?!月|小时)|個|种|项|步|つの|가지|단계)"
    r"[^，,、\d]{0,12}$"
)
_EAST_ASIAN_NUMBERS = dict(zip("二两三四五六七八九두세네", (2, 2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4), strict=True)) | {
    "다섯": 5
}
_LONGEST = 400


def faults(draft: Draft) -> Iterator[Fault]:
    positions = {id(claim): position for position, claim in enumerate(draft.claims)} if draft.listings else {}
    for listing in draft.listings:
        if promised := _promised(listing.lead_in, listing.counts):
            yield _fault(promised, listing.counts[0], listing.place, positions.get(id(listing.claim)))
    for position, claim in enumerate(draft.claims):
        if ": " in claim.text and len(claim.text) < _LONGEST and not claim.quoted:
            lead_in, _, rest = without_markup(claim.text).partition(": ")
            count = series_length(rest)
            if count and (promised := _promised(lead_in, (count,))):
                yield _fault(promised, count, claim.place, position)


def _fault(promised: str, count: int, place: Place | None, claim: int | None) -> Fault:
    message = f'"{shorten(promised)}" introduces {count} {plural("item", count)}. Correct the count, or the list.'
    return Fault("enumeration-count", message, place, claim=claim)


def _promised(lead_in: str, counts: tuple[int, ...]) -> str | None:
    """Return the words that promise another count than any of `counts`."""
    text = without_markup(lead_in[-_LONGEST:]).rstrip(":：.。 ")
    if not text.isascii() and (match := _EAST_ASIAN.search(text)):
        number = _EAST_ASIAN_NUMBERS.get(match[1]) or int(match[1])
        return None if number in counts else match[0]
    found = list(_COUNT.finditer(text))
    numbers = [_number(match[0]) for match in found]
    if not found or {*numbers, sum(numbers)} & set(counts) or _SOME_OF.search(text):
        return None
    return next(filter(None, map(_count_of_the_list, reversed(found))), None)


def _number(written: str) -> int:
    return int(written) if written.isdigit() else _NUMBERS.get(written.lower(), 0)


def _count_of_the_list(count: re.Match[str]) -> str | None:
    """Return the number with its noun, if that is what the list then gives."""
    text = count.string
    counted = _PLURAL.match(text, count.end())
    if not counted or _MEASURES.fullmatch(noun := counted["noun"].lower()):
        return None
    before, rest = text[: count.start()], counted["rest"].lower()
    if _NOT_THE_LIST.search(before) or re.search(r"\s[A-Z][\w.]* $", before):
        return None
    if _LISTED.fullmatch(noun):
        heads_the_list = not _LEADS_ELSEWHERE.search(rest)
    else:
        heads_the_list = bool(_AS_FOLLOWS.fullmatch(rest)) and not re.search(r"\b(?:on|with|at|by|in) $", before)
    return text[count.start() : counted.end("noun")] if heads_the_list else None
