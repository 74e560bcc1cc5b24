"""Printing. Results go to standard output; progress and errors go to standard error."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from time import monotonic
from typing import Annotated, TypeVar

import typer

from pincite._schemas.cells import as_plain, as_text, write_csv

PROGRESS_SECONDS = 5.0

_Item = TypeVar("_Item")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


class TableFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="`json` prints JSON alone.")]
TableFormatOption = Annotated[
    TableFormat, typer.Option("--format", case_sensitive=False, help="`csv` is safe to open in a spreadsheet.")
]


def harmless(text: str) -> str:
    """A source's text must not drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str = "", colour: str | None = None, bold: bool = False) -> None:
    typer.secho(harmless(text), fg=colour, bold=bold or None)


def note(text: str, colour: str | None = None) -> None:
    typer.secho(harmless(text), fg=colour, err=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def emit(value: object) -> None:
    print(json.dumps(as_plain(value), indent=2 if sys.stdout.isatty() else None))


def _write_csv(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    write_csv(sys.stdout, (columns, *rows), harmless if sys.stdout.isatty() else str)


def table(columns: Sequence[str], rows: Sequence[Sequence[object]], format: Format | TableFormat) -> None:
    if format in (Format.JSON, TableFormat.JSON):
        emit([dict(zip(columns, row, strict=True)) for row in rows])
        return
    if format is TableFormat.CSV:
        _write_csv(columns, rows)
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    cells = [[harmless(as_text(value)) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    if cells and sum(widths) + 2 * len(widths) > console.width:
        # Too wide for columns: one field a line, so that no id is broken or cut.
        indent = max(map(len, columns))
        for row in cells:
            for name, cell in zip(columns, row, strict=True):
                say(f"{name:<{indent}}  {cell}".replace("\n", "\n" + " " * (indent + 2)).rstrip())
            say()
    elif cells:
        grid = Table(box=None, pad_edge=False)
        for name in columns:
            grid.add_column(Text(harmless(name)), overflow="fold")
        for row in cells:
            grid.add_row(*map(Text, row))
        console.print(grid)
    say(f"({count(len(rows), 'row')})")


def progress(items: Iterable[_Item], label: str, total: int | None) -> Iterator[_Item]:
    """A bar on a terminal; elsewhere, a line every few seconds."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        reported = monotonic()
        for done, item in enumerate(items, 1):
            yield item
            bar.advance(task)
            if not console.is_terminal and monotonic() - reported > PROGRESS_SECONDS:
                reported = monotonic()
                note(f"{label}: {done:,}" + (f" of {total:,}" if total else ""))
