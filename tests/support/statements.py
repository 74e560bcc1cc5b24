"""Lets a test step in before each statement, commit and rollback that one request sends to PostgreSQL."""

from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from unittest.mock import patch

import psycopg
from psycopg.pq import TransactionStatus

from pincite._store.database.transactions import _queries

_watcher = ContextVar("watcher", default=None)
_PINGS = ("SELECT 1", ";", "")


@cache
def _name(query):
    if "set_config('role'" in query:
        return "begin"
    spliced = (name for name, text in _queries().items() if "{" in text and query.startswith(text.partition("{")[0]))
    return next((name for name, text in _queries().items() if text == query), None) or next(spliced, query[:40])


@contextmanager
def watching(watcher):
    """What this thread asks for goes through `watcher(name, connection, send)`. Needs `intercepted`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def _through(name, connection, send):
    watcher = _watcher.get()
    with watching(None):
        return watcher(name, connection, send)


@contextmanager
def intercepted(without=None):
    """At the driver, so that no statement can go round it. `without` is SQL to take out of every statement."""
    execute = psycopg.Cursor.execute

    def statement(cursor, query, *arguments, **options):
        if not _watcher.get() or query in _PINGS:
            return execute(cursor, query, *arguments, **options)
        sent = query.replace(without, "") if without else query
        return _through(_name(query), cursor.connection, lambda: execute(cursor, sent, *arguments, **options))

    def ending(name):
        end = getattr(psycopg.Connection, name)

        def ended(connection):
            if not _watcher.get() or connection.info.transaction_status == TransactionStatus.IDLE:
                return end(connection)
            return _through(name, connection, lambda: end(connection))

        return patch.object(psycopg.Connection, name, ended)

    with patch.object(psycopg.Cursor, "execute", statement), ending("commit"), ending("rollback"):
        yield


def owner(store):
    return psycopg.connect(store.database.url, autocommit=True, options="-c search_path=pincite -c jit=off")
