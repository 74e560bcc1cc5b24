"""`pincite db backup` and `restore`."""

import secrets
import subprocess

import psycopg
import pytest
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pincite._core.model.errors import SetupError
from pincite._store.database import connections, install, schema
from pincite._store.database.embedded import OWNER, Embedded
from tests.compatibility.record_data import RELEASES, audit_rows
from tests.support.stores import opened, settings_for, table_digests

LATEST = max(RELEASES.glob("*.dump"))


@pytest.fixture
def external(empty_database):
    """As a hosted service gives one: its owner is no superuser, and pgvector is in a schema of its own."""
    owner, name = f"owner_{secrets.token_hex(4)}", conninfo_to_dict(empty_database)["dbname"]
    with psycopg.connect(empty_database, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {owner} LOGIN CREATEROLE PASSWORD 'p@ss word'")
        admin.execute(f"ALTER DATABASE {name} OWNER TO {owner}")
        admin.execute(f"CREATE SCHEMA extensions AUTHORIZATION {owner}; CREATE EXTENSION vector SCHEMA extensions")
        yield make_conninfo(empty_database, user=owner, password="p@ss word")
        admin.execute(f"REASSIGN OWNED BY {owner} TO CURRENT_USER; DROP OWNED BY {owner}; DROP ROLE {owner}")


def test_a_store_goes_from_the_embedded_server_to_an_external_one(home, external, offline_cli, monkeypatch, tmp_path):
    file, embedded = tmp_path / "-the store.dump", Embedded(home).url(OWNER)
    monkeypatch.delenv("PINCITE_DATABASE_URL")
    monkeypatch.setenv("PINCITE_HOME", str(home.home))
    assert offline_cli("db", "restore", LATEST, as_json=True).json["wikis"] == ["code", "shop"]
    token = offline_cli("token", "create", "--role", "reader").out.strip()
    assert offline_cli("db", "backup", file).status == 0
    assert (list(tmp_path.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
    assert "--overwrite" in offline_cli("db", "backup", file).err

    monkeypatch.setenv("PINCITE_DATABASE_URL", external)
    (cut := tmp_path / "cut.dump").write_bytes(file.read_bytes()[:-200])
    assert "is damaged" in offline_cli("db", "restore", cut).err
    assert connections.inspect(external).revision is None
    assert offline_cli("db", "restore", file).status == 0
    before = table_digests(external)
    assert before | {"roles": None} == table_digests(embedded) | {"roles": None}
    again = offline_cli("db", "restore", file)
    assert (again.status, "not empty" in again.err, table_digests(external)) == (1, True, before)

    with opened(settings_for(external), "shop") as wiki:
        assert audit_rows(wiki.store.database.auditor_url).keys() == audit_rows(embedded).keys()
        wiki.call("GET", "", 200, headers={"Authorization": f"Bearer {token}"})
        with wiki.sql() as (connection, wiki_id):
            assert connection.execute(f"SELECT FROM pg_indexes WHERE indexname = 'vectors_of_{wiki_id}'").rowcount
            with pytest.raises(errors.InsufficientPrivilege):
                connection.execute("DELETE FROM claims")
        with wiki.sql(as_owner=True) as (connection, _), pytest.raises(errors.RestrictViolation):
            connection.execute("DELETE FROM claims")
    assert offline_cli("erase", "shop", "policy.md", "--reason", "A demand.").status == 0
    assert offline_cli("drop", "code", "--confirm", "code").status == 0
    assert offline_cli("verify").status == 0

    calls, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda command, **how: calls.append((command, how)) or run(command, **how))
    assert offline_cli("db", "backup", file, "--overwrite").status == 0
    assert "p@ss" not in str([command for command, _ in calls])
    assert calls[-1][1]["env"]["PGPASSWORD"] == "p@ss word"


def test_a_backup_that_fails_leaves_the_last_one(cli, monkeypatch, tmp_path):
    program = tmp_path / "pg_dump"
    program.write_text("#!/bin/sh\nfor last; do :; done; echo half > ${last#*=}\necho 'connection lost' >&2; exit 1\n")
    program.chmod(0o700)
    monkeypatch.setattr(install, "client", lambda *_: str(program))
    (file := tmp_path / "store.dump").write_bytes(b"last")
    failed = cli("db", "backup", file, "--overwrite")
    assert (failed.status, "connection lost" in failed.err) == (2, True)
    assert (set(tmp_path.iterdir()), file.read_bytes()) == ({program, file}, b"last")
    assert "no folder" in cli("db", "backup", tmp_path / "no" / "file").err


def test_what_cannot_be_restored_is_named_before_a_database_is_used(offline_cli, monkeypatch, tmp_path):
    for content in (b"", b"CREATE TABLE t ();\n", LATEST.read_bytes()[:500]):
        (tmp_path / "file").write_bytes(content)
        assert "no backup of pincite's" in offline_cli("db", "restore", tmp_path / "file").err
    assert "no file" in offline_cli("db", "restore", tmp_path).err
    monkeypatch.setattr(schema, "REVISIONS", ["0001"])
    assert "newer pincite" in offline_cli("db", "restore", LATEST).err


def test_the_embedded_server_is_of_the_major_version_that_made_its_data(home, monkeypatch):
    def installed(programs, major):
        raise SetupError(f"wanted {major}")

    monkeypatch.setattr(install, "installed", installed)
    server = Embedded(home)
    with pytest.raises(SetupError, match=f"wanted {install.MAJOR_VERSION}"), server.started():
        pass
    server.data.mkdir(parents=True)
    (server.data / "PG_VERSION").write_text("17\n")
    with pytest.raises(SetupError, match="wanted 17"), server.started():
        pass
