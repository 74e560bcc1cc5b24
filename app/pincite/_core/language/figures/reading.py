"""Reads each number with the words around it: the date that it is part of, its unit, "about" and "over"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from heapq import merge

from pincite._core.language.figures.dates import date_at, parts_of
from pincite._core.language.figures.figure import Figure, Range, step_of
from pincite._core.language.figures.numerals import in_digits, products, prose_of
from pincite._core.language.figures.units import CURRENCIES, UNITS
from pincite._core.language.figures.words import hints, in_other_words, in_words

_QUALIFIER = re.compile(
    r"(?:(?P<negated>\b(?:no|not|never) )?(?:"
    r"(?P<over>\b(?:over|above|(?:more|greater|higher|larger|longer|older|better|bigger)(?: \w+){0,2} than|at least"
    r"|exceed(?:s|ed|ing)?|surpass(?:es|ed|ing)?|upwards of|in excess of|beyond|über|mehr als|plus de|más de|mais de"
    r"|più di|oltre|meer dan|более|свыше)|(?<![-=])>=?|≥|超过|超過)"
    r"|(?P<under>\b(?:under|below|(?:less|fewer|lower|smaller|shorter|younger|worse)(?: \w+){0,2} than|at most|top"
    r"|weniger als|moins de|menos de|meno di|minder dan|менее)|<=?|≤|不到)"
    r"|(?P<after>\b(?:after|later than))|(?P<before>\b(?:before|earlier than|prior to)))"
    r"|(?P<about>\b(?:about|around|approx(?:\.|imately)?|roughly|nearly|almost|some|circa|ca?\.|close to|estimated"
    r"|etwa|rund|ungefähr|fast|knapp|environ|près de|unos|cerca de|casi|quase|ongeveer|около|примерно|почти|약)"
    r"|[~≈∼约約]))\s?(?:the age of |the year |age |an? |the |US ?)?[*_]{0,2}$",
    re.IGNORECASE,
)
_QUALIFIER_AFTER = re.compile(
    r"(?P<over>\+(?!\s?\d)| or (?:more|over|above|older|higher)\b|多|余|\w? ?(?:以上|이상))"
    r"|(?P<under> or (?:less|fewer|under|below)\b)|(?P<about> or so\b|-odd\b|-?ish\b)"
)
_LIMIT = re.compile(r"at (?:least|most)|\bnot? |\bnever | or |[≥≤]|[<>]=", re.IGNORECASE)
_NOUN = re.compile(
    r"(?:st|nd|rd|th|\)| \(\d{1,4}\))?\+?[*_`]{0,2}[\s-]?(?:(?:business|working|calendar|full|more) )?"
    r"([$€](?!\s?\d)|[秒天초분]|分钟|小时|[分時日]間|[个かヶ]月|시간|개월|°? ?[^\W\d_]{1,30})"
)
_PAST_AN_ADJECTIVE = re.compile(
    r"(?: (?!(?:and|the|for|was|are|has|had|per|from|with|out)\b)[a-z-]{3,20}){1,2}? ([a-z]{3,20}s)\b"
)
_DECADE = re.compile(r" ?['’]?s\b")
_OF_A_DECADE = re.compile(r"(?:\b(?:the|his|her|their|early|mid|late)[ -]|['’])$", re.IGNORECASE)
_CENTURY = re.compile(r"(?:st|nd|rd|th)[ -]centur(?:y|ies)", re.IGNORECASE)
_TO = re.compile(r"\s?(?:[-–—~/]|--|to|and|or|bis|à|a)\s?")
_OF_100 = re.compile(r"(?: out of | in | ?/ ?)100(?![.,]?\d)")
_GROUPS = re.compile(r"\d{1,3}(?: \d{3}){1,5}(?!\d)(?:,\d\d?(?!\d))?")
_AS_A_PRONOUN = re.compile(r"\b(?:the|all|these|those) $", re.IGNORECASE)
_WITHIN = re.compile(r"\b(?:within|for|takes?|lasts?|every|is) $", re.IGNORECASE)
_A_TITLE_GOES_ON = re.compile(r" [A-Z][a-z]+ (?:(?:of|in|and|a|the) ){1,2}[A-Z]")
_NO_NOUN = re.compile(r"[.,;]|$| (?:are|were|have|had|can|do|of|and|in)\b")
_NOT_A_COUNT = re.compile(r"[ -](?:thirds?|quarters|fifths?|tenths?)\b")
_ROUNDED = 100
_ZERO, _HALF = Decimal(0), Decimal("0.5")


def figures(text: str, language: str | None = None) -> Iterator[Figure]:
    """What a text states. List numbers, reference marks, numbers in URLs and the ends of names (`P-12`) are not."""
    prose = prose_of(text)
    yield from (figure for figure in _read(prose) if figure.kind != "words" or _is_stated(figure, prose))
    # In another language, only a unit tells a number from a word that is spelt like one.
    for figure in in_other_words(prose, language):
        _read_unit(figure, prose)
        if figure.unit:
            _qualify(figure, prose)
            yield figure


def offered(prose: str, language: str | None) -> Iterator[Figure]:
    """All that a source may bear a figure out with."""
    yield from _read(prose)
    yield from products(prose)
    for figure in hints(prose, language):
        if figure.number != 1 and language != "en":
            _read_unit(figure, prose)
        yield figure


def _read_unit(figure: Figure, prose: str) -> None:
    if (noun := _NOUN.match(prose, figure.end)) and (unit := UNITS.get(noun[1].lower())):
        figure.noun, figure.unit = noun[1].lower(), unit


def _is_stated(figure: Figure, prose: str) -> bool:
    """Not so in "one of them", "two thirds", "the two are alike" or "the Famous Five"."""
    follows_a_word = prose[max(0, figure.start - 2) : figure.start].strip()[-1:].isalnum()
    in_a_name = figure.written[0].isupper() and (follows_a_word or _A_TITLE_GOES_ON.match(prose, figure.end))
    lasts = figure.unit and _WITHIN.search(prose, max(0, figure.start - 8), figure.start)
    counts = figure.value[1] or lasts or (figure.unit and figure.noun not in ("day", "second"))
    vague = figure.number in (0, 1) and not counts
    stands_alone = _AS_A_PRONOUN.search(prose, max(0, figure.start - 8), figure.start) and not figure.unit
    return not (
        in_a_name
        or vague
        or (stands_alone and _NO_NOUN.match(prose, figure.end))
        or _NOT_A_COUNT.match(prose, figure.end)
    )


def _read(prose: str) -> Iterator[Figure]:
    last: Figure | None = None
    taken = 0
    for figure in merge(in_digits(prose), in_words(prose), key=lambda figure: figure.start):
        if figure.start < taken:
            continue
        if figure.kind != "words" and not figure.currency:
            figure = date_at(prose, figure.start) or figure
        if figure.number is not None:
            _read_number(figure, figure.number, prose)
        taken = figure.end
        _qualify(figure, prose)
        if last:
            _join(last, figure, prose)
            yield last
        last = figure
    if last:
        yield last


def is_year(figure: Figure) -> bool:
    plain = len(figure.written) == 4 and figure.written.isdigit() and not figure.unit
    return plain and 1000 < int(figure.written) <= 2200


def _read_number(figure: Figure, number: Decimal, prose: str) -> None:
    start, end = figure.start, figure.end
    if (groups := _GROUPS.match(prose, start)) and not prose[max(0, start - 2) : start].strip().isdigit():
        # 1 200 is one number, or two in a table.
        parts = tuple((Decimal(part.replace(",", ".")), False) for part in groups[0].split())
        figure.written, figure.implied, end = groups[0], parts, groups.end()
        number = Decimal(groups[0].replace(" ", "").replace(",", "."))
        figure.value = number, False
    decade = figure.written.isdigit() and figure.written.endswith("0") and _DECADE.match(prose, end)
    if decade and (number >= 1000 or _OF_A_DECADE.search(prose, max(0, start - 6), start)):
        most = 99 if number % 100 == 0 and number != 2000 else 9
        firsts = [number] if number > 99 else [number, number + 1900, number + 2000]
        figure.allows = tuple((axis, first, first + most) for first in firsts for axis in ("number", "year"))
        figure.written, figure.exact = prose[start : decade.end()], False
    elif century := _CENTURY.match(prose, end):
        figure.allows = (("year", number * 100 - 100, number * 100),)
        figure.written, figure.exact = prose[start : century.end()], False
    elif noun := _NOUN.match(prose, end):
        figure.noun = noun[1].lower().replace(" ", "")
        figure.unit = None if figure.value[1] or figure.currency else UNITS.get(figure.noun)
        figure.currency = figure.currency or CURRENCIES.get(figure.noun)
        if not (figure.unit or figure.noun.endswith("s")) and (counted := _PAST_AN_ADJECTIVE.match(prose, end)):
            figure.noun = counted[1]
    if _OF_100.match(prose, end):
        figure.readings += ((number, True),)
    if is_year(figure):
        figure.points = (("year", number),)
    elif figure.exact and figure.kind == "digits" and (number.as_tuple().exponent or _is_a_share(figure)):
        # 7.5 million is 7,482,500, and 12% is 12.3%.
        slack = min(Decimal(1).scaleb(int(number.as_tuple().exponent)) / 2, abs(number) / 20)
        figure.allows = ((figure.axis, number - slack, number + slack),)


def _is_a_share(figure: Figure) -> bool:
    """100% is all, and no rounding of 99.9%."""
    return figure.value[1] and figure.number != 100


def _qualify(figure: Figure, prose: str) -> None:
    match = _QUALIFIER.search(prose, max(0, figure.start - 32), figure.start)
    match = match or _QUALIFIER_AFTER.match(prose, figure.end)
    if not match or figure.kind == "code":
        return
    word, in_time = match.lastgroup, bool(figure.points)
    if word in ("after", "before") and (not in_time or (is_year(figure) and match[0].endswith("the "))):
        return
    direction = 0 if word == "about" else 1 if word in ("over", "after") else -1
    direction *= -1 if match.groupdict().get("negated") else 1
    if figure.kind == "date":
        figure.allows = tuple(_around_a_date(figure, direction))
    elif (number := figure.number) is not None and figure.exact:
        round_to = step_of(number)
        figure.is_limit = bool(direction and _LIMIT.search(match[0]))
        is_rule = figure.is_limit and abs(number) < _ROUNDED
        least, most = (number, number) if is_rule else _around(number, round_to, direction)
        figure.allows = ((figure.axis, least, most),)
        if figure.unit:
            figure.allows += ((figure.unit[0], least * figure.unit[1], most * figure.unit[1]),)
        if in_time and (word in ("after", "before") or not direction):
            years = (5 if round_to < 10 else 5 * round_to) if direction else min(round_to, Decimal(5)) + 1
            figure.allows = (("year", number - years * (direction <= 0), number + years * (direction >= 0)),)
    # "Over 5 years" and "after 2010" may only say when, so they contradict nothing.
    figure.direction = 0 if in_time or (match[0].lower().startswith("over") and figure.unit) else direction
    start, end = min(match.start(), figure.start), max(match.end(), figure.end)
    figure.written, figure.start, figure.exact = prose[start:end], start, False


def _around(number: Decimal, round_to: Decimal, direction: int) -> tuple[Decimal, Decimal]:
    """A bound is as near as it is precise: "over 120" may be written of 160, but "over 113" is not."""
    size = abs(number)
    if direction:
        reach = max(min(round_to * 5, size), min(round_to * 10, size / 6), Decimal(3) if round_to >= 1 else _ZERO)
        return (
            (number, number + reach) if direction > 0 else (number - min(reach, max(size * _HALF, Decimal(3))), number)
        )
    slack = max(
        min(size / 20, round_to * 5), min(round_to * _HALF, size * Decimal("0.15")), _HALF if size >= 1 else _ZERO
    )
    return number - slack, number + slack


def _around_a_date(figure: Figure, direction: int) -> Iterator[Range]:
    year, _, day = parts_of(figure)
    reach, own = ((124 if day else 372) if direction else 16), (0 if day else 16)
    for axis, at in figure.points:
        least, most = at - (reach if direction <= 0 else own), at + (reach if direction >= 0 else own)
        if axis == "day" or (axis == "day of any year" and not year):
            yield axis, least, most
        elif axis == "day of any year":
            yield "day of a year", least, most
        elif axis == "year" and direction and not day:
            yield axis, at + min(direction, 3 * direction), at + max(direction, 3 * direction)


def _join(first: Figure, second: Figure, prose: str) -> None:
    """The ends of a range share their sign, scale and century: 10-12%, 1 to 2 million, 1990-95."""
    low, high = first.number, second.number
    if low is None or high is None or not _TO.fullmatch(prose, first.end, second.start):
        return
    if is_year(first) and len(second.written) == 2 and high > low % 100:
        second.readings += ((low - low % 100 + high, False),)
        second.points = (("year", low - low % 100 + high),)
    elif second.value[1] and not first.value[1]:
        first.readings += ((low, True),)
    elif not second.written[-1].isdigit() and low * 1000 <= high * 10 and high >= 1000:
        first.readings += ((low.scaleb(high.adjusted() // 3 * 3), False),)
    first.unit = first.unit or (None if first.value[1] or first.currency or is_year(first) else second.unit)
