"""A store that one test has to itself, to damage, dump or restore."""

from contextlib import contextmanager
from dataclasses import replace

import psycopg
import pytest
from fastapi.testclient import TestClient

from pincite._rest.app import create_app
from pincite._store.database import connections
from pincite._store.settings import Settings
from pincite._store.store import Store
from tests.support.callers import new_token
from tests.support.wikis import Wiki


def settings_for(url):
    return replace(Settings.from_environment(), database_url=url, embedder=None)


@contextmanager
def opened(settings, name):
    """The wiki of that name, which need not exist yet."""
    with Store(settings) as store:
        _, token = new_token(store, "admin", None, "tests")
        with TestClient(create_app(store), headers={"Authorization": f"Bearer {token}"}) as client:
            yield Wiki(client, store, name)


@pytest.fixture(name="own_wiki")
def _own_wiki(empty_database):
    connections.upgrade(empty_database)
    with opened(settings_for(empty_database), "own") as wiki:
        yield wiki.create()


def table_digests(url):
    """For each table of the schema: how many rows it has, and a digest of them."""
    with psycopg.connect(url) as connection:
        connection.execute("SET timezone = 'UTC'")
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'pincite'").fetchall()
        query = """SELECT count(*), md5(string_agg(t::text, '' ORDER BY t::text COLLATE "C")) FROM pincite.{} t"""
        return {table: connection.execute(query.format(table)).fetchone() for (table,) in tables}
