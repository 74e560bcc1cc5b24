"""Turns the rows of a result into typed objects, by the names of their columns."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import CursorResult

_Row = TypeVar("_Row")


def read(shape: type[_Row], result: CursorResult[Any]) -> list[_Row]:
    """Return each row as a `shape`. Columns that it has no field for are passed over."""
    key: type = shape
    build = _builder(key, tuple(result.keys()))
    return [build(row) for row in result.all()]


@cache
def _builder(shape: type[Any], columns: tuple[str, ...]) -> Callable[[Sequence[Any]], Any]:
    """Work out once where each field's column is. A dataclass needs a column for every field."""
    if issubclass(shape, BaseModel):
        return lambda row: shape.model_validate(dict(zip(columns, row, strict=True)))
    names = [field.name for field in dataclasses.fields(shape)]
    if missing := [name for name in names if name not in columns]:
        raise TypeError(f"{shape.__name__} needs the columns {missing}, and the statement gives {list(columns)}.")
    positions = [columns.index(name) for name in names]
    return lambda row: shape(*[row[position] for position in positions])
