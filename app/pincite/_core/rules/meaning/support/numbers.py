"""`figure-unsupported`: whether each figure of a claim is in the spans that it cites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, permutations

from pincite._core.language.figures import Figure, figures
from pincite._core.language.figures.dates import date_value, parts_of
from pincite._core.language.figures.reading import is_year
from pincite._core.language.labels import POINTERS, Label, labels
from pincite._core.language.languages import function_words
from pincite._core.language.vocabulary import weight, words_in
from pincite._core.markdown.footnotes import COMMIT
from pincite._core.model.draft import Claim, Fault
from pincite._core.model.names import shorten
from pincite._core.rules.meaning.support import enumerations
from pincite._core.rules.meaning.support.cited import Cited, Group, Statement
from pincite._core.rules.meaning.support.passages import Passage
from pincite._core.rules.meaning.support.suggestions import Suggester, best_lines, is_cited

_LINK = re.compile(r"\[\[[^\[\]]*+\]\]|!?\[[^\[\]]*+\]\([^()]*+\)|<?https?://\S++|</?[a-z][^<>]*+>|&#?\w+;")
_LIST_NUMBER = re.compile(r"(?:^|(?<=[\s:;,]))\((?:[1-9]|1[0-9])\)(?=\s\w)|(?<=[:;,.] )[1-9]\)(?=\s\w)")
_ROW_NUMBER = re.compile(r"[*_#]*+[0-9]{1,2}[.*_]*+ ?\|")
_NUMBERED_COLUMN = re.compile(r"\W*+(?:#|no\b|nr\b|step|rule|order|stage|phase|rank|item|priority|\|)|#", re.IGNORECASE)
_BEFORE_AN_EPITHET = re.compile(r"(?:\b(?:an?|the|this|his|her|its|their)|['’]s) (?:\d{4}[-–])?$", re.IGNORECASE)
_AFTER_AN_EPITHET = re.compile(r"(?:[-–]\d{2,4})? [^\W\d]")
_SHORT_SPAN = 2_000
_MOST_YEARS = 4
_SMALL_COUNT = 12
_MOST_NAMED = 5
_MOST_OPERANDS = 8
_IN_CODE = {"time": ("0.001", "1", "60"), "bytes": ("1", "1024", "1048576")}


@dataclass(frozen=True)
class Stated:
    """A figure, a label, or both: the 11 of `Apollo 11` is borne out as either."""

    figure: Figure | None
    label: Label | None
    text: str

    @property
    def written(self) -> str:
        figure = self.figure
        if self.label and (figure is None or _is_a_name(self)):
            return self.label.written
        assert figure
        after = re.match(rf"[\s-]?{re.escape(figure.noun)}", self.text[figure.end : figure.end + 40], re.IGNORECASE)
        counted = (figure.unit and figure.noun) or (_is_plural(figure.noun) and not is_year(figure))
        return figure.written + (after[0] if after and counted else "")


def _stated(statement: Statement) -> list[Stated]:
    if statement.stated is None:
        statement.stated = _read(statement.claim, statement.language)
    return statement.stated


def _read(claim: Claim, language: str | None) -> list[Stated]:
    text = _LIST_NUMBER.sub(" ", _LINK.sub(" ", claim.text))
    if claim.lead_in and _NUMBERED_COLUMN.match(claim.lead_in) and (row := _ROW_NUMBER.match(text)):
        text = text[row.end() :]
    named = {label.start: label for label in labels(text)}
    stated = []
    for figure in figures(text, language):
        label = named.pop(figure.start, None)
        plain = figure.kind in ("digits", "code") and figure.exact and not (figure.value[1] or figure.unit)
        plain = plain and label is not None and label.name not in function_words("en") - {"a", "i"}
        stated.append(Stated(figure, label if plain else None, text))
    return stated + [Stated(None, label, text) for label in named.values() if label.joined]


def _is_a_name(stated: Stated) -> bool:
    label, figure = stated.label, stated.figure
    if label is None or figure is None:
        return label is not None
    start = label.start + len(label.number) - len(label.written)
    opens = start < 5 and not stated.text[:start].strip("*_ ")
    counts = is_year(figure) or figure.currency or (opens and _is_plural(figure.noun))
    return label.name in POINTERS or (label.written[0].isupper() and not counts)


def _is_plural(noun: str) -> bool:
    return len(noun) > 3 and noun.endswith("s")


def _spellings(figure: Figure, scales: set[str], is_code: bool) -> Iterator[Figure]:
    """The figure, and what it would look like under a column's heading or as a constant."""
    yield figure
    number = figure.number
    if number is None:
        return
    bare: list[Decimal] = []
    if figure.value[1]:
        bare += [number / 100] if 0 < number < 100 else []
        bare += [number] if "%" in scales else []
    else:
        for size in (10**power for power in (3, 6, 9) if str(power) in scales and abs(number) * 10 >= 10**power):
            allows = tuple((axis, least / size, most / size) for axis, least, most in figure.allows)
            yield replace(figure, value=(number / size, False), readings=(), allows=allows, unit=("", number))
    if is_code and figure.measure:
        bare += [figure.measure[1] / Decimal(size) for size in _IN_CODE.get(figure.measure[0], ())]
        bare += [number * 1000**power for power in (1, 2, 3) if figure.measure[0] == "bytes"]
    yield from (Figure(figure.written, (each, False), 0, figure.currency, unit=("", each)) for each in bare)
    if not (figure.noun or figure.value[1] or figure.currency):
        yield replace(figure, value=(number, True))


