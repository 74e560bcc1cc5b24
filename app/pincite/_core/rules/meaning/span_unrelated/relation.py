"""Decides whether a span has enough of a claim's words to be what the claim was taken from."""

import re

from pincite._core.language.vocabulary import weight, words_in
from pincite._core.rules.meaning.support.cited import Cited, Group, Statement
from pincite._core.rules.meaning.support.passages import Passage
from pincite._core.rules.meaning.support.suggestions import best_lines, is_cited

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
    """Return the statements that the spans do not plainly concern."""
    return [statement for statement in statements if not _is_related(group, statement.words)]


def unrelated(group: Group, doubtful: list[Statement]) -> list[Statement]:
    """Return those of the doubtful statements that nothing excuses."""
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
    """Return the words that the spans have, also within longer words or cut short."""
    shared = group.shared(words)
    for cited in group.cited:
        if len(cited.passage.text) < _SMALL_SPAN:
            shortest = 3 if cited.reading.is_code else 4
            shared |= {word for word in words - shared if _has_a_form_of(word, cited.passage, shortest)}
    return shared


def _has_a_form_of(word: str, passage: Passage, shortest: int) -> bool:
    """Return whether it is there as `Erstattung` is in `Rückerstattung`, or as `repository` is in `repo`."""
    if word.isdigit():
        return False
    stem = word[:5] if len(word) > 4 else f" {word}"
    if len(word) > 3 and stem in passage.wording:
        return True
    if word.startswith(("maxi", "mini")):
        shortest = 3
    return any(word[:size] in passage.words for size in range(shortest, len(word)))


def is_layout(cited: Cited) -> bool:
    """Return whether the span is only headings or frontmatter, which name a subject and say nothing of it."""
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
    if all(map(is_layout, group.cited)):
        return False
    if shared >= min(_MANY, _ENOUGH * ease * whole) and shared > 1:
        return True
    found = _shared(group, words)
    left = words - (_known(group, words) - found)
    return not left or (weight(found) >= 1 and weight(found) >= _ENOUGH * ease * weight(left))


def _known(group: Group, words: set[str]) -> set[str]:
    """Return the words that a span need not repeat: its context, and what its pronouns and abbreviations mean."""
    known = group.in_context(words)
    for cited in group.cited:
        text, start = cited.passage.text[:_SMALL_SPAN], cited.span.start
        if cited.whole:
            continue
        if _LOOKS_BACK.match(text):
            known |= words & words_in(cited.reading.text.value[max(0, start - _BEHIND) : start])
        for name in _ABBREVIATED.findall(text):
            known |= words & cited.reading.abbreviations.get(name.removesuffix("s"), set())
    return known


def _is_excused(group: Group, statement: Statement, others: set[str] | None) -> bool:
    """Return whether it may be a paraphrase: it is on the source's subject, and no other lines fit it.

    `others` are the words of the claims beside it, if those are borne out.
    """
    words = statement.words
    if all(map(is_layout, group.cited)):
        return False
    in_source = {word for cited in group.sources for word in words & cited.reading.whole.words}
    shared = _shared(group, words)
    known = _known(group, words) | _implied_names(group, statement, in_source)
    if others is not None:
        plausible = _links_on(statement) or weight(shared | known | (words & others)) >= 1
    elif any(cited.reading.is_code for cited in group.cited):
        plausible = weight(shared | known) >= 1  # prose about code has few of its words
    else:
        on_the_subject = weight(shared | known | in_source)
        plausible = bool(shared or known) and on_the_subject >= max(1, _ON_THE_SUBJECT * weight(words))
    if not (plausible or _has_its_figures(statement, group)):
        return False
    return weight(in_source - shared - known) < 2 or _no_other_lines_fit(group, words, shared, known)


def _implied_names(group: Group, statement: Statement, in_source: set[str]) -> set[str]:
    """Return the claim's names that a pronoun in a span may stand for, or that a source is all about."""
    names = in_source & words_in(" ".join(_NAME.findall(statement.claim.text)))
    if any(_PRONOUN.search(cited.passage.text, 0, _BEHIND) for cited in group.cited):
        return names
    return {word for cited in group.sources for word in names & cited.reading.subject}


def _links_on(statement: Statement) -> bool:
    return weight(statement.words) < _A_STATEMENT or bool(_LOOKS_BACK.match(statement.claim.text))


def _no_other_lines_fit(group: Group, words: set[str], shared: set[str], known: set[str]) -> bool:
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
    from pincite._core.rules.meaning.support.figure_search import share_figures  # late, as it is slow to import

    return share_figures(statement, group)
