"""`lint --fix`, and the edit that a finding carries."""

import pytest

from pincite._core.locating.near_names import nearest
from tests.support.wikis import read_folder, rules_of, write_folder
from tests.unit.rules.test_support import POLICY

PAGE = (
    "\ufeff---\r\nsources: [Returns_Policy.md]\r\n---\r\n"
    "🙂 Gift cards cannot be exchanged.  ^[returns-policy.md:9]\r\n\r\n"
    "Express shipping to Canada costs $15. ^[return-policy.md#L6]\r\n\r\n"
    "Oversized furniture goes by freight, and the buyer is telephoned first. ^[returns-policy.md]\r\n\r\n"
    "Refunds take 30 days from delivery.[^1]\r\n\r\n"
    "[^1]: returns-policy.md:80-90"
)
FIXED = (
    PAGE.replace("Returns_Policy", "returns-policy")
    .replace("md:9]", "md:7]")
    .replace("return-policy.md#L6", "returns-policy.md#L11")
    .replace("^[returns-policy.md]", "^[returns-policy.md:12-13]")
    .replace("80-90", "6")
)


def test_fix_changes_only_the_citations(offline_cli, tmp_path):
    before = read_folder(write_folder(tmp_path, {"sources/returns-policy.md": POLICY, "pages/p.md": PAGE}))
    dry = offline_cli("lint", tmp_path, "--fix", "--dry-run")
    assert (dry.status, read_folder(tmp_path)) == (1, before)
    assert "+🙂 Gift cards cannot be exchanged.  ^[returns-policy.md:7]" in dry.out

    ran = offline_cli("lint", tmp_path, "--fix", as_json=True)
    assert (ran.status, ran.json["findings"], [page["edits"] for page in ran.json["fixed"]]) == (0, [], [6])
    assert read_folder(tmp_path) == before | {"pages/p.md": FIXED.encode()}
    assert offline_cli("lint", tmp_path, "--fix", as_json=True).json["fixed"] == []


@pytest.mark.parametrize(
    ("page", "source"),
    [
        ("Gift cards cannot be exchanged. ^[s.md:9]", POLICY + "\nGift cards cannot be exchanged at all.\n"),
        ("Gift cards cannot be exchanged. ^[s.md]", POLICY + "\nGift cards cannot be exchanged at all.\n"),
        ("Penguins nest on ice. ^[s.md:9]", POLICY),
        ("Express shipping to Canada costs $20. ^[s.md:6]", POLICY),
        ("Refunds by post take 45 days. ^[s.md:1]", "Refunds by post take 30 days.\nExchanges by post take 45 days.\n"),
        ("Gift cards are final.[^1]\n\nTea.\n\nRefunds take 30 days.[^1]\n\n[^1]: s.md:6", POLICY),
    ],
)
def test_fix_leaves_what_has_no_one_answer(offline_cli, tmp_path, page, source):
    before = read_folder(write_folder(tmp_path, {"sources/s.md": source, "pages/p.md": page}))
    offline_cli("lint", tmp_path, "--fix")
    assert read_folder(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Annual Report 2024", ("annual-report-2024.md", True)),
        ("anual-report-2024.md", ("annual-report-2024.md", True)),
        ("annual-report-2023.md", ("annual-report-2024.md", False)),
        ("history-of-the-harbour.md", ("history-of-the-harbour-and-its-trade-5f3a9c.md", True)),
        ("plan-b.md", ("plan-a.md", False)),
        ("notes.md", ("a/notes.md", False)),
        ("web/main.py", ("api/main.py", False)),
        ("penguins.md", None),
    ],
)
def test_near_names(name, expected):
    ids = ["annual-report-2024.md", "history-of-the-harbour-and-its-trade-5f3a9c.md", "plan-a.md"]
    assert nearest(name, [*ids, "a/notes.md", "b/notes.md", "api/main.py"]) == expected


def test_a_finding_carries_its_edit_at_the_gate(wiki):
    wiki.source("returns-policy.md", POLICY)
    page = "🙂 Gift cards cannot be exchanged. ^[doc://Returns-policy.md#L9]"
    for rule, status in (("source-missing", 422), ("span-unrelated", 200)):
        (finding,) = wiki.page("p", page, status, dry_run=True)["findings"]
        assert (finding["rule"], finding["fix"]["sure"]) == (rule, True)
        page = page[: finding["fix"]["start"]] + finding["fix"]["text"] + page[finding["fix"]["end"] :]
    assert page.endswith("^[doc://returns-policy.md#L7]")
    assert rules_of(wiki.page("p", page)["findings"]) == []


def test_fix_needs_a_folder(offline_cli, tmp_path):
    assert offline_cli("lint", "--wiki", "w", "--fix").status == offline_cli("lint", tmp_path, "--dry-run").status == 2
