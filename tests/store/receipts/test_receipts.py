"""What a receipt shows, and that no part of it can change."""

import copy
import json
import subprocess
import sys

import pytest

from pincite._core.log import receipt_check, receipts
from pincite._core.log.notes import SigningKey
from pincite._core.model.errors import InvalidInput
from pincite._store.log import keys
from tests.support import logs
from tests.support.callers import ADMIN, new_token
from tests.support.documents import pdf
from tests.support.logs import SECRET, key_of
from tests.support.wikis import POLICY, claim


@pytest.fixture
def receipt(wiki):
    first, _ = logs.fill(wiki)
    return wiki.get(f"/answers/{first}/receipt")


@pytest.fixture
def verify(wiki, offline_cli, tmp_path):
    def run(receipt, *options, encoding="utf-8"):
        (tmp_path / "r.json").write_text(receipt if isinstance(receipt, str) else json.dumps(receipt), encoding)
        return offline_cli("verify-receipt", tmp_path / "r.json", "--key", key_of(wiki), *options)

    return run


def variants(value):
    """Each copy of some JSON that has one thing changed, removed or added."""
    if isinstance(value, dict):
        yield value | {"added": 1}
        for name in value:
            yield {other: kept for other, kept in value.items() if other != name}
            yield from (value | {name: changed} for changed in variants(value[name]))
    elif isinstance(value, list):
        yield [*value, {}]
        for place, item in enumerate(value):
            yield value[:place] + value[place + 1 :]
            yield from ([*value[:place], changed, *value[place + 1 :]] for changed in variants(item))
    elif isinstance(value, str):
        yield value[:-2] + chr(ord(value[-2]) ^ 1) + value[-1]
    else:
        yield (value or 0) + 1
    if value is not None:
        yield None


def test_it_has_the_claims_their_quotes_and_scores_and_nothing_of_other_records(wiki, receipt):
    first = receipt["record"]["claims"][0]
    [citation] = first["citations"]
    assert (first["text"], citation["source"], citation["start_line"]) == ("Gift cards are final.", "policy.md", 4)
    assert POLICY[citation["start"] : citation["end"]] == citation["quote"] and first["judge"] and first["score"]
    assert [(each["status"], each["decision"]) for each in receipt["statuses"]["claims"]] == [
        ("unverified", "disputed"),
        ("verified", None),
    ]
    wiki.retract("secret.md")
    later = wiki.get(f"/answers/{receipt['record']['about']['id']}/receipt")
    assert later["record"] == receipt["record"] and later["statuses"]["claims"][1]["status"] == "retracted"
    text = json.dumps(later)
    assert not [word for word in ("u-41", "Not all", "withdrawn", "Mondays", "30 days", "new.md") if word in text]


def test_promise_7_nothing_in_it_can_change(wiki, receipt):
    key = key_of(wiki)
    assert receipt_check.check(json.dumps(receipt), [key], {}).proved
    changed = list(variants(receipt))
    assert len(changed) > 300
    for each in changed:
        with pytest.raises(InvalidInput):
            receipt_check.check(json.dumps(each), [key], {})
    twice = json.dumps(receipt).replace('"question":', '"question": "Another?", "question":', 1)
    with pytest.raises(InvalidInput, match="one name twice"):
        receipt_check.check(twice, [key], {})


def test_not_even_the_keys_holder_can_change_the_record(wiki, receipt):
    signer = keys.signer(wiki.store, keys.in_use(wiki.store, ADMIN)[-1])
    passed = []
    for record in variants(receipt["record"]):
        try:
            forged = receipts.signed(receipt | {"record": record}, signer)
            receipt_check.check(json.dumps(forged), [signer.verifier], {})
            passed.append(record)
        except InvalidInput:
            pass
    assert passed == []


