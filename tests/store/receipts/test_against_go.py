"""Receipts check with an independent implementation: Go's `sumdb/note` and `sumdb/tlog`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from pincite._core.log import receipts
from pincite._store.log import keys
from tests.support import logs
from tests.support.callers import ADMIN
from tests.support.wikis import claim

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")


@pytest.fixture
def checker(tmp_path):
    """Built with the copy of those packages that comes with Go, so that nothing is fetched."""
    root = subprocess.run(["go", "env", "GOROOT"], capture_output=True, text=True, check=True).stdout.strip()
    (tmp_path / "src").symlink_to(Path(root, "src", "cmd", "vendor"))
    variables = os.environ | {"GO111MODULE": "off", "GOPATH": str(tmp_path), "CGO_ENABLED": "0"}
    source = Path(__file__).with_name("checker.go")
    subprocess.run(["go", "build", "-o", tmp_path / "checker", source], env=variables, check=True)
    return tmp_path / "checker"


def test_go_accepts_what_pincite_signs_and_refuses_what_is_forged(wiki, checker):
    answers = list(logs.fill(wiki))
    question = 'Is "it" <so> \\ \x01\t\x7f \u2028 笔记 😀?'
    answers.append(wiki.answer(claim("Gift cards are final.", "doc://policy.md#L4"), question=question)["id"])
    wiki.post("/erasures", {"source": "secret.md", "reason": "A demand."})
    signer = keys.signer(wiki.store, keys.in_use(wiki.store, ADMIN)[-1])

    def complaint(receipt):
        ran = subprocess.run([checker, str(signer.verifier)], input=json.dumps(receipt), capture_output=True, text=True)
        assert bool(ran.returncode) == bool(ran.stderr)
        return ran.stderr

    for path in ("/receipts/p", *(f"/answers/{answer}/receipt" for answer in answers)):
        receipt = wiki.get(path)
        assert complaint(receipt) == ""
        receipt["record"]["claims"][0]["citations"][0]["quote"] += "!"
        assert "wrong signature" in complaint(receipt)
        assert "wrong part: quotes" in complaint(receipts.signed(receipt, signer))
        receipt["proof"]["index"] -= 1
        assert "invalid transparency proof" in complaint(receipts.signed(receipt, signer))
