"""A sync that is killed, two at once, and one that watches."""

import json
import logging
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from pincite._cli import sync as command
from pincite._core.model.errors import SetupError
from pincite._folder.sync import syncing, watching
from pincite._store.database.connections import Database
from pincite._store.sync.local import LocalWiki
from tests.support.callers import ADMIN
from tests.support.documents import with_files
from tests.support.wikis import POLICY

FILES = {"policy.md": POLICY, "a.md": "First.", "b.md": "Second.", "c.md": "Third.", "d.md": "Fourth."}


class Killed(BaseException):
    pass


def quietly(items, label, total):
    return items


def test_a_sync_that_is_killed_before_any_write_is_finished_by_the_next(local, make_wiki, monkeypatch, tmp_path):
    write, allowed = Database.write, 0

    def dying(*arguments, **options):
        nonlocal left
        left -= 1
        if left < 0:
            raise Killed
        return write(*arguments, **options)

    while True:
        local.wiki, local.path, left = make_wiki(), tmp_path / str(allowed), allowed
        local.write(FILES | {"m.eml": with_files({"old.txt": "Old."})}).sync()
        local.write({"m.eml": with_files({"new.txt": "Attached."})})
        local.wiki.page("p", "Refunds take 30 days. ^[policy.md:3]")
        local.write({"a.md": "Second.", "b.md": "First.", "policy.md": "Changed.", "new.md": "New."})
        (local / "c.md").unlink()
        with monkeypatch.context() as patch:
            patch.setattr(Database, "write", dying)
            try:
                syncing.sync(
                    LocalWiki(local.wiki.store, ADMIN, local.wiki.name), local.path, syncing.Options(), quietly
                )
                break
            except Killed:
                allowed += 1
        local.write({"new.md": "Newer."}).sync()
        assert local.report["stale"]["pages"] == ["p"]
        texts = {"a.md": 1, "b.md": 1, "d.md": 1, "new.md": 0, "policy.md": 2}
        assert local.sources() | {"new.md": 0} == texts | {"m.eml": 2, "m.eml/new.txt": 1}
        assert [local.wiki.get(f"/sources/{name}")["text"] for name in ("a.md", "new.md")] == ["Second.", "Newer."]
    assert allowed > 5


def at_once(wiki, *paths):
    start = threading.Barrier(len(paths))

    def sync(path):
        start.wait()
        return syncing.sync(LocalWiki(wiki.store, ADMIN, wiki.name), path, syncing.Options(), quietly)

    with ThreadPoolExecutor(len(paths)) as pool:
        return list(pool.map(sync, paths))


def test_two_syncs_of_one_folder_do_each_thing_once(local, wiki):
    local.write(FILES).sync()
    local.write({"a.md": "Second.", "b.md": "First.", "new.md": "New."})
    reports = at_once(wiki, local.path, local.path)
    assert sorted((len(report.moved), report.added, report.failed) for report in reports) == [
        (0, [], []),
        (2, ["new.md"], []),
    ]


def test_of_two_folders_at_once_only_one_gets_a_name(local, wiki, tmp_path):
    other = local.write(FILES).at(tmp_path / "other").write(dict.fromkeys(FILES, "Other."))
    first, second = at_once(wiki, local.path, other.path)
    assert sorted(first.added + second.added) == sorted(FILES) and set(local.sources().values()) == {1}


@pytest.fixture
def own_signal(monkeypatch):
    """Undoes the silence that a signal to this process leaves."""
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    yield
    logging.disable(logging.NOTSET)


def test_a_watch_outlasts_an_outage_and_a_missing_folder(local, own_signal, monkeypatch, tmp_path):
    local.write(FILES | {"bad.pdf": b"\0\1"})
    wait, folders = watching.wait_for_change, LocalWiki.folders

    def away(self):
        raise SetupError("The database is not available.")

    steps = iter(
        [
            lambda: (local.write({"new.md": "New."}), monkeypatch.setattr(LocalWiki, "folders", away)),
            lambda: None,
            lambda: monkeypatch.setattr(LocalWiki, "folders", folders),
            lambda: local.path.rename(tmp_path / "unmounted"),
            lambda: ((tmp_path / "unmounted").rename(local.path), (local / "a.md").unlink()),
            lambda: signal.raise_signal(signal.SIGINT),
        ]
    )
    monkeypatch.setattr(watching, "wait_for_change", lambda *given: (next(steps)(), wait(*given)))
    monkeypatch.setattr(watching, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(command, "_RETRY_SECONDS", 0.01)
    ran = local.run("--watch", "--confirm-gone", "--format", "json", as_json=False)
    reports = [json.loads(line) for line in ran.out.splitlines()]
    assert ran.status == 0 and ran.err.count("not available") == 1
    assert [(report["added"], report["gone"], bool(report["error"])) for report in reports] == [
        (sorted(FILES), [], False),
        (["new.md"], [], False),
        ([], [], True),
        ([], ["a.md"], False),
    ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_watch_ends_cleanly_on_a_signal(local, wiki, stop):
    local.write(FILES)
    program = [sys.executable, "-m", "pincite", "sync", wiki.name, local.path, "--watch", "--format", "json"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        try:
            assert json.loads(watch.stdout.readline())["added"] == sorted(FILES)
            watch.send_signal(stop)
            assert watch.wait(60) == 0 and "Traceback" not in watch.stderr.read()
        finally:
            watch.kill()


@pytest.mark.parametrize("error", [SetupError("The database is not available."), RuntimeError("In an import."), None])
def test_a_watch_ends_though_a_library_hides_the_interrupt(local, own_signal, monkeypatch, error):
    def catch_up(*given):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        if error:
            raise error

    monkeypatch.setattr(command, "keep_up", catch_up)
    monkeypatch.setattr(watching, "wait_for_change", lambda *given: pytest.fail("It goes on watching."))
    ran = local.write(FILES).run("--watch", as_json=False)
    assert (ran.status, "error" in ran.err) == (0, False)
