"""Streams Crossref's Retraction Watch export, as it is published or as a spreadsheet saved it again."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import TextIO

from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, TooLarge, WrongUsage
from pincite._core.model.names import shorten
from pincite._core.retraction.journal_notices import NATURES, Notice, doi_key, title_key

_NEEDED = ("Record ID", "OriginalPaperDOI", "RetractionNature", "RetractionDate")
_OPTIONAL = ("Title", "RetractionDOI", "OriginalPaperDate", "Reason")
_NATURES = {title_key(nature): nature for nature in NATURES}
_LINES_ABOVE_THE_HEADER = 30
_LONGEST_LINE = limits.MIB
_AFRESH = "Use the file as Crossref publishes it"

_TIME = re.compile(r"[ T,]+[0-9]{1,2}:[0-9]{2}.*")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[/.-] ?([0-9]{1,2})[/.-] ?([0-9]{4}|[0-9]{2})(?![0-9])")
_AS_PUBLISHED = re.compile(r"[1-9][0-9]?/[1-9][0-9]?/[0-9]{4} 0:00")
_ONE_MEANING = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


@dataclass
class Export:
    rows: int = 0
    notices: list[Notice] = field(default_factory=list)
    """Of the rows that were wanted."""
    skipped: list[str] = field(default_factory=list)


class _Dates:
    """Reads dates. Whether the day or the month comes first is a fact about the whole file, so it sees all first."""

    def __init__(self) -> None:
        self._seen: dict[str, str] = {}
        """The first example of each kind of date, for messages."""

    def see(self, text: str, line: int) -> None:
        if parts := _YEAR_LAST.match(text):
            if int(parts[1]) > 12:
                kind = "day first"
            elif int(parts[2]) > 12:
                kind = "month first"
            else:
                kind = "either" if _AS_PUBLISHED.fullmatch(text) else "respelt"
            if kind not in self._seen:
                self._seen[kind] = f"{shorten(text)!r} on line {line:,}"

    def read(self, text: str, line: int) -> date | None:
        if not text:
            return None
        this, seen = f"The date {shorten(text)!r} on line {line:,}", self._seen
        mend = f"{_AFRESH}, or write its dates as 2026-03-01."
        if "day first" in seen and "month first" in seen:
            raise InvalidInput(f"The dates mix two orders: {seen['day first']}, and {seen['month first']}. {mend}")
        if parts := _YEAR_LAST.match(text):
            first, second, year = map(int, parts.groups())
            if len(parts[3]) == 2:
                raise InvalidInput(f"{this} is ambiguous: its year has two digits. {mend}")
            if first != second and "respelt" in seen and not seen.keys() & {"day first", "month first"}:
                raise InvalidInput(f"{this} is ambiguous: no date in the file shows which is the month. {mend}")
            with suppress(ValueError):
                return date(year, second, first) if "day first" in seen else date(year, first, second)
        for spelling in _ONE_MEANING:
            with suppress(ValueError):
                day = datetime.strptime(re.sub(r"[\s/.,-]+", " ", _TIME.sub("", text)), spelling).date()
                # A day-first spreadsheet converts the dates that it can misread, and leaves the others as text.
                if "month first" in seen and day.month != day.day <= 12:
                    raise InvalidInput(f"{this} may have day and month swapped: {seen['month first']} differs. {mend}")
                return day
        raise InvalidInput(f"{this} cannot be read. {mend}")


def read_export(path: Path, wanted: Callable[[str, str | None, str], bool]) -> Export:
    """Read the file, and keep only the rows that are `wanted`, which is given a row's record id, DOI and title."""
    if not path.exists() or path.is_dir():
        raise WrongUsage(f"There is no file {path}.")
    export, dates, kept = Export(), _Dates(), []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for line, row in _rows(file):
                export.rows += 1
                dates.see(row["RetractionDate"], line)
                dates.see(row.get("OriginalPaperDate", ""), line)
                if wanted(_record_id(row), doi_key(row["OriginalPaperDOI"]), row.get("Title", "")):
                    kept.append((line, row))
        if not export.rows:
            raise InvalidInput("It has a header and no notices.")
        for line, row in kept:
            if nature := _NATURES.get(title_key(row["RetractionNature"])):
                export.notices.append(_notice(row, line, nature, dates))
            else:
                export.skipped.append(f"Line {line:,} was skipped: {shorten(row['RetractionNature'])!r} is no nature.")
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text. {_AFRESH}, or save it as CSV in UTF-8.") from None
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error} Nothing was changed.") from None
    return export