def _find(stated: Stated, passage: Passage, is_code: bool, scales: set[str] | None = None) -> Figure | None:
    spellings = _spellings(stated.figure, scales or passage.scales, is_code) if stated.figure else ()
    return next(filter(None, map(passage.figures.find, spellings)), None)


def _has(stated: Stated, passages: list[Passage], is_code: bool = False) -> bool:
    scales = {scale for passage in passages for scale in passage.scales}
    if any(_find(stated, passage, is_code, scales) for passage in passages):
        return True
    if stated.label and any(passage.labels.has(stated.label) for passage in passages):
        return True
    return bool(stated.figure and stated.figure.kind == "date") and _has_in_parts(stated, passages)


def _has_in_parts(stated: Stated, passages: list[Passage]) -> bool:
    """A diary gives the year once, and then only days."""
    assert stated.figure
    year, month, day = parts_of(stated.figure)
    if not year:
        return False
    for passage in passages:
        dates = passage.yearless
        if date_value(None, month, day) in dates:
            wanted = Figure(str(year), (Decimal(year), False), 0)
            return any(wanted in each.figures for each in passages)
    return False


def missing(statement: Statement, group: Group) -> list[Stated]:
    """The figures that neither the spans nor their context bear out."""
    spans = [cited.passage for cited in group.cited]
    absent = [stated for stated in _stated(statement) if not _has(stated, spans)]
    if not absent:
        return []
    known = [*spans, *(cited.context for cited in group.cited)]
    is_code = any(cited.reading.is_code for cited in group.cited)
    return [s for s in absent if not _has(s, known, is_code) and not _needs_no_source(s, statement, group)]


def share_figures(statement: Statement, group: Group) -> bool:
    """Whether the spans have all its figures, and those are too many or too large to be there by chance."""
    stated = [each for each in _stated(statement) if each.figure]
    large = any(each.figure and not each.figure.points and (each.figure.number or 0) >= 100 for each in stated)
    spans = [cited.passage for cited in group.cited if not cited.whole]
    return (large or len(stated) > 1) and all(_has(each, spans) for each in stated)


