"""Runs named statements in a transaction. They are in `.sql` files beside their code, each under a `-- name:` line."""

import re
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import psycopg
from psycopg.rows import RowFactory, scalar_row, tuple_row
from pydantic_core import to_json
from sqlalchemy import Connection, exc

from pincite._store.database.rows import rows_as

_Row = TypeVar("_Row")


@cache
def _queries() -> dict[str, str]:
    """Return every statement by its name, which is `FILE.NAME`. A line `-- include: NAME` takes in an earlier one."""
    named: dict[str, str] = {}
    for path in Path(__file__).parents[1].rglob("*.sql"):
        parts = re.split(r"^-- name: (\w+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        for name, text in zip(parts[1::2], parts[2::2], strict=True):
            for included in re.findall(r"^ *-- include: (\w+)$", text, flags=re.MULTILINE):
                text = text.replace(f"-- include: {included}\n", named[f"{path.stem}.{included}"])
            named[f"{path.stem}.{name}"] = text
    return named


def as_json(value: object) -> str:
    """Encode many rows as one JSON parameter, so that a write's statements do not grow with its size."""
    return to_json(value).decode()


def driver_of(connection: Connection) -> psycopg.Connection[Any]:
    return cast(psycopg.Connection[Any], connection.connection.driver_connection)


class Transaction:
    """SQLAlchemy pools the connection and ends the transaction. Statements go straight to psycopg, which is quicker.

    A `shape` is a dataclass or a pydantic model whose fields are named after a statement's columns.
    """

    def __init__(self, connection: Connection, author: str) -> None:
        self._connection, self._driver, self.author = connection, driver_of(connection), author

    def run(self, query: str, /, **parameters: object) -> None:
        self._execute(_queries()[query], parameters, tuple_row)

    def fetch_all(self, shape: type[_Row], query: str, /, **parameters: object) -> list[_Row]:
        return self._execute(_queries()[query], parameters, rows_as(shape))

    def fetch_first(self, shape: type[_Row], query: str, /, **parameters: object) -> _Row | None:
        """Return the first row, or None if there is none."""
        return next(iter(self.fetch_all(shape, query, **parameters)), None)

    def fetch_one(self, shape: type[_Row], query: str, /, **parameters: object) -> _Row:
        """Return the row of a statement that always gives exactly one."""
        [row] = self.fetch_all(shape, query, **parameters)
        return row

    def fetch_in_binary(self, shape: type[_Row], query: str, /, **parameters: object) -> _Row:
        """Return a statement's one row, as `fetch_one` does. Large `bytea` comes as it is, and not as hex."""
        [row] = self._execute(_queries()[query], parameters, rows_as(shape), binary=True)
        return row

    def fetch_spliced(
        self, shape: type[_Row], query: str, spliced: dict[str, str], /, **parameters: object
    ) -> list[_Row]:
        """Return the rows of a statement with SQL put into it, for what cannot be a parameter. Never a user's text."""
        return self._execute(_queries()[query].format(**spliced), parameters, rows_as(shape))

    def fetch_column(self, kind: type[_Row], query: str, /, **parameters: object) -> list[_Row]:
        """Return the first column of every row."""
        return self._execute(_queries()[query], parameters, scalar_row)

    def fetch_value(self, kind: type[_Row], query: str, /, **parameters: object) -> _Row:
        """Return the first column of a statement that always gives exactly one row."""
        [value] = self.fetch_column(kind, query, **parameters)
        return value

    def finds(self, query: str, /, **parameters: object) -> bool:
        """Run the statement, and return whether it gave a row."""
        return bool(self._execute(_queries()[query], parameters, tuple_row))

    def _execute(
        self, statement: str, parameters: dict[str, object], rows: RowFactory[_Row], binary: bool = False
    ) -> list[_Row]:
        try:
            cursor = self._driver.cursor(row_factory=rows, binary=binary).execute(statement, parameters)
            return cursor.fetchall() if cursor.pgresult and cursor.pgresult.nfields else []
        except psycopg.Error as error:
            if self._driver.closed:
                self._connection.invalidate(error)  # or its rollback would fail too, and hide the cause
            raise exc.DBAPIError(statement, None, error) from error
