"""`span-unrelated`: whether a span has enough of a claim's words to be what the claim was taken from."""

import re
from collections.abc import Iterator

from pincite._core.language.vocabulary import weight, words_in
from pincite._core.locating.places import describe
from pincite._core.model.draft import Fault
from pincite._core.model.names import shorten
from pincite._core.rules.meaning.support.cited import Cited, Group, Statement
from pincite._core.rules.meaning.support.suggestions import Suggester, best_lines, is_cited

_ENOUGH = 0.25
_ENOUGH_FOR_A_HEADING = 0.6
_ON_THE_SUBJECT = 0.25
_MANY = 4
_A_STATEMENT = 2.4
_LOOKS_BACK = re.compile(
    r"[\W_]*+(?:(?:[\w ]{1,30},|in \w+) )?(?:he|she|it|they|his|her|its|their|this|these|that|those|such|both"
    r"|er|sie|es|diese[rs]?|ils?|elles?|él|ella|она?|они|это)\b|\W*+(?:[他她它其这该]|彼|それ|これ|그|이는)",
    re.IGNORECASE,
)
_HEADINGS = re.compile(r"(?:\s*+#{1,6} [^\r\n]*+|\s*+[-=*_]{3,}+)++\s*+")
_PRONOUN = re.compile(
    r"\b(?:[Ss]?[Hh]e|[Hh]is|[Hh]er|[Hh]im)\b|^\W*+(?:It|Its|They|Their|The \w+ (?:is|was|has|had))\b"
)
_NAME = re.compile(r"\b[A-Z]\w++")
_ABBREVIATED = re.compile(r"\b[a-z]{0,3}[A-Z][\w-]{0,9}[A-Z]s?\b")
_FITS = 0.7
_BEHIND = 400
_SMALL_SPAN = 5_000


def doubtful(group: Group, statements: list[Statement]) -> list[Statement]:
    """Those that the spans do not plainly concern."""
    return [statement for statement in statements if not _is_related(group, statement.words)]


def unrelated(group: Group, doubtful: list[Statement]) -> list[Statement]:
    """Those of the doubtful that nothing excuses."""
    if not doubtful:
        return []
    if group.on_edge:
        return [s for s in doubtful if not _shared(group, s.words) and not group.in_context(s.words)]
    # A writer who cites a paragraph once adds sentences that link or sum up, and they share little with the span.
    doubted = set(doubtful)
    sound = [statement for statement in group.statements if statement not in doubted]
    held = len(sound) >= len(doubtful) or any(_is_related(group, statement.words, ease=2) for statement in sound)
    others = {word for statement in sound for word in statement.words} if held else None
    return [statement for statement in doubtful if not _is_excused(group, statement, others)]


def _shared(group: Group, words: set[str]) -> set[str]:
    """Also within longer words, as `Erstattung` is in `Rückerstattung`, and cut short, as in `repo` and `max`."""
    shared = group.shared(words)
    for cited in group.cited:
        if len(cited.passage.text) < _SMALL_SPAN:
            wording, shortest = cited.passage.wording, 3 if cited.reading.is_code else 4
            for word in words - shared:
                within = len(word) > 3 and (word[:5] if len(word) > 4 else f" {word}") in wording
                cuts = (word[:size] for size in range(3 if word.startswith(("maxi", "mini")) else shortest, len(word)))
                if not word.isdigit() and (within or not cited.passage.words.isdisjoint(cuts)):
                    shared.add(word)
    return shared


def _is_layout(cited: Cited) -> bool:
    """Headings or frontmatter, which name a subject and say nothing of it."""
    text = cited.passage.text
    if cited.whole or not (cited.span.start_line < 100 or text.lstrip().startswith("#")):
        return False
    if not (text.lstrip().startswith(("#", "---")) or ":" in text[:40]) or cited.reading.is_code:
        return False
    first = cited.reading.first_line
    if cited.span.end_line < first:
        return True
    below = max(cited.span.start, cited.reading.text.line_start(first)) - cited.span.start
    return not text[below:].strip() or bool(_HEADINGS.fullmatch(text, below))


