"""Checks the names that a claim gives in backticks against the code that it cites."""

import re
from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.model.names import shorten
from pincite._core.rules.meaning.support.cited import Group, Statement

_CODE_SPAN = re.compile(r"`([^`]*+)`")
_IDENTIFIER = re.compile(r"@?(?P<path>(?:\w++(?:\.|::))*+)(?P<name>[^\W\d]\w++)(?P<call>\([^()]*+\))?")
# Code does these without naming them: a function returns `None` by ending, and `{}` is a `dict`.
_IMPLICIT = frozenset("none null nil undefined true false bool int float str string bytes list dict tuple set".split())  # noqa: SIM905
_DENIAL = re.compile(r"\b(?:no|not|never|nor|without|instead|rather|unlike|cannot)\b|n['’]t\b", re.IGNORECASE)
_LONGEST_EXTENSION = 4
_MOST_NAMED = 5


def faults(group: Group) -> Iterator[Fault]:
    """Yield a fault for each claim that cites code, and names something that none of its sources has."""
    for statement in group.to_check:
        absent = [written for written, name in _names(statement).items() if not _is_known(name, group)]
        if absent and (files := [cited.source for cited in group.sources if cited.reading.is_code]):
            listed = " or ".join(f"`{shorten(written)}`" for written in absent[:_MOST_NAMED])
            message = f"{files[0]} has no {listed}. Correct the name, or cite the code that has it."
            yield statement.placed(Fault("quote-mismatch", message, lenient=True))


def _names(statement: Statement) -> dict[str, str]:
    """Return each identifier as it is written, with its last part. The rest may be a module, or any instance."""
    text = statement.claim.text
    if statement.claim.is_code or "`" not in text:
        return {}
    # After "does not", a name may be there just because the code lacks it.
    denial = _DENIAL.search(text)
    names = {}
    for span in _CODE_SPAN.finditer(text, 0, denial.start() if denial else len(text)):
        match = _IDENTIFIER.fullmatch(span[1])
        if match and match["name"].lower() not in _IMPLICIT and not _may_be_a_file(match):
            names[span[1]] = match["name"].lower()
    return names


def _may_be_a_file(match: re.Match[str]) -> bool:
    name = match["name"]
    return match["path"].endswith(".") and not match["call"] and name.islower() and len(name) <= _LONGEST_EXTENSION


def _is_known(name: str, group: Group) -> bool:
    """Return whether a source has the name. Any line will do, as a claim may name what calls the cited lines."""
    if any(name in cited.passage.identifiers for cited in group.cited):
        return True
    return any(name in cited.reading.identifiers for cited in group.sources)
