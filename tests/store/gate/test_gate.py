"""Writing pages and answers."""

from itertools import islice
from unittest.mock import patch

import psycopg
import pytest

from tests.support.wikis import POLICY, claim, rules_of


@pytest.fixture(autouse=True)
def policy(wiki):
    wiki.source("policy.md", POLICY)


def test_promise_1_a_refused_write_leaves_nothing(wiki):
    wiki.page("kept", "Refunds take 30 days. ^[policy.md:3]")
    before = wiki.row_counts()
    page = "Gift cards are final. ^[policy.md:4] Zebras fly. ^[zoo.md] Or not. ^[policy.md:0]"
    for slug in ("new", "kept"):
        assert rules_of(wiki.page(slug, page, 422)["findings"]) == ["source-missing", "range-impossible"]
    wiki.answer(claim("Gift cards are final.", "doc://policy.md#L4"), claim("Zebras fly.", "doc://zoo"), expect=422)

    assert wiki.row_counts() == before | {"refusals": 3}
    wiki.get("/pages/new", 404)
    assert wiki.get("/pages/kept")["revision"] == 1
    assert wiki.search("zebras", include=["unverified", "stale"]) == []
    [logged] = wiki.audit("refusals", where="document_id = 'new'")
    assert (logged["text"], logged["refs"]) == (page, ["policy.md:4", "zoo.md", "policy.md:0"])
    assert rules_of(logged["findings"]) == ["source-missing", "range-impossible"]


def test_promise_1_what_lands_without_proof_is_marked_and_not_served(wiki):
    page = wiki.page("p", "Otters swim. ^[policy.md:3-99] Otters dive. ^[policy.md:2] Otters sleep.")
    assert [(c["status"], c["reason"]) for c in page["claims"]] == [
        ("unverified", "range-out-of-bounds"),
        ("unverified", "span-blank"),
        ("unverified", "claim-uncited"),
    ]
    citation = page["claims"][0]["citations"][0]
    assert (citation["span"], citation["quote"], citation["ref"]) == (None, None, "doc://policy.md?v=1#L3-99")
    assert wiki.search("otters") == []
    assert len(wiki.search("otters", include=["unverified"])) == 3


def test_a_dry_run_keeps_nothing_not_even_a_refusal(wiki):
    before = wiki.row_counts()
    assert wiki.page("p", "Refunds take 30 days. ^[policy.md:3]", 200, dry_run=True)["status"] == "verified"
    wiki.page("p", "Refunds. ^[nothing.md]", 422, dry_run=True)
    wiki.post(
        "/answers", {"answer": "Gift cards.", "claims": [claim("Gift cards.", "doc://policy.md")]}, 200, dry_run=True
    )
    wiki.source("other.md", "text", 200, dry_run=True)
    assert wiki.post("/retractions", {"source": "policy.md", "reason": "x"}, 200, dry_run=True)["dry_run"]
    assert wiki.row_counts() == before


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_spans_after_emoji_cjk_a_bom_and_any_line_ending(wiki, bom, ending):
    lines = ["👩‍👩‍👧 family", "笔记 \u2028 \x0c \x85 one line", "the cited 😀 line", "last"]
    data = (bom + ending.join(lines) + ending).encode()
    wiki.source("笔记.md", data)
    page = wiki.page("p", "Cited. ^[笔记.md:3] Family. ^[笔记.md:1-2] Past the end. ^[笔记.md:5]")
    third, first_two, past = (claim["citations"][0] for claim in page["claims"])
    text = wiki.get("/sources/笔记.md")["text"]
    assert text[third["span"]["start"] : third["span"]["end"]] == third["quote"] == lines[2]
    assert (first_two["quote"], past["span"]) == (ending.join(lines[:2]), None)
    assert wiki.client.get(third["url"]).json()["text"] == lines[2]
    assert wiki.client.get(wiki.url + "/sources/笔记.md?raw=true").content == data
    with wiki.sql() as (connection, _):
        quotes = connection.execute(
            "SELECT c.quote = substr(s.text, lower(span) + 1, upper(span) - lower(span)) FROM audit.citations c "
            "JOIN audit.sources s USING (wiki, source_id) WHERE wiki = %s AND span IS NOT NULL",
            [wiki.name],
        )
        assert quotes.fetchall() == [(True,), (True,)]