def _needs_no_source(stated: Stated, statement: Statement, group: Group) -> bool:
    figure, label = stated.figure, stated.label
    if label and (figure is None or label.name in POINTERS):
        # A name that the source does not use may be the writer's own for the same thing.
        shortened = figure is None and any(cited.passage.labels.abbreviates(label) for cited in group.cited)
        return not (shortened or _has_a_namesake(label, group))
    assert figure
    if figure.kind == "digits" and figure.points and _names_the_subject(stated):
        if _dates_it_otherwise(stated, group):
            return False
        return any(figure in cited.reading.whole.figures for cited in group.sources)
    if (
        figure.direction
        or not (figure.exact or figure.unit)
        or figure.value[1]
        or figure.currency
        or _rival(stated, group)
    ):
        return False
    spans = [cited.passage for cited in group.cited if not cited.whole]
    if figure.unit or figure.noun == "seasons":
        years = list({year: None for span in spans for year in span.years})
        lapses = {abs(one - other) for one in years for other in years} if len(years) <= _MOST_YEARS else set()
        return figure.noun.startswith(("year", "season")) and figure.number in lapses
    # A count of what is listed, in the claim or the span, is there for all to see.
    counts = {*statement.claim.introduces, *enumerations.listed_in(stated.text[figure.end : figure.end + 400], True)}
    return figure.number in counts or any(figure.number in span.item_counts for span in spans)


def _has_a_namesake(label: Label, group: Group) -> bool:
    return any(cited.passage.labels.rival(label) or cited.context.labels.rival(label) for cited in group.cited)


def _names_the_subject(stated: Stated) -> bool:
    """ "The 1975 film" says which film, as a title does. The source must have the year, but any line may."""
    assert stated.figure
    start, end = stated.figure.start, stated.figure.end
    before, after = stated.text[max(0, start - 20) : start], stated.text[end : end + 20]
    return bool(_BEFORE_AN_EPITHET.search(before) and _AFTER_AN_EPITHET.match(after)) or (
        before.rstrip().endswith("(") and after.lstrip().startswith(")")
    )


def _dates_it_otherwise(stated: Stated, group: Group) -> bool:
    """Whether a span has the same word after another year: "a 1980 American film"."""
    wanted = _word_after(stated)
    return any(_names_the_subject(year) and _word_after(year) == wanted for year in _years_in(group))


def _word_after(stated: Stated) -> list[str]:
    assert stated.figure
    return stated.text[stated.figure.end : stated.figure.end + 40].lower().split()[:1]


def _rival(stated: Stated, group: Group) -> tuple[Cited, int] | None:
    """Where a span has another figure for the same thing."""
    for cited in group.cited:
        if stated.label and _is_a_name(stated):
            rival = cited.passage.labels.rival(stated.label)
            start = rival.start if rival else None
        else:
            other = stated.figure and cited.passage.figures.like(stated.figure)
            start = other.start if other else None
        if start is not None and not cited.whole:
            return cited, cited.span.start + start
    return None


def contradicted(statement: Statement, group: Group) -> bool:
    """Whether a span on the claim's subject gives another figure. No move of the range should hide that."""
    return _on_the_subject(statement, group) and any(_rival(stated, group) for stated in missing(statement, group))


def _on_the_subject(statement: Statement, group: Group) -> bool:
    return 2 * len(group.shared(statement.words)) >= len(statement.words)


def _follows(figure: Figure, others: list[Figure]) -> bool:
    """Whether it is a sum, difference, product or ratio of the others, to the precision that it is given in."""
    numbers = [Decimal(parts_of(o)[0] or 0) if o.kind == "date" else o.number for o in others[:_MOST_OPERANDS]]
    operands, wanted = [number for number in numbers if number], figure.number
    if wanted is None or len(operands) < 2:
        return False
    total = sum(operands, Decimal(0))
    results = [total, total / len(operands), *(a + b + c for a, b, c in combinations(operands, 3))]
    for one, other in permutations(operands, 2):
        results += [one + other, one - other, one * other, one / other, one * other / 100]
        results += [100 * one / other, abs(100 * (one - other) / other)] if figure.value[1] else []
    slack = min(Decimal(1).scaleb(int(wanted.as_tuple().exponent)) / 2, abs(wanted) / 20)
    return any(abs(result - wanted) <= slack for result in results)


