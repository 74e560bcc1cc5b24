"""Holding, approving and rejecting drafts."""

import pytest

from pincite._mcp.reading import ReadingPage, read_page
from pincite._schemas.documents import ANY_PAGE
from pincite._schemas.reviews import Held
from pincite._store.callers import Caller
from pincite._store.documents import pages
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
    assert wiki.row_counts() == before | {"holds": 1, "events": 1, "log_queue": before["log_queue"] + 1}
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
    texts = {"good": GOOD, "latin": latin, "misquoted": MISQUOTED, "missing": MISSING}
    write_folder(tmp_path, {"sources/policy.md": POLICY} | {f"pages/{slug}.md": page for slug, page in texts.items()})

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


def overridden(page):
    return [each["reason"] == "overridden" for each in page["claims"]]


def test_a_finding_that_arose_since_is_accepted_only_by_name(holding, cli):
    wiki = holding("provenance-violating")
    held = wiki.page("p", "Refunds take 45 days. ^[policy.md:3]\n\nSupport opens at 9. ^[hours.md:1]\n", 202)
    wiki.source("hours.md", "Support opens at 11.")
    refused = approve(wiki, held, 422, accept=["figure-unsupported"], reason="With holidays.")
    assert [(each["claim"], each["severity"]) for each in refused["findings"]] == [(0, "warning"), (1, "error")]
    assert "after the colon" in approve(wiki, held, 422, accept=["figure-unsupported:x"], reason="Why not.")["detail"]
    by_position = {"accept": ["figure-unsupported"], "claims": [0, 1], "reason": "Both."}
    assert overridden(wiki.post(f"/reviews/{held['id']}/approve", by_position, 200, dry_run=True)) == [True, True]

    command = ["review", "approve", wiki.name, held["id"], "--accept", "figure-unsupported", "--reason", "Both."]
    ran = cli(*command)
    assert (ran.status, "add: --accept figure-unsupported:1 --reason" in ran.out) == (1, True)
    assert overridden(cli(*command, "--accept", "figure-unsupported:1", as_json=True).json) == [True, True]


def as_an_earlier_release_held_it(wiki):
    with wiki.sql(as_owner=True) as (connection, wiki_id):
        connection.execute("SET LOCAL session_replication_role = replica")
        connection.execute("UPDATE holds SET seen = NULL WHERE wiki_id = %s", [wiki_id])


@pytest.mark.parametrize("from_a_release", [False, True])
@pytest.mark.parametrize(
    "page", [GOOD, {"title": "P", "claims": [claim("Refunds take 30 days.", "doc://policy.md#char=10,31")]}]
)
def test_a_marker_follows_the_text_that_its_writer_saw(holding, page, from_a_release):
    wiki = holding("all")
    held = wiki.page("p", page, 202)
    if from_a_release:
        as_an_earlier_release_held_it(wiki)
    wiki.source("policy.md", "Notes\n\nExchanges take 30 days.\n\n" + POLICY)
    [cited] = approve(wiki, held)["claims"][0]["citations"]
    assert (cited["quote"], cited["status"]) == ("Refunds take 30 days.", "verified")
    assert (cited["version"], cited["current"]["span"]["start_line"]) == (1, 7)


@pytest.mark.parametrize("marker", ["policy.md:3", "policy.md#Policy", "policy.md"])
def test_a_draft_whose_cited_text_has_changed_is_refused_until_it_is_sent_again(holding, marker):
    wiki, page = holding("all"), f"Refunds take 30 days. ^[{marker}]\n"
    held = wiki.page("p", page, 202)
    wiki.source("policy.md", POLICY.replace("30 days", "30 days at least"))
    assert rules_of(approve(wiki, held, 422)["findings"], "error") == ["citation-stale"]
    assert approve(wiki, wiki.page("p", page, 202))["claims"][0]["citations"][0]["version"] == 2


def quotes(page):
    return [(each["status"], each["citations"][0]["quote"]) for each in page["claims"]]


@pytest.mark.parametrize("kept", [GOOD, ""], ids=["adds", "replaces"])
def test_a_repin_that_only_moves_markers_outdates_no_draft(holding, kept):
    wiki = holding("all")
    approve(wiki, wiki.page("p", GOOD, 202))
    # The repin gives the old sentence the marker that the new one has in the draft.
    held = wiki.page("p", f"{kept}Gift cards are final. ^[policy.md:4]\n", 202)
    wiki.source("policy.md", "\n" + POLICY)
    wiki.post("/repins", {}, 200)
    assert wiki.get("/pages/p")["markdown"] == GOOD.replace(":3", ":4")
    assert not wiki.get(f"/reviews/{held['id']}")["outdated"]
    page = approve(wiki, held)
    assert page["markdown"] == f"{kept.replace(':3', ':4')}Gift cards are final. ^[policy.md:5]\n"
    assert quotes(page) == [("verified", "Refunds take 30 days.")] * bool(kept) + [
        ("verified", "Gift cards are final.")
    ]
    assert page["revision"] == wiki.get("/pages/p")["revision"]


