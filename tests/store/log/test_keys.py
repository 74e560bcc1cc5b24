"""The signing key: made once, kept outside the database, given, rotated and missed."""

import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite._store.log import keys
from tests.support.callers import ADMIN
from tests.support.logs import checkpoint, problems
from tests.support.stores import _own_wiki  # noqa: F401
from tests.support.wikis import POLICY


@pytest.fixture
def run(own_wiki, offline_cli, monkeypatch, tmp_path):
    own_wiki.store.keys_folder = tmp_path / "keys"
    monkeypatch.setenv("PINCITE_KEYS", str(tmp_path / "keys"))
    monkeypatch.setenv("PINCITE_DATABASE_URL", own_wiki.store.database.url)
    own_wiki.source("policy.md", POLICY)
    own_wiki.page("p", "Refunds take 30 days. ^[policy.md:3]\n")
    return offline_cli


def test_a_key_is_made_once_and_a_missing_one_is_never_replaced(own_wiki, run, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        [public] = set(pool.map(lambda _: keys.get(own_wiki.store, ADMIN).key, range(4)))
    assert run("key")[:3] == (0, public + "\n", "")
    [file] = (tmp_path / "keys").iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    shutil.move(file, tmp_path / "moved")

    for ran in (run("checkpoint", "own"), run("receipt", "own", "p")):
        assert ran.status == 2 and not ran.out and "is missing" in ran.err
    assert "is missing" in own_wiki.get("/checkpoint", 409)["detail"]
    assert run("key").out == public + "\n" and "missing" in run("key").err
    assert not list((tmp_path / "keys").iterdir())
    own_wiki.page("q", "Refunds take 30 days. ^[policy.md:3]\n")

    shutil.move(tmp_path / "moved", file)
    assert run("checkpoint", "own").status == 0


def test_after_a_rotation_old_receipts_and_checkpoints_still_check(own_wiki, run, tmp_path):
    old, kept, receipt = run("key").out.strip(), checkpoint(own_wiki), tmp_path / "receipt.json"
    receipt.write_text(run("receipt", "own", "p").out)
    new = run("key", "rotate").out.strip()
    assert new != old and run("key").out.strip() == new == json.loads(run("receipt", "own", "p").out)["key"]
    assert checkpoint(own_wiki).split()[:3] == kept.split()[:3] and problems(own_wiki, kept) == []
    (tmp_path / "all.txt").write_text(run("key", "--all").out)
    statuses = [run("verify-receipt", receipt, "--key", key).status for key in (old, tmp_path / "all.txt", new)]
    assert statuses == [0, 0, 1]


def test_a_key_is_given_by_a_setting_and_changed_only_on_purpose(run, monkeypatch, tmp_path):
    first, second = (run("key", "new").out.strip() for _ in range(2))
    monkeypatch.setenv("PINCITE_SIGNING_KEY", first)
    public = run("key").out
    assert first.split("+")[2:4] == public.split("+")[:2] and not (tmp_path / "keys").exists()
    assert "used the key" in run("key", "rotate").err

    monkeypatch.setenv("PINCITE_SIGNING_KEY", second)
    assert "PINCITE_SIGNING_KEY is another" in run("checkpoint", "own").err
    assert run("key", "rotate").out != public and run("checkpoint", "own").status == 0

    monkeypatch.setenv("PINCITE_SIGNING_KEY", second[:-1])
    ran = run("checkpoint", "own")
    assert ran.status == 2 and "no signing key" in ran.err and second[-20:-1] not in ran.err
