"""The docs' examples print what the docs show. `UPDATE_DOCS=1` rewrites a page whose output has changed."""

import logging
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import pytest
import uvicorn

from pincite._app.server import create_app
from pincite._models import embedder
from pincite._store.database import connections, install
from pincite._store.settings import Settings
from pincite._store.store import Store
from tests.docs.transcripts import DEFAULT_ADDRESS, Reader, has_examples, masked, run_pincite
from tests.support.paths import ROOT
from tests.support.receivers import delivering
from tests.support.writers import serving_writer

DOCS = ROOT / "docs"
TUTORIAL = DOCS / "tutorial.md"
PAGES = [page for page in sorted(DOCS.rglob("*.md")) if page != TUTORIAL and has_examples(page.read_text("utf-8"))]

PROGRAM = """\
import math
from pincite._app import main
from pincite._cli import output

output.PROGRESS_SECONDS = math.inf
main.main()
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """A folder with `pincite` for the examples that need a shell. It prints no progress, however slow the machine."""
    program = tmp_path_factory.mktemp("programs") / "pincite"
    program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", "-c", PROGRAM])} "$@"\n', encoding="utf-8")
    program.chmod(0o755)
    return program.parent


@pytest.fixture
def terminal(tmp_path, programs, monkeypatch):
    """An empty folder, in a terminal of 100 columns that belongs to the user `you`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("LOGNAME", "you")
    monkeypatch.setenv("PATH", os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]]))
    # The program sends its log to a stream that is closed when the command ends.
    monkeypatch.setattr(logging.getLogger("pincite"), "handlers", [])
    monkeypatch.setattr(logging.getLogger("pincite"), "propagate", True)
    # The server logs a request after it has replied, when the next command may already be running.
    monkeypatch.setattr(logging.getLogger("pincite._rest.access"), "disabled", True)
    return tmp_path


@pytest.fixture
def default_model(loaded_model, loaded_ranker, real_judge, monkeypatch):
    """Loads the default models beforehand, so that no command shows a download."""
    model = loaded_model.get()
    monkeypatch.setattr(embedder, "OnnxEmbedder", lambda settings: model)


@contextmanager
def serving():
    """Stands in for a page's `pincite serve &`, on a free port."""
    with Store(Settings.from_environment()) as store, socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(store), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with delivering(store) if store.webhook_hosts else nullcontext():
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def token_for(arguments):
    status, output = run_pincite(arguments.split())
    assert status == 0, output
    return output.strip()


def assert_current(page, reader):
    shown = page.read_text(encoding="utf-8")
    real = reader.follow(shown)
    if os.environ.get("UPDATE_DOCS") and masked(real) != masked(shown):
        page.write_text(real, encoding="utf-8")
    else:
        assert masked(real) == masked(shown)


def test_the_tutorial_shows_real_output(terminal, default_model, home, monkeypatch):
    monkeypatch.setenv("PINCITE_HOME", str(home.home))
    # A first run that has to download PostgreSQL also says so, which the tutorial tells in words.
    install.installed(home.programs)
    assert_current(TUTORIAL, Reader(shown_paths={home.home: "/home/you/.local/share/pincite"}))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(DOCS).as_posix())
def test_a_page_shows_real_output(page, terminal, default_model, empty_database, monkeypatch):
    text = page.read_text(encoding="utf-8")
    if "$ curl" in text and not shutil.which("curl"):
        pytest.skip("curl is not installed")
    shutil.copytree(ROOT / "examples", terminal / "examples")
    connections.upgrade(empty_database)
    monkeypatch.setenv("PINCITE_DATABASE_URL", empty_database)
    shown_paths = {terminal: "/home/you/pincite"}
    if token_command := re.search(r"export TOKEN=\$\(pincite (token create .*)\)", text):
        monkeypatch.setenv("TOKEN", token_for(token_command[1]))
    if hosts := re.search(r"export PINCITE_WEBHOOK_HOSTS=(\S+)", text):
        monkeypatch.setenv("PINCITE_WEBHOOK_HOSTS", hosts[1])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as servers:
        if "$ pincite compile" in text:
            monkeypatch.setenv("PINCITE_LLM", "stand-in")
            monkeypatch.setenv("PINCITE_LLM_URL", servers.enter_context(serving_writer()).url)
        address = servers.enter_context(serving()) if DEFAULT_ADDRESS in text else DEFAULT_ADDRESS
        assert_current(page, Reader(address, shown_paths))


def test_output_that_differs_is_noticed(terminal, monkeypatch):
    monkeypatch.delenv("UPDATE_DOCS", raising=False)
    page = terminal / "page.md"
    page.write_text(
        "```text file=a.txt\nscore 0.25, 30 days\n```\n\n```console\n$ cat a.txt\nscore 0.26, 30 days\n```\n"
    )
    assert_current(page, Reader())
    page.write_text(page.read_text().replace("0.26, 30", "0.26, 31"))
    with pytest.raises(AssertionError, match="31 days"):
        assert_current(page, Reader())


def test_the_readmes_example_runs(store, terminal):
    [script] = re.findall(r"(?s)<!-- tested -->\n```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"))
    environment = os.environ | {"PINCITE_DATABASE_URL": store.database.url, "PINCITE_EMBEDDER": "none"}
    done = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "[verified]" in done.stdout
    assert "Withdrawn by Legal." in done.stdout
