"""The stock audits, and any other SQL as the auditor."""

from dataclasses import dataclass
from typing import Any

import psycopg

from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._store import wikis
from pincite._store.database import resources
from pincite._store.store import Store


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[tuple[Any, ...]]


def stock_audits() -> dict[str, str]:
    """Each audit's SQL, by name. Its first line is a comment with the question that it answers."""
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted((resources.SQL / "audits").glob("*.sql"))}


def run_audit(store: Store, name: str, wiki: str | None) -> Table:
    audits = stock_audits()
    query = audits.get(name.lower().removeprefix("audit.").replace("_", "-"))
    if query is None:
        raise WrongUsage(f"There is no audit {name!r}. There are: {', '.join(audits)}.")
    if wiki is None:
        return run_sql(store, query)
    return run_sql(store, f"SELECT * FROM ({query}) audit WHERE wiki = %s", [wikis.load(store, wiki).name])


def run_sql(store: Store, query: str, parameters: list[str] | None = None) -> Table:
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
    """A row object cannot hold one name twice."""
    columns: list[str] = []
    for name in names:
        while name in columns:
            name += "_"
        columns.append(name)
    return columns
