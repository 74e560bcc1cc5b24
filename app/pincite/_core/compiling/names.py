"""The names that a model gives to concepts and sections. No judge reads a name, so it must state nothing."""

import re

from pincite._core.language.statements import statements
from pincite._core.model.names import is_hub, nfc, slugify

_MOST_WORDS, _MOST_CHARS = 8, 80
_MARKUP = re.compile(r"[\\`\[\]<>^|*_{}\"“”]|^[#>~=-]+|\s#+$")
_NUMBER = re.compile(r"\d+")
_PASSAGE_NUMBER = re.compile(r"\W*\d{1,2}\W*")
_ARTICLE = re.compile(r"^the ")
_PLURAL = re.compile(r"(?<=[a-z]{3})(?<![siu])s\b")


def plain(written: str) -> str:
    """Return a name as one line that holds no markup."""
    printable = "".join(each if each.isprintable() else " " for each in nfc(written))
    return " ".join(_MARKUP.sub(" ", printable.strip()).split()).rstrip(".:;,")


def usable(written: str, evidence: str) -> str | None:
    """Return a name that is short, is no statement or address, and has no number that its evidence lacks."""
    name = plain(written)
    if not slugify(name) or len(name) > _MOST_CHARS or len(name.split()) > _MOST_WORDS or "://" in name:
        return None
    if _PASSAGE_NUMBER.fullmatch(name):
        return None
    if statements(name) or not set(_NUMBER.findall(name)) <= set(_NUMBER.findall(evidence)):
        return None
    first = name.split()[0]
    return name[0].upper() + name[1:] if first.islower() else name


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
