"""`enumeration-count`: whether a list has as many items as its lead-in promises."""

import re
from collections.abc import Iterator

from pincite._core.model.draft import Draft, Fault
from pincite._core.model.names import shorten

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
_MARKUP = re.compile(r"`[^`]*+`|\([^()]*+\)|[*_]|\[\[|\]\]")
_ITEM = r"[^\s,;:.]++(?: (?!and |or )[^\s,;:.]++){0,3}+"
_SERIES = re.compile(rf"(?P<most>{_ITEM}(?:, (?!and |or ){_ITEM})*+),? (?:and|or) {_ITEM}\.?")
_END_OF_A_SERIES = re.compile(rf"(?:, (?!and |or ){_ITEM}){{1,50}}+,? (?:and|or) ")
_LONGEST = 400


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(lambda match: "code" if match[0][0] == "`" else "", text).split())


def _promised(lead_in: str, counts: tuple[int, ...]) -> str | None:
    """The words that promise another count than any of `counts`."""
    text = _plain(lead_in[-_LONGEST:]).rstrip(":：.。 ")
    if match := None if text.isascii() else _EAST_ASIAN.search(text):
        return None if (_EAST_ASIAN_NUMBERS.get(match[1]) or int(match[1])) in counts else match[0]
    found = [
        (match, int(match[0]) if match[0].isdigit() else _NUMBERS.get(match[0].lower(), 0))
        for match in _COUNT.finditer(text)
    ]
    numbers = [number for _, number in found]
    if not found or {*numbers, sum(numbers)} & set(counts) or _SOME_OF.search(text):
        return None
    for match, _ in reversed(found):
        plural = _PLURAL.match(text, match.end())
        if not plural or _MEASURES.fullmatch(noun := plural["noun"].lower()):
            continue
        before, rest = text[: match.start()], plural["rest"].lower()
        if _NOT_THE_LIST.search(before) or re.search(r"\s[A-Z][\w.]* $", before):
            continue
        if _LISTED.fullmatch(noun):
            heads_the_list = not _LEADS_ELSEWHERE.search(rest)
        else:
            heads_the_list = bool(_AS_FOLLOWS.fullmatch(rest)) and not re.search(r"\b(?:on|with|at|by|in) $", before)
        if heads_the_list:
            return text[match.start() : plural.end("noun")]
    return None


def listed_in(text: str, pairs: bool = False) -> set[int]:
    """How many things each series in it may have: "in Porto, Braga and Lisbon" has three."""
    plain = _plain(text[: 10 * _LONGEST].replace("(", ": ") if pairs else text[: 10 * _LONGEST])
    counts = {series[0].count(",") - series[0].count(", and ") + 2 for series in _END_OF_A_SERIES.finditer(plain)}
    return counts | ({2} if pairs and re.search(r"[:,—–] .* (?:and|or) ", plain) else set())


def faults(draft: Draft) -> Iterator[tuple[int | None, Fault]]:
    positions = {id(claim): position for position, claim in enumerate(draft.claims)} if draft.listings else {}
    for listing in draft.listings:
        if promised := _promised(listing.lead_in, listing.counts):
            yield positions.get(id(listing.claim)), _fault(promised, listing.counts[0], listing.place)
    for position, claim in enumerate(draft.claims):
        if ": " in claim.text and len(claim.text) < _LONGEST and not claim.quoted:
            lead_in, _, rest = _plain(claim.text).partition(": ")
            if series := _SERIES.fullmatch(rest):
                count = series["most"].count(",") + 2
                if promised := _promised(lead_in, (count,)):
                    yield position, _fault(promised, count, claim.place)


def _fault(promised: str, count: int, place: tuple[int, int] | None) -> Fault:
    message = f'"{shorten(promised)}" introduces {count} item{"s" * (count != 1)}. Correct the count, or the list.'
    return Fault("enumeration-count", message, place)