def faults(statement: Statement, group: Group, suggester: Suggester) -> Iterator[Fault]:
    """One fault for each way in which figures fail, however many do."""
    yield from _misplaced(statement, group, suggester)
    absent = missing(statement, group)
    if not absent:
        return
    places = {stated.figure.start for stated in absent if stated.figure}
    sound = [each.figure for each in _stated(statement) if each.figure and each.figure.start not in places]
    ways: dict[tuple[str, bool, Cited | None], list[Stated]] = {}
    for stated in absent:
        ways.setdefault(_judge(stated, statement, group, sound), []).append(stated)
    for (fact, lenient, elsewhere), own in ways.items():
        said = list(dict.fromkeys(f'"{shorten(stated.written)}"' for stated in own))
        fact = fact.format(is_="are" if said[1:] else "is", s="" if said[1:] else "s")
        listed = ", ".join(said[:_MOST_NAMED]) + (f" and {len(said) - _MOST_NAMED:,} more" * bool(said[_MOST_NAMED:]))
        names = [cited.source for cited in ([elsewhere] if elsewhere else group.sources)]
        where = " or ".join(names[:3]) + " or the rest" * bool(names[3:])
        message = f"The claim says {listed}, which {fact} {where}{', outside the cited span' * bool(elsewhere)}."
        fault = Fault("figure-unsupported", message, lenient=lenient)
        pointed = _found(fault, own[0], statement, group, elsewhere, suggester) if elsewhere else None
        yield pointed or _instead(fault, own[0], statement, group, suggester)


def _misplaced(statement: Statement, group: Group, suggester: Suggester) -> Iterator[Fault]:
    """The span has the number, but for something else, and has another for this."""
    for stated in _stated(statement) if any(map(_is_short, group.cited)) else ():
        figure = stated.figure
        if figure is None or _is_a_name(stated):
            continue
        holders = [cited for cited in group.cited if figure in cited.passage.figures]
        if holders and all(_is_short(cited) and cited.passage.figures.gives_to_another(figure) for cited in holders):
            message = f'The claim says "{shorten(stated.written)}", but the span has that only of something else.'
            fault = Fault("figure-unsupported", message, lenient=True)
            yield _instead(fault, stated, statement, group, suggester)
            return


def _is_short(cited: Cited) -> bool:
    """A long text counts the same things in many places, and by many names."""
    return len(cited.passage.text) <= _SHORT_SPAN


def _judge(stated: Stated, statement: Statement, group: Group, sound: list[Figure]) -> tuple[str, bool, Cited | None]:
    """What to say of it, whether that is only a warning, and the source that has it elsewhere."""
    figure = stated.figure
    for cited in group.sources:
        if _has(stated, [cited.reading.whole, cited.context], cited.reading.is_code):
            return "{is_} only elsewhere in", True, cited
    # A code block may be an example with numbers of its own, and of a commit only the message is stored.
    lenient = statement.milder or statement.claim.is_code or any(c.source.startswith(COMMIT) for c in group.sources)
    if figure is None:
        assert stated.label
        return "{is_} not in", lenient or group.on_edge or not _has_a_namesake(stated.label, group), None
    if _follows(figure, sound):
        return "follow{s} from its other figures but {is_} not in", True, None
    if figure.number and figure.number < 0 and _has_unsigned(figure, figure.number, group):
        return "{is_} without the minus sign in", True, None
    if not figure.exact:
        return "{is_} not borne out by any figure in", True, None
    small_count = figure.kind == "words" and not figure.value[1] and (figure.number or 0) <= _SMALL_COUNT
    # 3D, +1, Apollo 11 and "the 2013 film" name something, which the source may call otherwise.
    attached = stated.text[figure.end : figure.end + 1].isupper() or stated.text[figure.start - 1 : figure.start] == "+"
    named = (attached and not (figure.unit or figure.currency)) or _is_a_name(stated)
    named = (named and not _rival(stated, group)) or _sets_the_scene(stated, group, sound)
    return "{is_} not in", lenient or small_count or named or (group.on_edge and not figure.unit), None