def _is_related(group: Group, words: set[str], ease: float = 1) -> bool:
    whole, shared = weight(words), weight(group.shared(words))
    if shared >= _ENOUGH_FOR_A_HEADING * whole:
        return True
    if all(map(_is_layout, group.cited)):
        return False
    if shared >= min(_MANY, _ENOUGH * ease * whole) and shared > 1:
        return True
    found = _shared(group, words)
    left = words - (_known(group, words) - found)
    return not left or (weight(found) >= 1 and weight(found) >= _ENOUGH * ease * weight(left))


def _known(group: Group, words: set[str]) -> set[str]:
    """What the span need not repeat: its context, and what its pronouns and abbreviations stand for."""
    known = group.in_context(words)
    for cited in group.cited:
        text, start = cited.passage.text[:_SMALL_SPAN], cited.span.start
        if not cited.whole and _LOOKS_BACK.match(text):
            known |= words & words_in(cited.reading.text.value[max(0, start - _BEHIND) : start])
        for name in () if cited.whole else _ABBREVIATED.findall(text):
            known |= words & cited.reading.abbreviations.get(name.removesuffix("s"), set())
    return known


def _is_excused(group: Group, statement: Statement, others: set[str] | None) -> bool:
    """A paraphrase may share few words. It passes if it is on the source's subject and no other lines fit it."""
    words = statement.words
    if all(map(_is_layout, group.cited)):
        return False
    shared, known = _shared(group, words), _known(group, words)
    in_source = {word for cited in group.sources for word in words & cited.reading.whole.words}
    names = in_source & words_in(" ".join(_NAME.findall(statement.claim.text)))
    if any(_PRONOUN.search(cited.passage.text, 0, _BEHIND) for cited in group.cited):
        known |= names
    known |= {word for cited in group.sources for word in names & cited.reading.subject}
    if others is not None:
        linking = weight(words) < _A_STATEMENT or _LOOKS_BACK.match(statement.claim.text)
        plausible = bool(linking) or weight(shared | known | (words & others)) >= 1
    elif any(cited.reading.is_code for cited in group.cited):
        plausible = weight(shared | known) >= 1  # prose about code has few of its words
    else:
        on_the_subject = weight(shared | known | in_source)
        plausible = bool(shared or known) and on_the_subject >= max(1, _ON_THE_SUBJECT * weight(words))
    plausible = plausible or _has_its_figures(statement, group)
    if not plausible or weight(in_source - shared - known) < 2:
        return plausible
    better = best_lines(group, words)
    if better is None or is_cited(group, better.cited.source, better.fit.span):
        return True
    span = better.fit.span
    if span.end_line - span.start_line > 1 and span.end - span.start > _BEHIND:
        return True  # the words are scattered over a passage, as those of any claim on its subject are
    # Lines that only bring in the subject have many of its words too, so they must have nearly all the rest.
    gained = weight(better.fit.shared - known - shared)
    return gained < _FITS * weight(words - known - shared) or gained < 2 * weight(shared) + 2


def _has_its_figures(statement: Statement, group: Group) -> bool:
    from pincite._core.rules.meaning.support import numbers

    return numbers.share_figures(statement, group)


def faults(group: Group, statements: list[Statement], suggester: Suggester) -> Iterator[tuple[Statement, Fault]]:
    """Where no claim under the markers is borne out, they share one fault, which is then shown once."""
    together = len(statements) == len(group.statements) > 1
    for own in [statements] if together else [[statement] for statement in statements]:
        words = group.words if together else own[0].words
        what = f"the {len(own)} claims that cite it" if together else f'"{shorten(own[0].claim.text)}"'
        places = [cited.source if cited.whole else describe(cited.source, cited.span) for cited in group.cited[:3]]
        where = ", ".join(places) + (" and the rest" if len(group.cited) > 3 else "")
        if all(map(_is_layout, group.cited)):
            kind = "a heading" if group.cited[0].span.end_line >= group.cited[0].reading.first_line else "frontmatter"
            message = f"{where} is only {kind}, which does not bear out {what}."
        else:
            message = f"{where} share{'s' * (len(places) == 1)} next to nothing with {what}."
        better = best_lines(group, words, len(own))
        if better and not is_cited(group, better.cited.source, better.fit.span):
            fault = Fault("span-unrelated", message)
            fault = suggester.pointing(fault, better.cited, better.fit.span, moving=group)
        else:
            fault = Fault("span-unrelated", f"{message} No other lines there fit either: cite what does say it.")
        yield from ((statement, fault) for statement in own)
