"""Finds the source that a path in a footnote means, though the path may be shortened."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from pincite._core.markdown.footnotes.tokens import RANGES, line_locators
from pincite._core.markdown.markers import Exists, stored_name
from pincite._core.model.refs import Locator

# A path, and perhaps a place in it: `a.py:10-20`, `a.py#L10`, `a.py::load` or `a.md#Heading`.
_PATH = re.compile(
    rf"(?P<path>[^\s:#][^:#]*?)(?:(?::|#(?=L))(?P<lines>{RANGES})|(?::|::)(?P<symbol>[^\W\d][\w.:()]*)|#(?P<heading>.+))?"
)
# `pkg/net.py/Client`
_SYMBOL_AFTER_SLASH = re.compile(r"(.+\.\w{1,5})/([^\W\d][\w.]*)(?:\(\))?")
# A name with a well-known suffix, or with any suffix if it is in a folder. So `e.g` and `Store.get` are not files.
_FILE = re.compile(
    r"(?:[\w.@+-]+/)*[\w.@+-]+\.(?:py|pyi|rs|go|[jt]sx?|mjs|java|kt|c|h|cc|cpp|hpp|cs|rb|php|swift|sh|ps1|sql|md|rst"
    r"|txt|jsonl?|ya?ml|toml|ini|cfg|xml|html?|css|csv|pdf|lock|tf|proto)|[\w@+-][\w.@+-]*/(?:[\w.@+-]+/)*[\w@+-]+\.[a-z]\w{0,7}"
)
_RECENT_PATHS = 4


class WrittenPath(NamedTuple):
    path: str
    source: str | None
    """The source that it means, if there is one."""
    looks_like_a_file: bool
    lines: str | None
    symbol: str | None
    heading: str | None

    @property
    def is_absolute(self) -> bool:
        return self.path.startswith(("/", "~")) and len(self.path) > 1

    def places(self) -> list[Locator]:
        """Return the places written after the path, as locators with no source."""
        if self.lines:
            return line_locators(self.lines)
        if self.symbol or self.heading:
            return [Locator("", symbol=self.symbol, heading=self.heading)]
        return []


class PathReader:
    """Reads the paths in one page's footnotes, and remembers them, since a later one may leave out its folders."""

    def __init__(self, exists: Exists, pinned: Iterable[str]) -> None:
        self.exists = exists
        self.last: str | None = None
        """What "same file" and "ibid." mean."""
        self._recent: deque[str] = deque(maxlen=_RECENT_PATHS)
        self._by_base_name: dict[str, set[str]] = {}
        for path in pinned:
            self._index(path)

    def read(self, text: str, other_name: str = "") -> WrittenPath:
        """Split `text` into a path and a place, and find its source. `other_name`, a link's label, is tried second."""
        parts = _PATH.fullmatch(text)
        path, lines, symbol, heading = text, None, None, None
        # A source's own name may hold a colon or a hash.
        if parts and (parts["path"] == text or not self.exists(text)):
            path, lines, symbol, heading = parts.groups()
        source = self._find(path)
        if not source and other_name:
            source = self._find(other_name)
        if not source and (slashed := _SYMBOL_AFTER_SLASH.fullmatch(path)) and not _FILE.fullmatch(slashed[2]):
            path, symbol = slashed.groups()
            source = self._find(path)
        looks_like_a_file = bool(_FILE.fullmatch(path))
        if looks_like_a_file:
            self._recent.append(path)
            self._index(path)
        return WrittenPath(path, source, looks_like_a_file, lines, symbol, heading)

    def _index(self, path: str) -> None:
        self._by_base_name.setdefault(path.rpartition("/")[2], set()).add(path)

    def _find(self, path: str) -> str | None:
        """Find the source as written, or beside a path named just before, or as the end of one that the page names."""
        if name := stored_name(path, self.exists):
            return name
        if not _FILE.fullmatch(path):
            return None
        for recent in reversed(self._recent):
            folders = recent.split("/")[:-1]
            for depth in range(len(folders), 0, -1):
                if self.exists(beside := "/".join([*folders[:depth], path])):
                    return beside
        longer = [known for known in self._by_base_name.get(path.rpartition("/")[2], ()) if known.endswith(f"/{path}")]
        found = [known for known in longer[:20] if self.exists(known)]
        return found[0] if len(found) == 1 else None
