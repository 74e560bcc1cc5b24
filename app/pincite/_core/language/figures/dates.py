"""Dates, however they are spelt."""

import re
from decimal import Decimal

from pincite._core.language.figures.figure import Figure, Value

_NAMES = (
    "january jan januar jänner janvier enero gennaio janeiro januari января январь январе",
    "february feb februar février febrero febbraio fevereiro februari февраля февраль феврале",
    "march mar märz mars marzo março maart марта март марте",
    "april apr avril abril aprile апреля апрель апреле",
    "may mai mayo maggio maio mei мая май мае",
    "june jun juni juin junio giugno junho июня июнь июне",
    "july jul juli juillet julio luglio julho июля июль июле",
    "august aug août agosto augustus августа август августе",
    "september sep sept septembre septiembre settembre setembro сентября сентябрь сентябре",
    "october oct oktober octobre octubre ottobre outubro октября октябрь октябре",
    "november nov novembre noviembre novembro ноября ноябрь ноябре",
    "december dec dezember décembre diciembre dicembre dezembro декабря декабрь декабре",
)
_MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?(?![\d%]|[.,:]\d)"
_YEAR = r"(?P<year>[12]\d{3})(?!\d|[.,]\d{3}|s\b)"
_THEN_YEAR = rf"(?:(?:\.?\s?,\s?|\.?[\s-](?:of |del? )?){_YEAR})?"
_NUMERIC = re.compile(r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})(?![.-]?\d)")
_EAST_ASIAN = re.compile(r"(?:(?P<year>\d{4}) ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日일号])?")
_YEAR_AND_MONTH = re.compile(r"(?P<year>[12]\d{3})-(?P<month>0[1-9])(?![\d-])")
_DAY_FIRST = re.compile(rf"{_DAY}\.?[\s-]?(?:of |de )?(?P<month>[^\W\d_]{{3,10}})\b{_THEN_YEAR}")
_MONTH_BEFORE = re.compile(r"\b([^\W\d_]{3,10})(?:\.|\s?,)?\s(?:the |of |del? )?$")
_AFTER_MONTH = re.compile(rf"{_DAY}(?!\w|\s(?:million|billion|per ?cent)){_THEN_YEAR}")
_YEAR_ALONE = re.compile(_YEAR)

# Dates are only compared roughly, so every month is given 31 days.
DAYS_IN_A_YEAR, HALF_A_MONTH = 12 * 31, 16

_Date = tuple[int | None, int, int | None]


def month_named(word: str) -> int | None:
    # In lower case, these are more often other words.
    return None if word in ("may", "march", "mar") else _MONTHS.get(word.lower())


def date_at(prose: str, start: int) -> Figure | None:
    """Return the date whose first digit is at `start`, if there is one."""
    if match := _NUMERIC.match(prose, start):
        first, second, last = map(int, match.group(1, 3, 4))
        if len(match[1]) == 4:
            return _figure(prose, match.span(), (first, second, last))
        if len(match[4]) == 4 or (len(match[4]) == 2 and match[2] == "/"):
            years = [last] if last > 99 else [2000 + last, 1900 + last]
            orders = (second, first), (first, second)
            return _figure(prose, match.span(), *((year, *order) for year in years for order in orders))
    if match := _EAST_ASIAN.match(prose, start) or _YEAR_AND_MONTH.match(prose, start):
        return _from(match, int(match["month"]), start)
    if (match := _DAY_FIRST.match(prose, start)) and (month := month_named(match["month"])):
        return _from(match, month, start)
    before = _MONTH_BEFORE.search(prose, max(0, start - 18), start)
    if before and (month := month_named(before[1])):
        match = _YEAR_ALONE.match(prose, start) or ("," not in before[0] and _AFTER_MONTH.match(prose, start)) or None
        return match and _from(match, month, before.start())
    return None


def _from(match: re.Match[str], month: int, start: int) -> Figure | None:
    year, day = (int(part) if (part := match.groupdict().get(name)) else None for name in ("year", "day"))
    return _figure(match.string, (start, match.end()), (year, month, day))


def date_value(year: int | None, month: int, day: int | None) -> Value:
    return f"{year or '-'}-{month:02}" + (f"-{day:02}" if day else ""), False


def parts_of(figure: Figure) -> _Date:
    year, month, *day = str(figure.value[0]).replace("--", "0-").split("-")
    return int(year) or None, int(month), int(day[0]) if day else None


def _figure(prose: str, span: tuple[int, int], *readings: _Date) -> Figure | None:
    dates = [(year, month, day) for year, month, day in readings if 1 <= month <= 12 and (day is None or 0 < day < 32)]
    if not dates:
        return None
    implied: list[Value] = []
    points: list[tuple[str, Decimal]] = []
    for year, month, day in dates:
        implied += [date_value(year, month, None), date_value(None, month, day), date_value(None, month, None)]
        implied += [(Decimal(part), False) for part in (year, day) if part]
        in_year = 31 * month + (day or HALF_A_MONTH)
        if year:
            points += [("day", Decimal(DAYS_IN_A_YEAR * year + in_year)), ("year", Decimal(year))]
        else:
            points.append(("day of a year", Decimal(in_year)))
        points.append(("day of any year", Decimal(in_year)))
    value, *others = (date_value(*date) for date in dates)
    figure = Figure(prose[slice(*span)], value, span[0], None, "date", tuple(others), tuple(implied))
    figure.points = tuple(points)
    return figure