def test_another_key_cannot_sign_it_anew(receipt, verify):
    forged = copy.deepcopy(receipt)
    forged["statuses"]["claims"][0]["status"] = "verified"
    ran = verify(receipts.signed(forged, SigningKey("pincite/forged")))
    assert ran.status == 1 and "names another key" in ran.out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_checks_however_it_was_saved_and_says_what_it_does_not_prove(receipt, verify, encoding):
    ran = verify(json.dumps(receipt, indent=4, sort_keys=True).replace("\n", "\r\n"), encoding=encoding)
    assert ran.status == 0 and "Not proved:\n  - That nothing was retracted" in ran.out


@pytest.mark.parametrize("text", ["", "[]", "{", "[" * 100_000, '{"format": "pincite-receipt/1"}', '"\\ud800"'])
def test_what_is_no_receipt_fails_with_a_cause(verify, text):
    ran = verify(text)
    assert ran.status == 1 and "does not check." in ran.out


def test_a_sources_file_is_checked_with_its_quotes(wiki, verify, tmp_path):
    files = {
        "a.md": "\ufeffFirst, 笔记 😀.\r\nRefunds take 30 days.\r\n".encode(),
        "b.txt": "Été.\nGift cards are final.\n".encode("utf-16"),
        "c.pdf": pdf("Alpha beta."),
    }
    for name, data in files.items():
        wiki.source(name, data)
        (tmp_path / name).write_bytes(data)
    wiki.page("a/b", "Refunds take 30 days. ^[a.md:2]\nGift cards are final. ^[b.txt:2]\nAlpha beta. ^[c.pdf#page=1]\n")
    wiki.post("/renames", {"moves": {"a.md": "z.md"}}, (200, 201))
    receipt = wiki.get("/receipts/a/b")
    assert [source["name"] for source in receipt["statuses"]["sources"]] == ["b.txt", "c.pdf", "z.md"]
    ran = verify(receipt, *(option for name in files for option in ("--source", tmp_path / name)))
    assert ran.status == 0 and ran.out.count("byte for byte") == 3 and ran.out.count("has the 1 quote") == 2
    assert "of text extracted from it" in ran.out
    (tmp_path / "a.md").write_bytes(files["a.md"].replace(b"First", b"Fresh"))
    ran = verify(receipt, "--source", tmp_path / "a.md")
    assert ran.status == 1 and "is not, byte for byte" in ran.out


def test_only_those_who_may_read_an_answer_get_its_receipt(wiki, store, receipt):
    path = f"{wiki.url}/answers/{receipt['record']['about']['id']}/receipt"
    tokens = [new_token(store, role, None, "other")[1] for role in ("app", "reviewer")]
    statuses = [wiki.client.get(path, headers={"Authorization": f"Bearer {token}"}).status_code for token in tokens]
    assert statuses == [404, 200]


def test_the_command_gives_each_revision_and_no_page_stands_in_for_an_answer(wiki, cli, receipt):
    answer_id = receipt["record"]["about"]["id"]
    wiki.page(answer_id, "Refunds take 30 days. ^[policy.md:3]\n")
    assert json.loads(cli("receipt", wiki.name, answer_id).out)["record"] == receipt["record"]
    assert [SECRET in cli("receipt", wiki.name, "p", *more).out for more in (["--revision", 1], [])] == [False, True]
    assert cli("receipt", wiki.name, "p", "--revision", 3).status == 2


def test_a_receipt_cannot_drive_a_terminal(wiki):
    wiki.source("policy.md", POLICY)
    answer = wiki.answer(claim("Gift cards are final.", "doc://policy.md#L4"), question="Why\x1b[2J \u202e\x9b?")
    text = wiki.client.get(f"{wiki.url}/answers/{answer['id']}/receipt").text
    assert "Why\\u001b[2J \\u202e\\u009b?" in text and receipt_check.check(text, [key_of(wiki)], {})


def test_the_checker_imports_no_database_driver_or_model(wiki, receipt, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(receipt))
    command = [sys.executable, "-X", "importtime", "-m", "pincite", "verify-receipt", tmp_path / "r.json"]
    ran = subprocess.run([*command, "--key", str(key_of(wiki))], capture_output=True, text=True, check=True)
    assert not [name for name in ("psycopg", "sqlalchemy", "onnxruntime", "huggingface_hub") if name in ran.stderr]
