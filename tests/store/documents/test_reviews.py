"""Holding, approving and rejecting drafts."""

import pytest

from tests.support.wikis import POLICY, claim, rules_of, write_folder

GOOD = "Refunds take 30 days. ^[policy.md:3]\n"
MISSING = "Postage is free. ^[post.md:1]\n"
MISQUOTED = GOOD + '\nGift cards are final.[^1]\n\n[^1]: policy.md:4 — "cards are void"\n'


@pytest.fixture
def holding(make_wiki):
    def make(*modes):
        wiki = make_wiki(policy={"hold": modes})
        wiki.source("policy.md", POLICY)
        return wiki

    return make


def approve(wiki, held, expect=200, **body):
    return wiki.post(f"/reviews/{held['id']}/approve", body, expect)


@pytest.mark.parametrize(
    ("mode", "page", "expect"),
    [
        ("provenance-violating", MISSING, 202),
        ("provenance-violating", GOOD, 201),
        ("provenance-violating", f"---\na: b: c\n---\n{GOOD}", 422),
        ("schema-violating", f"---\na: b: c\n---\n{GOOD}", 202),
        ("schema-violating", f"---\nconfidence: 7\n---\n{GOOD}", 202),
        ("schema-violating", MISSING, 422),
        ("low-confidence", f"\ufeff---\r\nConfidence: 0.49\r\n---\r\n{GOOD}", 202),
        ("low-confidence", f"---\nconfidence: Low\n---\n{GOOD}", 202),
        ("low-confidence", f"---\nconfidence: 0.5\n---\n{GOOD}", 201),
        ("low-confidence", f"---\nconfidence: 0\n---\n{MISSING}", 422),
        ("contradicted", f"---\ncontradictedBy: [{{slug: fees, reason: older}}]\n---\n{GOOD}", 202),
        ("contradicted", f"---\ncontradictedBy: []\n---\n{GOOD}", 201),
        ("all", GOOD, 202),
        ("all", MISSING, 202),
    ],
)
def test_what_each_mode_holds(holding, mode, page, expect):
    reply = holding(mode).page("p", page, expect)
    assert expect != 202 or (reply["modes"], reply["text"]) == ([mode], page)


def test_a_held_draft_is_no_page_and_the_live_one_is_served(holding):
    wiki = holding("provenance-violating")
    wiki.page("p", GOOD)
    before = wiki.row_counts()
    assert wiki.page("p", MISSING, 202, dry_run=True)["id"] is None
    held = wiki.page("p", MISSING, 202)
    assert wiki.page("p", MISSING, 202)["id"] == held["id"]
    assert wiki.row_counts() == before | {"holds": 1}
    assert (wiki.get("/pages/p")["markdown"], wiki.search("postage")) == (GOOD, [])

    assert rules_of(approve(wiki, held, 422)["findings"]) == ["source-missing"]
    assert "cannot be accepted" in approve(wiki, held, 422, accept=["source-missing"], reason="Trust me.")["detail"]
    wiki.source("post.md", "Postage is free.")
    assert (approve(wiki, held)["revision"], wiki.statuses("p")) == (2, ["verified"])
    assert "already been approved" in approve(wiki, held, 409)["detail"]
    assert (wiki.get("/reviews")["items"], wiki.audit("reviews", "state, revision")) == (
        [],
        [{"state": "approved", "revision": 2}],
    )


def test_approval_fails_once_the_page_has_moved_on_or_the_source_is_retracted(holding):
    wiki = holding("all")
    first, second = (
        wiki.page("p", page, 202)
        for page in (GOOD, {"title": "P", "claims": [claim("Gift cards are final.", "doc://policy.md#L4")]})
    )
    other = wiki.page("q", GOOD, 202)
    assert approve(wiki, second)["claims"][0]["status"] == "verified"
    assert "moved on" in approve(wiki, first, 409)["detail"]
    assert [item["outdated"] for item in wiki.get("/reviews")["items"]] == [True, False]
    assert wiki.call("POST", f"/reviews/{first['id']}/reject", 200)["state"] == "rejected"
    wiki.post(f"/reviews/{first['id']}/reject", {}, 409)
    wiki.retract("policy.md")
    assert rules_of(approve(wiki, other, 422)["findings"]) == ["source-retracted"]


def test_an_accepted_finding_leaves_its_claim_unverified_through_later_edits(holding):
    wiki = holding("provenance-violating")
    held = wiki.page("p", MISQUOTED, 202)
    assert "reason" in approve(wiki, held, 422, accept=["quote-mismatch"])["detail"]
    approve(wiki, held, 422, accept=["quote-mismatch"], claims=[0], reason="Not that one.")
    approve(wiki, held, accept=["quote-mismatch"], reason="It is a translation.")
    edited = wiki.page("p", "# Policy\n\n" + MISQUOTED)
    assert [(c["status"], c["reason"], c["overridden"]) for c in edited["claims"]] == [
        ("verified", None, None),
        ("unverified", "overridden", "It is a translation."),
    ]
    assert wiki.audit("overrides", "rule, reason") == [{"rule": "quote-mismatch", "reason": "It is a translation."}]
    wiki.page("p", MISQUOTED.replace("are final", "are quite final"), 202)


def test_a_draft_belongs_to_its_wiki(holding):
    held, other = holding("all").page("p", GOOD, 202), holding("all")
    other.get(f"/reviews/{held['id']}", 404)
    approve(other, held, 404)


def test_import_with_hold_loses_nothing(wiki, cli, tmp_path):
    latin = "Café. ^[policy.md:3]".encode("latin-1")
    pages = {"good": GOOD, "latin": latin, "misquoted": MISQUOTED, "missing": MISSING}
    write_folder(tmp_path, {"sources/policy.md": POLICY} | {f"pages/{slug}.md": page for slug, page in pages.items()})

    def imported():
        ran = cli("import", tmp_path, "--wiki", wiki.name, "--hold", as_json=True)
        assert (ran.status, ran.json["refused"]) == (0, [])
        return ran.json["held"], {
            held["slug"]: held["id"] for held in cli("review", "list", wiki.name, as_json=True).json
        }

    held, ids = imported()
    assert held == list(ids) == ["latin", "misquoted", "missing"]
    assert imported() == (held, ids)
    with wiki.sql() as (connection, _):
        assert connection.execute("SELECT bytes FROM holds WHERE hold_id = %s", [ids["latin"]]).fetchone() == (latin,)
    assert cli("review", "show", wiki.name, ids["missing"], "--raw").out == MISSING
    assert "source-missing" in cli("review", "show", wiki.name, ids["missing"]).out

    refused = cli("review", "approve", wiki.name, ids["misquoted"])
    assert (refused.status, "--accept quote-mismatch" in refused.out) == (1, True)
    assert (
        cli("review", "approve", wiki.name, ids["misquoted"], "--accept", "quote-mismatch", "--reason", "x").status == 0
    )
    write_folder(tmp_path, {"pages/missing.md": GOOD})
    assert imported() == (["latin"], {"latin": ids["latin"]})
    assert cli("review", "reject", wiki.name, ids["latin"]).status == 0
    assert [held["state"] for held in wiki.get("/reviews", all=True)["items"]] == ["rejected", "approved", "replaced"]
