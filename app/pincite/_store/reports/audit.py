"""The stock audits, and any other SQL as the auditor."""

from dataclasses import dataclass
from typing import Any

import psycopg

from pincite._core.model.errors import InvalidInput, NotFound, WrongUsage
from pincite._core.model.names import shorten
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database import resources
from pincite._store.store import Store


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[tuple[Any, ...]]


def stock_audits() -> dict[str, str]:
    """Return each audit's SQL, by name. Its first line is a comment with the question that it answers."""
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted((resources.SQL / "audits").glob("*.sql"))}


def audit_questions() -> dict[str, str]:
    """Return the question that each audit answers, by its name."""
    return {name: query.partition("\n")[0].removeprefix("-- ") for name, query in stock_audits().items()}


@operation("reader")
def run_audit(store: Store, caller: Caller, wiki: str | None, name: str) -> Table:
    """Run a stock audit on one wiki, or on all. Its view's name will do as well as its own."""
    audits = stock_audits()
    query = audits.get(name.lower().removeprefix("audit.").replace("_", "-"))
    if query is None:
        raise WrongUsage(f"There is no audit {name!r}. There are: {', '.join(audits)}.")
    if wiki is None:
        return _as_auditor(store, query)
    return _rows_of_wiki(store, wiki, query)


@operation("reader")
def audit_rows(store: Store, caller: Caller, wiki: str, name: str, skip: int = 0, limit: int | None = None) -> Table:
    """Return some rows of a stock audit on one wiki."""
    query = stock_audits().get(name)
    if query is None:
        raise NotFound(f"There is no audit {shorten(name)!r}.")
    return _rows_of_wiki(store, wiki, query, skip, limit)


@operation("admin")
def run_sql(store: Store, caller: Caller, query: str) -> Table:
    """Run any query on the audit views, which show every wiki."""
    caller.require_every_wiki()
    return _as_auditor(store, query)


def _rows_of_wiki(store: Store, wiki: str, query: str, skip: int = 0, limit: int | None = None) -> Table:
    part = f"SELECT * FROM ({query}) audit WHERE wiki = %s OFFSET {skip:d} LIMIT {limit or 'ALL'}"
    return _as_auditor(store, part, [wikis.load(store, wiki).name])


def _as_auditor(store: Store, query: str, parameters: list[str] | None = None) -> Table:
    return store.database.audit(lambda connection: _run(connection, query, parameters))


def _run(connection: psycopg.Connection[Any], query: str, parameters: list[str] | None) -> Table:
    try:
        connection.execute("SET LOCAL search_path = audit; SET LOCAL jit = off")
        cursor = connection.execute(query.encode(), parameters)
        while cursor.nextset():
            pass
        if cursor.description is None:
            raise InvalidInput("The statement returns no rows. The auditor can only read: write a SELECT.")
        return Table(_distinct([column.name for column in cursor.description]), cursor.fetchall())
    except (psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected):
        raise  # no fault of the query's
    except (psycopg.Error, UnicodeError) as error:
        if connection.broken:
            raise
        raise InvalidInput(f"The query failed: {error}") from None


def _distinct(names: list[str]) -> list[str]:
    """Return the names with underscores after any repeat, since a JSON object cannot hold one twice."""
    columns: list[str] = []
    for name in names:
        while name in columns:
            name += "_"
        columns.append(name)
    return columns
