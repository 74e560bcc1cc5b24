"""Merging into a stored page."""

import pytest

from pincite._core.editing.merge import Contribution
from pincite._store.documents import merges
from pincite._store.gate import gate
from tests.support.callers import ADMIN
from tests.support.wikis import POLICY, rules_of, write_folder

REFUNDS = "Refunds take 30 days. ^[policy.md:3]"
CARDS = "Gift cards are final. ^[policy.md:4]"
FEE = "There is no restocking fee. ^[policy.md:8]"


@pytest.fixture
def shop(wiki):
    wiki.source("policy.md", POLICY)
    return wiki


def post(wiki, *contributions, expect=200, if_match=None, dry_run=False, **fields):
    body, headers = {"slug": "p", "contributions": contributions, **fields}, {"If-Match": if_match} if if_match else {}
    return wiki.call("POST", "/merges", expect, json=body, headers=headers, params={"dry_run": dry_run})


def test_the_live_page_takes_part_and_keeps_its_bindings(shop):
    first = post(shop, REFUNDS, CARDS, expect=201)
    shop.source("policy.md", POLICY.replace("30 days", "a month"))
    page = post(shop, FEE)
    assert [claim["status"] for claim in page["claims"]] == ["stale", "verified", "verified"]
    assert [claim["citations"][0]["version"] for claim in page["claims"]] == [1, 1, 2]
    assert page["claims"][0]["claim_id"] == first["claims"][0]["claim_id"]
    assert post(shop, FEE)["revision"] == 2


def test_a_refusal_or_a_dry_run_keeps_nothing(shop):
    shop.page("p", REFUNDS)
    assert rules_of(post(shop, "Made up. ^[nowhere.md:1]", expect=422)["findings"]) == ["source-missing"]
    assert CARDS in post(shop, CARDS, dry_run=True)["markdown"]
    assert shop.get("/pages/p")["markdown"] == REFUNDS


def test_if_match_is_honoured_and_needed_only_to_replace(shop):
    shop.page("p", REFUNDS)
    post(shop, CARDS, if_match='"2"', expect=412)
    post(shop, CARDS, replace=True, expect=428)
    assert REFUNDS not in post(shop, CARDS, replace=True, if_match='"1"')["markdown"]


@pytest.mark.parametrize("existed", [True, False])
def test_an_edit_that_lands_during_a_merge_is_merged_too(shop, store, existed, monkeypatch):
    edits = [f"{REFUNDS}\n\n{CARDS}"]
    if existed:
        shop.page("p", REFUNDS)

    write = gate.write

    def write_after_an_edit(*arguments):
        if edits:
            shop.page("p", edits.pop())
        return write(*arguments)

    monkeypatch.setattr(gate, "write", write_after_an_edit)
    merges.merge_page(store, ADMIN, shop.name, "p", [Contribution("fee", FEE.encode())])
    assert shop.get("/pages/p")["markdown"].endswith(f"{REFUNDS}\n\n{CARDS}\n\n{FEE}\n")


def test_the_command_shows_a_dry_run_and_then_merges(shop, cli, tmp_path):
    write_folder(tmp_path, {"a.md": REFUNDS, "b.md": CARDS, "bad.md": "Made up. ^[nowhere.md:1]"})
    arguments = "merge", shop.name, "p", tmp_path / "a.md", tmp_path / "b.md"
    shown = cli(*arguments, "--dry-run").out
    assert cli(*arguments, tmp_path / "bad.md").status == 1
    shop.get("/pages/p", 404)
    assert cli(*arguments, as_json=True).json["landed"] == ["p"]
    assert shop.get("/pages/p")["markdown"] == shown


def test_a_merge_is_held_by_its_lowest_confidence(shop, cli, tmp_path):
    shop.call("PUT", "", 200, json={"policy": {"hold": ["low-confidence"]}})
    shop.page("p", f"---\ntitle: A\nconfidence: high\n---\n{REFUNDS}")
    unsure = f"---\ntitle: B\nconfidence: 0.2\n---\n{CARDS}"
    held = post(shop, unsure, expect=202)
    assert CARDS in held["text"]
    assert any("`title`" in notice for notice in held["notices"])
    ran = cli("merge", shop.name, "p", write_folder(tmp_path, {"b.md": unsure}) / "b.md", as_json=True)
    assert (ran.status, ran.json["held"], shop.get("/pages/p")["revision"]) == (0, ["p"], 1)
