"""Reads the inside of a `^[...]` marker into locators.

Separators can also be part of a name (`Smith, 2020.md`, `C#.md`), so a reading that names a real source wins.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from pincite._core.model import limits
from pincite._core.model.names import nfc, shorten
from pincite._core.model.refs import SCHEME, Locator, Malformed, read_lines, read_ref, with_fragment

Exists = Callable[[str], bool]

_USUAL = re.compile(r"([\w./-]+):([0-9]{1,9})(?:-([0-9]{1,9}))?", re.ASCII)  # nine markers in ten
# Text up to a separator, and the separator. The comma in `#char=10,20` is not one.
_PIECE = re.compile(r"((?:#char=[0-9]+, ?|[^,;，；、])*)([,;，；、]|$)")
_LOCATOR_START = re.compile("[:：#]")
_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_MOST_SEPARATORS_IN_A_NAME = 4


def read_marker(content: str, exists: Exists) -> list[Locator | Malformed]:
    if len(content) > limits.MARKER_CHARS:
        return [Malformed(f"The marker is too long: the limit is {limits.MARKER_CHARS:,} characters.")]
    if (usual := _USUAL.fullmatch(content)) and not stored_name(content, exists):
        return [Locator(stored_name(usual[1], exists) or usual[1], lines=(int(usual[2]), int(usual[3] or usual[2])))]
    pieces = _PIECE.findall(re.sub(r"[ \t]*\n[ \t]*", " ", nfc(content)))
    results: list[Locator | Malformed] = []
    position = 0
    while position < len(pieces):
        text, used = pieces[position][0].strip(), 1
        previous = results[-1] if results else None
        lines = read_lines(text)
        if lines and isinstance(previous, Locator) and previous.lines:
            # A bare number after a range is another range, unless a semicolon sets a source of that name apart.
            another_source = pieces[position - 1][1] in ";；" and exists(text)
            results.append(Locator(text) if another_source else replace(previous, lines=lines))
        elif text:
            result, used = _read_longest(pieces[position : position + _MOST_SEPARATORS_IN_A_NAME + 1], exists)
            results.append(result)
        position += used
    return results or [Malformed("The marker is empty. Write ^[source.md:10-18].")]


def _read_longest(pieces: list[tuple[str, str]], exists: Exists) -> tuple[Locator | Malformed, int]:
    """Read one locator, joining pieces until they name a source. Return it, and how many pieces it took."""
    first = pieces[0][0].strip()
    try:
        if first.startswith(SCHEME):
            return read_ref(first), 1
        for count in range(1, len(pieces) + 1):
            joined = "".join(text + separator for text, separator in pieces[: count - 1]) + pieces[count - 1][0]
            for name, rest in _splits(joined.strip()):
                if source := stored_name(name, exists):
                    return _with_locator(source, rest), count
            if _LOCATOR_START.search(joined):
                break
        start = None if _URL.match(first) else _LOCATOR_START.search(first)
        cut = start.start() if start else len(first)
        if cut == 0:
            raise Malformed(f'"{shorten(first)}" names no source. Write ^[source.md:10-18].')
        return _with_locator(first[:cut].strip(), first[cut:]), 1
    except Malformed as fault:
        return fault, 1


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """Yield each way to cut `text` into a name and what follows it, longest name first."""
    yield text, ""
    for match in reversed(list(_LOCATOR_START.finditer(text))[:_MOST_SEPARATORS_IN_A_NAME]):
        yield text[: match.start()].strip(), text[match.start() :]


def stored_name(name: str, exists: Exists) -> str | None:
    """Return the id of the source that has this name, with or without `./` and `sources/`."""
    plain = name.removeprefix("./")
    spellings = (name, plain, plain.removeprefix("sources/")) if name.startswith(("./", "sources/")) else (name,)
    for spelling in spellings:
        if exists(spelling):
            return spelling
    return None


def _with_locator(source: str, rest: str) -> Locator:
    if not rest:
        return Locator(source)
    if rest[0] == "#":
        return with_fragment(Locator(source), rest[1:])
    if lines := read_lines(rest[1:]):
        return Locator(source, lines=lines)
    name = shorten(source) if "." in source else "source.md"
    raise Malformed(f'"{shorten(rest[1:].strip())}" is not a line range. Write {name}:5 or {name}:10-18.')