def test_a_draft_keeps_the_json_claims_of_a_page_that_is_repinned_meanwhile(holding):
    wiki = holding("all")
    sent = {"title": "P", "claims": [claim("Refunds take 30 days.", {"ref": "doc://policy.md#L3", "quote": "30 days"})]}
    live = approve(wiki, wiki.page("p", sent, 202))
    held = wiki.page("p", live["markdown"] + "\nGift cards are final. ^[policy.md:4]\n", 202)
    wiki.source("policy.md", "\n" + POLICY)
    wiki.post("/repins", {}, 200)
    assert wiki.get("/pages/p")["revision"] == 2
    assert quotes(approve(wiki, held)) == [*quotes(live), ("verified", "Gift cards are final.")]


def test_a_draft_keeps_the_digest_that_a_repin_has_moved(make_wiki):
    wiki = make_wiki(contract="code-paths", policy={"hold": ["all"]})
    wiki.source("a.txt", POLICY)
    old = wiki.get("/sources/a.txt")["git_blob_id"]
    text = f"---\nsource_paths: [a.txt]\nsource_git_blobs: {{a.txt: '{old}'}}\n---\nRefunds take 30 days. ^[a.txt:3]\n"
    approve(wiki, wiki.page("p", text, 202))
    held = wiki.page("p", text + "Gift cards are final. ^[a.txt:4]\n", 202)
    wiki.source("a.txt", "\n" + POLICY)
    wiki.post("/repins", {}, 200)
    repinned = wiki.get("/pages/p")["markdown"]
    page = approve(wiki, held)
    assert old not in repinned
    assert (page["markdown"], page["status"]) == (repinned + "Gift cards are final. ^[a.txt:5]\n", "verified")


def test_a_repin_that_confirms_a_changed_text_outdates_a_draft(holding):
    wiki = holding("all")
    approve(wiki, wiki.page("p", GOOD, 202))
    held = wiki.page("p", "# Refunds\n\n" + GOOD, 202)
    wiki.source("policy.md", POLICY.replace("30 days", "30 days at most"))
    [item] = wiki.post("/repins", {}, 200, dry_run=True)["items"]
    wiki.post("/repins", {"accept": [item["id"]]}, 200)
    assert "moved on" in approve(wiki, held, 409)["detail"]


def test_a_rejection_and_its_reason_reach_the_command_line_and_the_agent_that_wrote_the_draft(holding, cli):
    wiki, agent = holding("all"), Caller("mcp:agent", "editor")
    approve(wiki, wiki.page("p", GOOD, 202))
    with pytest.raises(Held) as held:
        pages.put(wiki.store, agent, wiki.name, "p", MISSING.encode(), ANY_PAGE)
    cli("review", "reject", wiki.name, held.value.review.id, "--reason", "Postage is $6.")
    assert "Postage is $6." in cli("review", "show", wiki.name, held.value.review.id).out
    assert "Postage is $6." in cli("review", "list", wiki.name, "--all").out
    assert "Postage is $6." in read_page(wiki.store, agent, ReadingPage(wiki=wiki.name, slug="p")).text


def test_a_draft_with_an_error_does_not_land_as_stale_after_a_repin(make_wiki):
    wiki = make_wiki(policy={"hold": ["all"], "on_source_change": "file"})
    wiki.source("policy.md", POLICY)
    approve(wiki, wiki.page("p", GOOD, 202))
    wrong, right = (
        wiki.page("p", f"{GOOD}Gift cards {text}. ^[policy.md:4]\n", 202) for text in ("cost $5", "are final")
    )
    wiki.source("policy.md", "\n" + POLICY)
    wiki.post("/repins", {}, 200)
    assert rules_of(approve(wiki, wrong, 422)["findings"], "error") == ["citation-stale"]
    assert approve(wiki, right)["status"] == "verified"


def test_an_accepted_finding_follows_its_marker_but_not_a_changed_text(holding):
    wiki = holding("provenance-violating")
    approve(
        wiki, wiki.page("p", "Refunds take 45 days. ^[policy.md:3]\n", 202), accept=["figure-unsupported"], reason="So."
    )
    wiki.source("policy.md", "\n" + POLICY)
    wiki.post("/repins", {}, 200)
    page = wiki.get("/pages/p")
    assert (page["markdown"], page["claims"][0]["overridden"]) == ("Refunds take 45 days. ^[policy.md:4]\n", "So.")
    wiki.source("policy.md", "\n\n" + POLICY.replace("30", "31"))
    [item] = wiki.post("/repins", {}, 200)["items"]
    assert wiki.post("/repins", {"accept": [item["id"]]}, 200)["items"][0]["state"] == "gone"
