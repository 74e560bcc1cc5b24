"""Every test that needs PostgreSQL gets a real one, and commits for real. Each test has a wiki of its own."""

import json
import logging
import math
import os
import secrets
import shutil
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings
from psycopg.conninfo import make_conninfo

from pincite._app import main
from pincite._cli import output
from pincite._models.answer_ranker import AnswerRanker
from pincite._models.embedder import LazyEmbedder
from pincite._models.embedder_settings import EmbedderSettings
from pincite._rest.app import create_app
from pincite._store.database import connections
from pincite._store.database.embedded import _HARDEN, OWNER, Embedded
from pincite._store.settings import Settings
from pincite._store.store import Store
from tests.support.callers import new_token
from tests.support.endpoints import Endpoint, _no_backoff  # noqa: F401
from tests.support.judges import _agreeable_judge, _judge_endpoint, _real_judge  # noqa: F401
from tests.support.ocr import _ocr_models  # noqa: F401
from tests.support.wikis import Ran, Wiki
from tests.support.writers import _writer  # noqa: F401

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=300, database=None)
hypothesis_settings.load_profile("seeded")

# A developer's own store must never be the one under test.
for name in list(os.environ):
    if name.startswith("PINCITE_") and not name.startswith(("PINCITE_TEST_", "PINCITE_PROGRAMS")):
        del os.environ[name]
_KEYS = tempfile.TemporaryDirectory(prefix="pincite-keys-")
os.environ["PINCITE_KEYS"] = _KEYS.name


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    """A slow step prints its progress, but what a test reads must not depend on the machine's speed."""
    monkeypatch.setattr(output, "PROGRESS_SECONDS", math.inf)


@contextmanager
def temporary_home():
    """Not under pytest's own folder, which the server's user cannot enter when the tests run as root."""
    settings = replace(Settings.from_environment(), home=Path(tempfile.mkdtemp(prefix="pincite-test-")).resolve())
    try:
        yield settings
    finally:
        Embedded(settings).stop()
        shutil.rmtree(settings.home)


@pytest.fixture
def home():
    with temporary_home() as settings:
        yield settings


@pytest.fixture(scope="session")
def server_url():
    if url := os.environ.get("PINCITE_TEST_DATABASE_URL"):
        yield connections.libpq_url(url)
    elif os.environ.get("PINCITE_TEST_CONTAINERS"):
        from testcontainers.community.postgres import PostgresContainer

        with PostgresContainer("pgvector/pgvector:pg18", driver=None) as container:
            yield container.get_connection_url()
    else:
        with temporary_home() as settings:
            server = Embedded(settings)
            with server.started():
                pass
            yield server.url(OWNER, "postgres")


@contextmanager
def scratch_database(server_url):
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        try:
            yield make_conninfo(server_url, dbname=name)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
            admin.execute(f"DROP ROLE IF EXISTS pincite_{name}_app, pincite_{name}_auditor")


@pytest.fixture
def empty_database(server_url):
    with scratch_database(server_url) as url:
        yield url


@pytest.fixture(scope="session")
def store(server_url):
    with scratch_database(server_url) as url:
        connections.upgrade(url)
        # With no more rights than the embedded server gives.
        with psycopg.connect(url) as owner:
            owner.execute(_HARDEN.replace("DATABASE pincite", f"DATABASE {owner.info.dbname}"))
        with Store(replace(Settings.from_environment(), database_url=url, embedder=None, ranks_answers=False)) as store:
            yield store


@pytest.fixture(scope="session")
def client(store):
    _, token = new_token(store, "admin", None, "tests")
    with TestClient(create_app(store), headers={"Authorization": f"Bearer {token}"}) as client:
        yield client


@pytest.fixture
def make_wiki(client, store):
    return lambda **settings: Wiki(client, store, f"w{secrets.token_hex(4)}").create(**settings)


@pytest.fixture
def wiki(make_wiki):
    return make_wiki()


@pytest.fixture(scope="session")
def loaded_model():
    embedder = LazyEmbedder(EmbedderSettings())
    embedder.get()
    return embedder


@pytest.fixture
def model(store, loaded_model, monkeypatch):
    """Gives the store the real embedding model."""
    monkeypatch.setattr(store, "embedder", loaded_model)


@pytest.fixture(scope="session")
def loaded_ranker():
    ranker = AnswerRanker()
    ranker.margins("Is it loaded?", ["It is loaded."])
    return ranker


@pytest.fixture
def ranker(store, loaded_ranker, monkeypatch):
    """Gives the store the real answer ranker."""
    monkeypatch.setattr(store, "answer_ranker", loaded_ranker)


@pytest.fixture
def endpoint(store, monkeypatch):
    """Gives the store an embeddings endpoint on loopback."""
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(store, "embedder", LazyEmbedder(EmbedderSettings("words", server.url, "secret")))
        yield server
        server.shutdown()


@pytest.fixture
def offline_cli(monkeypatch, capsys):
    """Runs the program in this process. Any use of a database fails."""
    monkeypatch.setenv("PINCITE_DATABASE_URL", "not a url")
    monkeypatch.setenv("PINCITE_EMBEDDER", "none")
    monkeypatch.setenv("PINCITE_ANSWER_RANKER", "none")
    # The program sends its log to a stream that is closed when the test ends.
    monkeypatch.setattr(logging.getLogger("pincite"), "handlers", [])
    monkeypatch.setattr(logging.getLogger("pincite"), "propagate", True)

    def run(*arguments, as_json=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main.run([*map(str, arguments), *(["--format", "json"] if as_json else [])])
        out, err = capsys.readouterr()
        return Ran(int(stopped.value.code or 0), out, err, json.loads(out) if as_json and out else None)

    return run


@pytest.fixture
def cli(offline_cli, store, monkeypatch):
    monkeypatch.setenv("PINCITE_DATABASE_URL", store.database.url)
    return offline_cli
