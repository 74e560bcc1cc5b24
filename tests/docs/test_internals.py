"""The rule and the contract that the internals page shows work, as one new module each."""

import os
import re
import shutil
import subprocess
import sys

from tests.support.documents import sha256
from tests.support.paths import ROOT
from tests.support.wikis import POLICY, write_folder

PAGE = (ROOT / "docs/internals/README.md").read_text(encoding="utf-8")


def test_a_rule_and_a_contract_are_one_module_each(tmp_path):
    package = shutil.copytree(ROOT / "app/pincite", tmp_path / "app/pincite")
    modules = dict(re.findall(r"(?s)Saved as `(\S+\.py)`.*?```python\n(.*?)```", PAGE))
    assert len(modules) == 2
    write_folder(package, modules)
    pinned = (
        "---\nsources: [{{file: policy.md, file_sha256: '{}'}}]\n---\nRefunds take 30 days (TODO). ^[policy.md:3]\n"
    )
    pages = {"pages/good.md": pinned.format(sha256(POLICY.encode())), "pages/bad.md": pinned.format("0" * 64)}
    wiki = write_folder(tmp_path / "wiki", {"sources/policy.md": POLICY, **pages})

    command = [sys.executable, "-m", "pincite", "lint", wiki, "--contract", "hashed-files"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(package.parent)}, capture_output=True, text=True)

    found = re.findall(r"(?m)(\w+)\.md:\d+:\d+ \w+ (\S+)$", done.stdout)
    assert sorted(found) == [("bad", "pin-mismatch"), ("bad", "todo-left"), ("good", "todo-left")], done.stderr


def test_every_path_that_the_page_names_is_there():
    examples = ("todo_left", "hashed")
    paths = [path for path in re.findall(r"`(\w+/[\w./-]*)`", PAGE) if not any(name in path for name in examples)]
    in_a_wiki_or_a_layer = {"sources/", "pages/", "formats/"}
    missing = {path for path in paths if not ((ROOT / path).exists() or (ROOT / "app/pincite" / path).exists())}
    assert len(paths) > 20 and missing <= in_a_wiki_or_a_layer