def _record_id(row: dict[str, str]) -> str:
    """Return the id without the decimals or the thousands separators that a spreadsheet may add."""
    return re.sub(r"[.,]0{1,2}$|[\s.,'’]", "", row["Record ID"])


def _notice(row: dict[str, str], line: int, nature: str, dates: _Dates) -> Notice:
    if not re.fullmatch("[0-9]{1,18}", record := _record_id(row)):
        raise InvalidInput(f"The Record ID {shorten(row['Record ID'])!r} on line {line:,} is no number. {_AFRESH}.")
    reasons = (" ".join(reason.split()).lstrip("+") for reason in row.get("Reason", "").split(";"))
    paper, own = (doi_key(row.get(name)) for name in ("OriginalPaperDOI", "RetractionDOI"))
    issued = dates.read(row["RetractionDate"], line)
    return Notice(record, nature, paper, own, issued, "; ".join(filter(None, reasons)), row.get("Title", ""))


class _Lines(Iterator[str]):
    """A file's lines, each of a bounded length."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.last_was_ended = True
        """Whether the latest line had a line end."""

    def __next__(self) -> str:
        line = self._file.readline(_LONGEST_LINE)
        if not line:
            raise StopIteration
        if len(line) == _LONGEST_LINE:
            raise TooLarge("A line", _LONGEST_LINE, "characters")
        if "\0" in line:
            raise InvalidInput(f"It holds a NUL byte, so it is binary or UTF-16. {_AFRESH}.")
        self.last_was_ended = line.endswith(("\n", "\r"))
        return line


def _header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """Find the header, and return its line number, its separator, and its names as keys."""
    absent = list(_NEEDED)
    for number, line in enumerate(islice(lines, _LINES_ABOVE_THE_HEADER), 1):
        for separator in ",;\t|":
            names = [title_key(name) for name in line.split(separator)]
            absent = min(absent, [name for name in _NEEDED if title_key(name) not in names], key=len)
            if not absent:
                return number, separator, [title_key(name) for name in next(csv.reader([line], delimiter=separator))]
    raise InvalidInput(f"It is not a Retraction Watch export: it has no column {', '.join(absent)}.")


def _rows(file: TextIO) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each notice's line number, and its values by the names of their columns."""
    lines, line = _Lines(file), 1
    try:
        above, separator, names = _header(lines)
        columns = _columns(names)
        reader, line = csv.reader(lines, delimiter=separator, strict=True), above + 1
        for cells in reader:
            if _is_whole(cells, names, max(columns.values()), lines.last_was_ended):
                row = {name: cells[position].strip() for name, position in columns.items()}
                if (row["RetractionNature"] or row["OriginalPaperDOI"]) and title_key(row["Record ID"]) != "recordid":
                    yield line, row
            elif not _is_remark(cells):
                raise csv.Error(f"it has {len(cells)} fields, and the header has {len(names)}")
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(
            f"The row on line {line:,} is cut short or damaged ({error}). Download the file again."
        ) from None


def _columns(names: list[str]) -> dict[str, int]:
    """Return the position of each column that is read."""
    columns = {name: names.index(title_key(name)) for name in _NEEDED + _OPTIONAL if title_key(name) in names}
    if twice := [name for name in columns if names.count(title_key(name)) > 1]:
        raise InvalidInput(f"It has two columns called {twice[0]}. Delete one.")
    return columns


def _is_whole(cells: list[str], names: list[str], last_read: int, has_line_end: bool) -> bool:
    """Return whether a row has every column that is read, and no value past the header's width."""
    # A download may break off inside the last column that is read.
    breaks_off = len(cells) == last_read + 1 and any(names[last_read + 1 :]) and not has_line_end
    return len(cells) > last_read and not breaks_off and not "".join(cells[len(names) :]).strip()


def _is_remark(cells: list[str]) -> bool:
    """Return whether a row is blank, or is a single value that is not the start of a record."""
    values = [cell for cell in cells if cell.strip()]
    return len(values) <= 1 and not (cells and cells[0].isdigit())