def _has_unsigned(figure: Figure, number: Decimal, group: Group) -> bool:
    """A source may give a fall in words, and accounts give it in brackets."""
    unsigned = Stated(replace(figure, value=(-number, figure.value[1]), readings=(), allows=()), None, "")
    return _has(unsigned, [passage for cited in group.cited for passage in (cited.passage, cited.context)])


def _sets_the_scene(stated: Stated, group: Group, sound: list[Figure]) -> bool:
    """A year that the source takes as known: it names the subject, or dates a day or a figure that the span has."""
    assert stated.figure
    if stated.figure.kind != "date" and not stated.figure.points:
        return False
    if stated.figure.kind != "date" and _names_the_subject(stated):
        return not any(_names_the_subject(each) for each in _years_in(group))
    if any(cited.passage.years for cited in group.cited):
        return False
    if stated.figure.kind != "date":
        return bool(sound)
    _, month, day = parts_of(stated.figure)
    return any(date_value(None, month, day) in cited.passage.yearless for cited in group.cited)


def _years_in(group: Group) -> Iterator[Stated]:
    for cited in group.cited:
        yield from (Stated(year, None, cited.passage.text) for year in cited.passage.figures.all[:100] if is_year(year))


def _found(
    fault: Fault, stated: Stated, statement: Statement, group: Group, cited: Cited, suggester: Suggester
) -> Fault | None:
    """Points at the figure, unless the number stands for something else wherever the source has it."""
    reading, text = cited.reading, cited.reading.text
    better = best_lines(group, statement.words)
    if better and better.cited is cited:
        span = better.fit.span
        found = _find(stated, reading.passage(span), reading.is_code)
        if found and not is_cited(group, cited.source, span):
            return suggester.pointing(fault, cited, span, span.start + found.start, moving=group)
    scores: dict[int, float] = {}
    if label := stated.label and reading.whole.labels.first(stated.label):
        scores[label.start] = 2
    found = _find(stated, reading.whole, reading.is_code)
    for other in reading.whole.figures.repeats(found) if found and stated.figure else ():
        assert stated.figure
        alike = other.kind in ("date", "code") or not set(stated.figure.categories()).isdisjoint(other.categories())
        line = text.line_at(other.start)
        near = text.value[max(text.line_start(line), other.start - 200) : min(text.line_end(line), other.end + 200)]
        scores[other.start] = 2 * alike + weight((statement.words & words_in(near)) - words_in(other.written))
    at = max(scores, key=scores.__getitem__, default=0)
    if scores.get(at, 0) < 1:
        return None
    return suggester.pointing(fault, cited, text.lines(text.line_at(at), text.line_at(at)), at, moving=group)


def _instead(fault: Fault, stated: Stated, statement: Statement, group: Group, suggester: Suggester) -> Fault:
    """Points at what the source says on the matter."""
    if _on_the_subject(statement, group) and (rival := _rival(stated, group)):
        cited, at = rival
        line = cited.reading.text.line_at(at)
        return suggester.pointing(fault, cited, cited.reading.text.lines(line, line), at)
    if better := best_lines(group, statement.words):
        cited, span = better.cited, better.fit.span
        near = stated.figure and cited.reading.passage(span).figures.like(stated.figure)
        return suggester.pointing(fault, cited, span, span.start + near.start if near else None)
    return replace(fault, message=f"{fault.message} Correct the figure, or cite where it stands.")
