"""Reads a table's row, and turns it into a sentence, since a model reads prose far better than cells."""

import csv
import re

from pincite._core.locating.context import Outline
from pincite._core.model.evidence import Version

LONGEST_ROW = 20_000
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def cells_of(row: str) -> list[str]:
    """Return the cells of a row of a Markdown table."""
    return [cell.strip() for cell in _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))]


def cells_on(version: Version, line: int) -> list[str]:
    """Return the cells on a line of a source, in Markdown, CSV or TSV."""
    start = version.text.line_start(line)
    row = version.text.value[start : min(version.text.line_end(line), start + LONGEST_ROW)]
    if not version.derived(Outline).is_one_table:
        return cells_of(row)
    separator = "\t" if version.source.lower().endswith(".tsv") else ","
    return [cell.strip() for cell in next(csv.reader([row], delimiter=separator), [])]


def is_rule(cells: list[str]) -> bool:
    """Return whether these are the dashes below a header."""
    return all(re.fullmatch(r":?-+:?", cell) for cell in cells)


def as_sentence(header: list[str], cells: list[str]) -> str:
    """Return each cell after its column's name, as in `Plan: Pro; Seats: 20.`"""
    names = header + [""] * (len(cells) - len(header))
    return (
        "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell) + "."
    )
