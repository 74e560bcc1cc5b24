"""A query's values as JSON, as text and as CSV."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from math import isfinite
from typing import Any, TextIO

from pydantic import BaseModel

_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\u200b\ufeff]*+[=+\-@＝＋－＠]")


def as_plain(value: Any) -> Any:
    """Whatever PostgreSQL can return, as something that JSON can hold."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, Decimal) and value.is_finite():
        return int(value) if value == value.to_integral_value() else float(value)
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and isfinite(value)):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    return str(value).replace(", ", ",") if hasattr(value, "isempty") else str(value)


def as_text(value: object) -> str:
    plain = as_plain(value)
    return plain if isinstance(plain, str) else "" if plain is None else json.dumps(plain, ensure_ascii=False)


def _csv_cell(value: object, shown: Callable[[str], str]) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool) and Decimal(value).is_finite():
        return value
    text = shown(as_text(value))
    return f"'{text}" if _FORMULA.match(text) else text


def write_csv(file: TextIO, rows: Iterable[Sequence[object]], shown: Callable[[str], str] = str) -> None:
    # Quoted, so that a spreadsheet that also splits at semicolons or tabs starts no cell inside a text.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows([_csv_cell(cell, shown) for cell in row] for row in rows)
