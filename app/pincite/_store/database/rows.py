"""Turns the rows of a result into typed objects, by the names of their columns."""

import dataclasses
from functools import cache
from typing import Any, TypeVar

from psycopg import Cursor
from psycopg.rows import RowFactory, RowMaker
from pydantic import BaseModel

_Row = TypeVar("_Row")


def rows_as(shape: type[_Row]) -> RowFactory[_Row]:
    """Return a row factory that makes a `shape` of each row. Columns that it has no field for are passed over."""
    key: type = shape

    def factory(cursor: Cursor[Any]) -> RowMaker[_Row]:
        result = cursor.pgresult
        columns = tuple(map(result.fname, range(result.nfields))) if result else ()
        return _builder(key, columns)

    return factory


@cache
def _builder(shape: type[Any], names_sent: tuple[bytes, ...]) -> RowMaker[Any]:
    """Work out once where each field's column is. A dataclass needs a column for every field."""
    columns = [name.decode() for name in names_sent]
    if issubclass(shape, BaseModel):
        return lambda row: shape.model_validate(dict(zip(columns, row, strict=True)))
    names = [field.name for field in dataclasses.fields(shape)]
    if missing := [name for name in names if name not in columns]:
        raise TypeError(f"{shape.__name__} needs the columns {missing}, and the statement gives {columns}.")
    positions = [columns.index(name) for name in names]
    return lambda row: shape(*[row[position] for position in positions])
