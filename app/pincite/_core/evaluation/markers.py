"""What markers count for."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from pincite._core.locating.locators import Located
from pincite._core.locating.places import find_place, impossible
from pincite._core.markdown.markers import read_marker, stored_name
from pincite._core.model.draft import Draft, Fault, Marker
from pincite._core.model.evidence import Evidence
from pincite._core.model.refs import Locator
from pincite._core.model.text import Text

_MARKER = re.compile(r"\^\[([^\[\]\n]++)\]")
_NAME_BEFORE_A_RANGE = re.compile(r"(?:^|,)([^,:#]*+)[:#]")


@dataclass
class Counted:
    citations: int = 0
    """One for each range, or for a source named without one."""
    ranged: int = 0
    existing: list[str] = field(default_factory=list)
    """The source of each citation whose source exists."""
    broken: int = 0
    malformed: int = 0


def ignored_markers(draft: Draft, text: str, start: int, sources: Collection[str]) -> Iterator[tuple[Marker, Located]]:
    """Those in code or in a model's reasoning. They are no fault, but llmwiki's citation metrics count them."""
    lines, read = Text(text), {marker.place for marker in draft.markers()}
    for found in _MARKER.finditer(text, start):
        if (place := lines.place(found.start())) not in read:
            items = read_marker(found[1], sources.__contains__)
            located = [i if isinstance(i, Locator) else Fault("citation-malformed", str(i)) for i in items]
            yield Marker("marker", found[1], place), located


def count_marker(marker: Marker, located: Located, evidence: Evidence, sources: Collection[str]) -> Counted:
    counted, broken = Counted(), Counter[str]()
    locators = [item for item in located if isinstance(item, Locator)]
    for locator in locators:
        exists = locator.source in sources or _exists(locator.source, evidence)
        if impossible(locator):
            counted.malformed += 1
        else:
            counted.citations += 1
            parts = locator.lines, locator.chars, locator.pages, locator.heading, locator.symbol, locator.quotes
            counted.ranged += any(parts)
            counted.existing += [locator.source] * exists
        broken[locator.source] += not exists or _overruns(locator, evidence)
    # `a.md:1-3,7` is one broken citation, and `a.md:1-3, a.md:7` is two.
    counted.broken = sum(min(times, marker.content.count(source) or 1) for source, times in broken.items())
    unread = sum(isinstance(item, Fault) and item.rule == "citation-malformed" for item in located)
    counted.malformed += unread
    if marker.form != "unclosed" and marker.content.strip():
        counted.citations += unread
    if unread and marker.form == "marker":
        names = {name.strip() for name in _NAME_BEFORE_A_RANGE.findall(marker.content)} - {"", "doc", *broken}
        counted.broken += sum(not stored_name(name, sources.__contains__) for name in names)
    return counted


def _exists(source: str, evidence: Evidence) -> bool:
    """Also a URL, or a path that a repository has and cannot pin."""
    if evidence.has_source(source):
        return not evidence.is_archived(source)
    return evidence.unpinnable(source) in ("directory", "untracked")


def _overruns(locator: Locator, evidence: Evidence) -> bool:
    bounded = (locator.lines or locator.chars or locator.pages) and not locator.is_url and not impossible(locator)
    version = evidence.version(locator.source, locator.version) if bounded else None
    if version is None:
        return False
    if locator.lines:
        # To llmwiki, a last line end begins one more line.
        return locator.lines[1] > version.text.line_count + version.text.value.endswith("\n")
    place = find_place(locator, version)
    return isinstance(place, Fault) and place.rule == "range-out-of-bounds"