def test_whole_files_headings_and_quotes(wiki):
    page = wiki.page("p", "Refunds. ^[policy.md] No fee. ^[policy.md#fees]")
    whole, section = (claim["citations"][0] for claim in page["claims"])
    assert (whole["quote"], whole["span"]["end"], whole["ref"]) == (None, len(POLICY), "doc://policy.md?v=1")
    assert section["quote"] == "## Fees\n\nThere is no restocking fee."
    assert wiki.page("p", "No fee. ^[policy.md#feez]", 422)["findings"][0]["suggestion"] == "policy.md#fees"

    wiki.source("q.md", "😀 It’s a **ﬁne**\r\n  day — for 130 days.")
    quoted = wiki.answer(claim("A fine day.", {"ref": "doc://q.md", "quote": "It's a fine day - for"}))
    assert quoted["claims"][0]["citations"][0]["quote"] == "It’s a **ﬁne**\r\n  day — for"
    wiki.answer(claim("Thirty days.", {"ref": "doc://q.md", "quote": "30 days"}), expect=422)
    elsewhere = wiki.answer(claim("Gift cards.", {"ref": "doc://policy.md#L3", "quote": "Gift cards"}))
    assert (elsewhere["status"], elsewhere["findings"][0]["suggestion"]) == ("unverified", "doc://policy.md?v=1#L4")


def test_same_base_name_in_two_folders_and_near_names(wiki):
    wiki.source("a/notes.md", "alpha")
    wiki.source("b/notes.md", "beta")
    page = wiki.page("p", "Alpha. ^[a/notes.md:1] Beta. ^[sources/b/notes.md:1]")
    assert [claim["citations"][0]["quote"] for claim in page["claims"]] == ["alpha", "beta"]
    findings = wiki.page("p", "A. ^[POLICY.md] B. ^[polcy.md] C. ^[81] D. ^[../x.md]", 422)["findings"]
    assert rules_of(findings) == ["source-missing"] * 4
    assert [finding["suggestion"] for finding in findings] == ["policy.md", "policy.md", None, None]


def test_replacing_a_page_needs_its_etag(wiki):
    one, two = "Refunds take 30 days. ^[policy.md:3]", "Gift cards are final. ^[policy.md:4]"
    wiki.page("a/b", one, 412, if_match='"1"')
    wiki.page("a/b", one, 201, if_match=None)
    etag = wiki.client.get(wiki.url + "/pages/a/b").headers["ETag"]
    wiki.page("a/b", two, 428, if_match=None)
    assert wiki.page("a/b", two, 200, if_match=etag)["revision"] == 2
    wiki.page("a/b", one, 412, if_match=etag)
    assert wiki.page("a/b", two, 200)["revision"] == 2
    assert wiki.get("/pages/a/b", revision=1)["markdown"] == one


def test_claim_ids_survive_edits_to_other_claims(wiki):
    def ids(slug, page):
        return [claim["claim_id"] for claim in wiki.page(slug, page)["claims"]]

    page = "Refunds. ^[policy.md:3] Refunds. ^[policy.md:3] Gift cards. ^[policy.md:4]"
    before = ids("p", page)
    after = ids("p", "No fee. ^[policy.md:8]\n\n" + page.replace("md:4", "md:3-4"))
    assert after[1:3] == before[:2]
    assert len({*before, *after, *ids("other", page)}) == 8


def test_a_json_page_cannot_smuggle_markers_into_its_markdown(wiki):
    text = "# Refunds ^[nothing.md] `take` 30 <think> days."
    page = wiki.page("p", {"title": 'A: "b"', "claims": [claim(text, "doc://policy.md#L3")]})
    assert page["claims"][0]["text"] == text
    again = wiki.page("q", page["markdown"])
    assert (again["title"], again["findings"]) == ('A: "b"', [])
    assert {c["citations"][0]["quote"] for c in again["claims"]} == {"Refunds take 30 days."}


