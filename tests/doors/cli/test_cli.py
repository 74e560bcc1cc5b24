"""The main job from the command line, and the database's life."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psycopg
import pytest

from pincite._core.model.errors import SetupError
from pincite._store.database import connections, install, schema
from pincite._store.database.embedded import Embedded
from tests.support.wikis import POLICY, claim, write_folder


def test_the_main_job(cli, wiki, tmp_path):
    write_folder(tmp_path, {"policy.md": POLICY, "refunds.md": "Refunds take 30 days. ^[policy.md:3]"})
    name = wiki.name
    assert cli("init", name).status == cli("add", name, tmp_path / "policy.md").status == 0
    assert cli("write", name, tmp_path / "refunds.md", as_json=True).json["landed"] == ["refunds"]
    assert cli("search", name, "refunds", as_json=True).json["hits"] == wiki.search("refunds") != []
    answer = wiki.answer(claim("Refunds take 30 days.", "doc://policy.md#L3"))
    assert answer["id"] in cli("retract", name, "policy.md", "--reason", "100% wrong").out
    [row] = cli("audit", "answers_citing_retracted", "--wiki", name, as_json=True).json
    assert (row["answer_id"], row["reason"]) == (answer["id"], "100% wrong")
    query = f"SELECT span, 1.5 AS n, 2 AS n FROM audit.citations WHERE wiki LIKE '{name}%' LIMIT 1"
    assert cli("sql", query, as_json=True).json == [{"span": "[10,31)", "n": 1.5, "n_": 2}]
    for stock in cli("audit", as_json=True).json:
        assert cli("audit", stock["name"], "--wiki", name).status == 0
    assert cli("reinstate", name, "policy.md", "--reason", "right after all").status == 0
    assert cli("audit", "answers-citing-retracted", "--wiki", name, as_json=True).json == []


def test_exit_statuses(cli, wiki):
    for arguments, status in (
        (["search", "nowhere", "x"], 2),
        (["search", wiki.name, "x", "--mode", "x"], 2),
        (["init", "a/b"], 2),
        (["audit", "x"], 2),
        (["add", wiki.name, "no-such-file"], 2),
        (["sql", "SELEC"], 1),
        (["search", wiki.name, "\udcff"], 2),
    ):
        ran = cli(*arguments)
        assert (ran.status, ran.out, ran.err.startswith("error: ")) == (status, "", True)


def test_the_demo_shows_a_refusal_first_and_can_be_repeated(cli, monkeypatch):
    monkeypatch.delenv("PINCITE_EMBEDDER")
    for _ in range(2):
        out = cli("demo").out
        assert out.index("source-missing") < out.index("[verified]") < out.index("(1 row)")
        assert "0 pages and 0 claims" in out
        assert "0 from fee-memo.md" in out


def test_an_external_database_is_upgraded_only_on_request(offline_cli, empty_database, monkeypatch):
    monkeypatch.setenv("PINCITE_DATABASE_URL", empty_database)
    ran = offline_cli("init", "w")
    assert (ran.status, "pincite db upgrade" in ran.err) == (2, True)
    assert [
        offline_cli(*command.split()).status for command in ("db upgrade", "db upgrade", "init w", "db status")
    ] == [0] * 4
    with psycopg.connect(offline_cli("db", "url", "--auditor").out.strip()) as auditor:
        assert auditor.execute("SELECT event FROM audit.events").fetchall() == [("wiki-created",)]
    for revision, word in (("0000", "older"), ("9999", "newer")):
        with psycopg.connect(empty_database) as connection:
            connection.execute("UPDATE pincite.alembic_version SET version_num = %s", [revision])
        ran = offline_cli("init", "w")
        assert (ran.status, word in ran.err) == (2, True)
    assert "newer" in offline_cli("db", "upgrade").err


def test_a_server_without_pgvector_is_named(empty_database, monkeypatch):
    monkeypatch.setattr(schema, "_STATE", schema._STATE.replace("'vector'", "'no such extension'"))
    with pytest.raises(SetupError, match="pgvector is not installed"):
        connections.upgrade(empty_database)


def test_an_unusable_url_is_named_without_its_password(offline_cli, monkeypatch, tmp_path):
    for url in ("mysql://me:hunter2@x/y", f"postgresql+psycopg://me:hunter2@/y?host={tmp_path}"):
        monkeypatch.setenv("PINCITE_DATABASE_URL", url)
        ran = offline_cli("init", "w")
        assert (ran.status, "hunter2" in ran.err) == (2, False)


def start(home, *arguments):
    environment = os.environ | {"PINCITE_HOME": str(home), "PINCITE_EMBEDDER": "none", "PGPORT": "1", "PGUSER": "x"}
    command = [sys.executable, "-m", "pincite", *arguments]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(process):
    out, _ = process.communicate(timeout=300)
    assert process.returncode == 0, out
    return out


def test_commands_that_start_at_once_share_one_cluster_and_survive_a_stale_pid_file(home):
    # Too long for a socket's path, and with characters that a shell or libpq would misread.
    settings = replace(home, home=home.home / ("it's a, long $name " * 6).strip())
    home.home.chmod(0o755)
    server = Embedded(settings)
    try:
        for process in [start(settings.home, "init", f"w{n}") for n in range(3)]:
            finish(process)
        os.kill(server.pid(), signal.SIGKILL)
        while server.pid():
            time.sleep(0.05)
        pid_file = server.data / "postmaster.pid"
        pid_file.write_text(f"{os.getpid()}\n" + pid_file.read_text().partition("\n")[2])
        assert '"n": 3' in finish(
            start(settings.home, "sql", "SELECT count(*) n FROM audit.events", "--format", "json")
        )
        with psycopg.connect(finish(start(settings.home, "db", "url")).strip()) as connection:
            assert connection.execute("SELECT current_user, inet_server_addr()").fetchone() == ("pincite_app", None)
        assert "Stopped" in finish(start(settings.home, "db", "stop"))
    finally:
        server.stop()


def test_serve_answers_and_stops(home):
    import httpx2

    token = finish(start(home.home, "token", "create", "--role", "admin")).splitlines()[-1]
    server = start(home.home, "serve", "--port", "0")
    try:
        address = server.stdout.readline().split()[2]
        with httpx2.Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as client:
            assert client.put("/v1/wikis/w", json={}, timeout=60).status_code == 201
            Embedded(home).stop()
            assert client.get("/healthz").status_code == 503
    finally:
        server.send_signal(signal.SIGINT)
    assert "Traceback" not in finish(server)


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    async def unreachable(*arguments, **options):
        raise ConnectionError("no route")

    monkeypatch.setattr("rattler.solve", unreachable)
    with pytest.raises(SetupError, match=r"(?s)no route.*PINCITE_DATABASE_URL"):
        install.installed(tmp_path)
