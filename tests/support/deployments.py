"""Real processes on this machine: servers, workers, a streaming replica and PgBouncer. Each is ended by its id."""

import json
import multiprocessing
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil
import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pincite._app import main
from pincite._store.database import install
from pincite._store.database.embedded import APP, DATABASE, OWNER, Embedded

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return found


# Each program is forked from one process that has done the imports, which are most of a start.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pincite._app.main", "pincite._app.server", "pincite._app.worker", "uvicorn"])


def _run(arguments, environment, log):
    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    main.run(list(arguments))


class Program:
    """`pincite serve` or `pincite worker`. Settings are named without their `PINCITE_`."""

    def __init__(self, *arguments, **settings):
        settings = {"EMBEDDER": "none", "RATE_LIMIT": 0} | settings
        environment = os.environ | {f"PINCITE_{name}": str(value) for name, value in settings.items()}
        handle, self._log = tempfile.mkstemp(prefix="pincite-log-")
        os.close(handle)
        self.process = _FORKS.Process(target=_run, args=(arguments, environment | {"no_proxy": "127.0.0.1"}, self._log))
        self.process.start()

    def exit_status(self):
        self.process.join(60)
        return self.process.exitcode

    def lines(self):
        return Path(self._log).read_text().split("\n")[:-1]

    def entries(self):
        return [json.loads(line) for line in self.lines() if line.startswith("{")]

    def said(self, words):
        def line():
            assert self.process.is_alive(), self.lines()
            return next((line for line in self.lines() if words in line), None)

        return until(line)

    def client(self, token):
        address = self.said("pincite serves").split()[2]
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.Client(base_url=address, headers=headers, timeout=60, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.join()
        Path(self._log).unlink()


def serve(*options, **settings):
    return Program("serve", "--port", "0", *options, **settings)


def family(server: Embedded):
    """Held still first, so that none of them starts another meanwhile."""
    postmaster = psutil.Process(server.pid())
    postmaster.suspend()
    return [postmaster, *postmaster.children()]


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@contextmanager
def frozen(server: Embedded):
    send(processes := family(server), signal.SIGSTOP)
    try:
        yield
    finally:
        send(processes, signal.SIGCONT)


def start(server: Embedded):
    with server.started():
        return server


def _as_its_user(server: Embedded):
    owner = server.data.stat()
    return {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []} if os.geteuid() == 0 else {}


def _give(folder, server: Embedded):
    os.chown(folder, server.data.stat().st_uid, -1)


def copy_of(primary: Embedded, settings, as_standby=True):
    """A base backup, started in the home of `settings`."""
    copy = Embedded(settings)
    settings.home.chmod(0o755)
    copy.data.parent.mkdir(mode=0o700)
    _give(copy.data.parent, primary)
    command = [install.installed(settings.programs) / "pg_basebackup", "-d", primary.url(OWNER), "-D", copy.data]
    command += ["--checkpoint=fast", "--no-sync", *["--write-recovery-conf"] * as_standby]
    subprocess.run(command, check=True, cwd="/", **_as_its_user(primary))
    return start(copy)


def sql(server: Embedded, statement):
    with psycopg.connect(server.url(OWNER), autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


@contextmanager
def paused(replica: Embedded):
    sql(replica, "SELECT pg_wal_replay_pause()")
    until(lambda: sql(replica, "SELECT pg_get_wal_replay_pause_state()") == "paused")
    try:
        yield
    finally:
        sql(replica, "SELECT pg_wal_replay_resume()")


@contextmanager
def pgbouncer(primary: Embedded, replica: Embedded, *more):
    """In transaction mode, with few server connections so that clients share them. Gives a URL for each entry."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    password, auditor = secrets.token_hex(8), sql(primary, "SELECT password FROM pincite.roles WHERE password > ''")
    entries = {"primary": (primary, ""), "replica": (replica, ""), "forced": (primary, f"user={APP}")}
    with tempfile.TemporaryDirectory(prefix="pincite-pooler-") as name:
        _give(folder := Path(name), primary)
        (folder / "users").write_text(f'"{APP}" "{password}"\n"pincite_auditor" "{auditor}"\n')
        lines = ["[databases]"] + [
            f"{entry} = host={conninfo_to_dict(server.url())['host']} dbname={DATABASE} {options}"
            for entry, (server, options) in entries.items()
        ]
        lines += ["[pgbouncer]", "listen_addr = 127.0.0.1", f"listen_port = {port}", "unix_socket_dir ="]
        lines += ["pool_mode = transaction", "default_pool_size = 4", "max_client_conn = 200", "server_login_retry = 1"]
        lines += ["auth_type = scram-sha-256", f"auth_file = {folder}/users", "log_connections = 0", *more]
        (folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        login = {"host": "127.0.0.1", "port": port, "user": APP, "password": password}
        with subprocess.Popen([PGBOUNCER, folder / "pgbouncer.ini"], cwd="/", **_as_its_user(primary)) as process:
            try:
                until(lambda: _listens(port))
                yield {entry: make_conninfo(dbname=entry, **login) for entry in entries}
            finally:
                process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
