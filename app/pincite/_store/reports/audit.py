"""The stock audits, and any other SQL as the auditor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import psycopg

from pincite._core.model.errors import InvalidInput, NotFound, WrongUsage
from pincite._core.model.names import shorten
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database import resources
from pincite._store.reports.audit_filters import EVERYTHING, FILTERS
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
    own_name = name.lower().removeprefix("audit.").replace("_", "-")
    if own_name not in audits:
        raise WrongUsage(f"There is no audit {name!r}. There are: {', '.join(audits)}.")
    return _readable_rows(store, caller, wiki, own_name)


@operation("reader")
def audit_rows(store: Store, caller: Caller, wiki: str, name: str, skip: int = 0, limit: int | None = None) -> Table:
    """Return some rows of a stock audit on one wiki."""
    if name not in stock_audits():
        raise NotFound(f"There is no audit {shorten(name)!r}.")
    return _readable_rows(store, caller, wiki, name, skip, limit)


@operation("admin")
def run_sql(store: Store, caller: Caller, query: str) -> Table:
    """Run any query on the audit views, which show every wiki."""
    caller.require_every_wiki()
    return _as_auditor(store, query)


def _readable_rows(
    store: Store, caller: Caller, wiki: str | None, name: str, skip: int = 0, limit: int | None = None
) -> Table:
    """Run a stock audit, without what it has of answers that the caller may not read."""
    authors = caller.answer_authors
    shown = EVERYTHING if authors is None else FILTERS.get(name)
    if shown is None:
        raise caller.lacks("reviewer", f"The audit {name}")
    audit = stock_audits()[name].replace("%", "%%")
    in_wiki = "true" if wiki is None else "wiki = %(wiki)s"
    query = f"SELECT {shown.columns} FROM ({audit}) audit WHERE {in_wiki} AND ({shown.rows})"
    parameters = {"wiki": None if wiki is None else wikis.load(store, wiki).name, "authors": authors}
    return _as_auditor(store, f"{query} OFFSET {skip:d} LIMIT {limit or 'ALL'}", parameters)


def _as_auditor(store: Store, query: str, parameters: Mapping[str, object] | None = None) -> Table:
    return store.database.audit(lambda connection: _run(connection, query, parameters))


def _run(connection: psycopg.Connection[Any], query: str, parameters: Mapping[str, object] | None) -> Table:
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