def test_an_answer_needs_support_for_each_claim(wiki):
    good = claim("Refunds take 30 days.", "doc://policy.md#L3")
    refusal = wiki.answer(good, {"text": "Otters."}, claim("Refunds.", "doc://policy.md#L3-99"), expect=422)
    assert [(f["rule"], f["claim"]) for f in refusal["findings"]] == [("claim-uncited", 1), ("range-out-of-bounds", 2)]
    wiki.post("/answers", {"answer": "Refunds take 9 days.", "claims": []}, 422)
    answer = wiki.answer(good, {"text": "Otters.", "unverified": True}, question="How long?", metadata={"k": [1]})
    assert [claim["status"] for claim in answer["claims"]] == ["verified", "unverified"]
    assert wiki.get(f"/answers/{answer['id']}") == answer


def test_support_through_a_claim_is_flattened_and_never_better(wiki):
    page = wiki.page("p", "Refunds take 30 days. ^[policy.md:3] Blank. ^[policy.md:2] Uncited.")
    sound, blank, uncited = (c["claim_id"] for c in page["claims"])
    [landed] = wiki.answer(claim("Refunds take 30 days.", claims=[sound]))["claims"]
    assert [(c["quote"], c["via_claim"]) for c in landed["citations"]] == [("Refunds take 30 days.", sound)]
    assert wiki.answer(claim("Blank.", claims=[blank]))["claims"][0]["reason"] == "span-blank"
    assert rules_of(wiki.answer(claim("Uncited.", claims=[uncited]), expect=422)["findings"]) == ["claim-uncited"]
    wiki.page("p", "Gift cards are final. ^[policy.md:4]")
    assert rules_of(wiki.answer(claim("Refunds.", claims=[sound]), expect=422)["findings"]) == ["claim-missing"]


def test_a_pin_verifies_no_sentence_and_hubs_need_none(wiki):
    page = wiki.page("p", "---\nsources: [policy.md]\ncolour: blue\n---\nRefunds take 30 days.")
    assert (page["status"], len(page["pins"]), rules_of(page["findings"])) == ("unverified", 1, ["claim-uncited"])
    assert [row["claim_id"] for row in wiki.audit("citations")] == [None]
    assert wiki.refused("---\nsources: [nothing.md]\n---\nText.") == ["source-missing"]
    for slug in ("index", "hubs/shop"):
        assert wiki.page(slug, "All about the shop.\n\n- [[p]] -- refunds")["findings"] == []


def test_wikilinks_resolve_by_slug_title_or_alias(wiki):
    wiki.page("queries/q1", "---\ntitle: What's a Refund?\naliases: [RFD]\n---\nRefunds. ^[policy.md:3]")
    links = (
        "[[q1]] [[queries/q1|x]] [[Whats a refund]] [[rfd#part]] [[p]] [[#here]] ![[logo.png]] `[[code]]` [[Gone|x]]"
    )
    [finding] = wiki.page("p", f"Refunds. ^[policy.md:3]\n\n## Related\n\n{links}")["findings"]
    assert "[[Gone|x]]" in finding["message"]


def test_archiving_a_page(wiki):
    [cited] = wiki.page("p", "Refunds take 30 days. ^[policy.md:3]")["claims"]
    wiki.call("DELETE", "/pages/p", 204)
    wiki.get("/pages/p", 404)
    assert wiki.search("refunds", kinds=["claim"]) == []
    wiki.answer(claim("Refunds.", claims=[cited["claim_id"]]), expect=422)
    assert wiki.audit("claims", "is_current") == [{"is_current": False}]
    assert wiki.page("p", "Refunds take 30 days. ^[policy.md:3]", 201, if_match=None)["revision"] == 2
    assert len(wiki.search("refunds", kinds=["claim"])) == 1
    assert {"page-archived", "page-restored"} < {row["event"] for row in wiki.audit("events")}


def test_statements_do_not_grow_with_citations(wiki, store):
    wiki.post("/sources", {"sources": [{"id": f"s{n}", "text": f"Fact {n}."} for n in range(103)]})

    numbers = iter(range(103))  # each claim is new to the judge

    def cost(size):
        with patch.object(psycopg.Cursor, "execute", autospec=True, side_effect=psycopg.Cursor.execute) as execute:
            wiki.page(f"p{size}", " ".join(f"Fact {n}. ^[s{n}:1]" for n in islice(numbers, size)))
        return execute.call_count

    assert cost(2) >= cost(1) == cost(100) > 10
