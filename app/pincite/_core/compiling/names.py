"""The names that a model gives to concepts and sections. No judge reads a name, so it must state nothing."""

import re

from pincite._core.language.figures.reading import figures
from pincite._core.language.statements import statements
from pincite._core.model.names import is_hub, nfc, slugify

_MOST_WORDS, _MOST_CHARS = 8, 80
_MARKUP = re.compile(r"[\\`\[\]<>^|*_{}\"“”]|^[#>~=-]+|\s#+$")
_NUMBER = re.compile(r"\d+")
_PASSAGE_NUMBER = re.compile(r"\W*\d{1,2}\W*")
_UNIT = re.compile(r"[ -]\w+")
_PREPOSITION = re.compile(r" (?:in|within|after|before|for|of|at|to|by|from) $", re.IGNORECASE)
_ARTICLE = re.compile(r"^the ")
_PLURAL = re.compile(r"(?<=[a-z]{3})(?<![siu])s\b")


def plain(written: str) -> str:
    """Return a name as one line that holds no markup."""
    printable = "".join(each if each.isprintable() else " " for each in nfc(written))
    return " ".join(_MARKUP.sub(" ", printable.strip()).split()).rstrip(".:;,")


def usable(written: str, evidence: str) -> str | None:
    """Return a name that is short, is no statement or address, and has no number that its evidence lacks."""
    name = plain(written)
    if len(name) > _MOST_CHARS or len(name.split()) > _MOST_WORDS or "://" in name or statements(name):
        return None
    name = _without_amounts(name)
    if not slugify(name) or _PASSAGE_NUMBER.fullmatch(name) or not has_numbers_of(evidence, name):
        return None
    first = name.split()[0]
    return name[0].upper() + name[1:] if first.islower() else name


def has_numbers_of(evidence: str, name: str) -> bool:
    return set(_NUMBER.findall(name)) <= set(_NUMBER.findall(evidence))


def has_amount(written: str) -> bool:
    name = plain(written)
    return _without_amounts(name) != name


def _without_amounts(name: str) -> str:
    """Make "Returns" of "30-day returns". A title has no citation, so it would not go stale when the amount changes."""
    for figure in reversed([figure for figure in figures(name) if figure.kind == "digits"]):
        unit = _UNIT.match(name, figure.end) if figure.unit else None
        if unit or figure.currency or figure.axis == "percent":
            name = _PREPOSITION.sub("", name[: figure.start]) + name[unit.end() if unit else figure.end :]
    return " ".join(name.split())


def key_of(name: str) -> str:
    """Return what two spellings of one name share. A stemmer would join a university to the universe."""
    spaced = " ".join(nfc(name).casefold().replace("-", " ").split())
    return _PLURAL.sub("", _ARTICLE.sub("", spaced))


def new_slug(title: str, taken: set[str]) -> str:
    """Return a slug that is in no folder, is no hub, and is not one of `taken`."""
    wanted = slugify(title.replace("/", " "))
    slug, number = wanted, 1
    while slug in taken or is_hub(slug):
        number += 1
        slug = f"{wanted}-{number}"
    return slug
