import pytest

from tests.support.wikis import POLICY, claim, rules_of

MEMO = "Furniture carries a levy.\nThe levy is 15%.\n"
PAGE = "Furniture carries a levy. ^[memo.md:1] Refunds take 30 days. ^[policy.md:3]"
EVERYTHING = {"include": ["stale", "unverified"]}


@pytest.fixture(autouse=True)
def page(wiki):
    wiki.source("policy.md", POLICY)
    wiki.source("memo.md", MEMO)
    return wiki.page("p", PAGE)


def test_promise_4_retraction_is_immediate(wiki, page):
    twice = wiki.answer(claim("A levy of 15%.", "doc://memo.md#L1", "doc://memo.md#L2"), question="Levy?")
    through = wiki.answer(claim("A levy.", claims=[page["claims"][0]["claim_id"]]))
    clean = wiki.answer(claim("Refunds take 30 days.", "doc://policy.md#L3"))
    assert len(wiki.search("levy")) == 2

    reply = wiki.retract("memo.md")
    assert (reply["pages"], set(reply["answers"]), reply["edges"]) == (["p"], {twice["id"], through["id"]}, [])
    assert wiki.search("levy", **EVERYTHING) == []
    assert wiki.refused("A levy. ^[memo.md]") == ["source-retracted"]
    assert rules_of(wiki.page("p", PAGE + "\n\n## End", 422)["findings"]) == ["source-retracted"]
    via = claim("A levy.", claims=[page["claims"][0]["claim_id"]])
    assert rules_of(wiki.answer(via, expect=422)["findings"]) == ["source-retracted"]
    assert wiki.statuses("p") == ["retracted", "verified"]
    assert [wiki.get(f"/answers/{a['id']}")["status"] for a in (twice, clean)] == ["retracted", "verified"]

    rows = wiki.audit("answers_citing_retracted")
    assert sorted(row["answer_id"] for row in rows) == sorted([twice["id"], through["id"]])
    assert {(row["source_id"], row["reason"]) for row in rows} == {("memo.md", "withdrawn")}
    wiki.page("p", "Refunds take 30 days. ^[policy.md:3]")
    assert wiki.audit("pages_citing_retracted", "revision, is_current") == [{"revision": 1, "is_current": False}]


def test_it_covers_every_version_and_the_same_bytes_under_any_id(wiki, make_wiki):
    wiki.source("copy.md", MEMO)
    copied = wiki.answer(claim("A levy.", "doc://copy.md#L1"))
    wiki.source("memo.md", MEMO + "More.\n")
    other = make_wiki()
    other.source("memo.md", MEMO)

    reply = wiki.retract("memo.md")
    assert (reply["sources"], reply["answers"]) == (["copy.md", "memo.md"], [copied["id"]])
    assert wiki.source("later.md", MEMO)["retracted"]
    assert wiki.source("memo.md", "Another levy text.")["retracted"]
    for ref in ("copy.md", "later.md", "memo.md", "doc://memo.md?v=1"):
        assert wiki.refused(f"A levy. ^[{ref}]") == ["source-retracted"]
    assert wiki.search("levy", **EVERYTHING) == []
    assert len(other.search("levy")) == 1
    assert "Reinstate memo.md" in wiki.reinstate("copy.md", 409)["detail"]


def test_a_reinstatement_undoes_it_and_both_stay_on_record(wiki):
    wiki.answer(claim("A levy.", "doc://memo.md#L1"))
    wiki.reinstate("memo.md", 409)
    wiki.retract("memo.md")
    wiki.retract("memo.md", 200)
    assert wiki.reinstate("memo.md")["pages"] == ["p"]
    assert (wiki.statuses("p"), len(wiki.search("levy"))) == (["verified", "verified"], 2)
    assert wiki.audit("answers_citing_retracted") == []
    assert wiki.audit("retractions", "reason, reinstatement_reason AS undone") == [
        {"reason": "withdrawn", "undone": "cleared"}
    ]


def test_a_reissue_is_citable_and_old_citations_stay_retracted(wiki):
    wiki.retract("memo.md")
    wiki.source("memo.md", MEMO, 409, reissue=True)
    wiki.source("memo.md", MEMO, 409, reissue=True, title="Same bytes")
    assert not wiki.source("memo.md", MEMO.replace("15", "10"), reissue=True)["retracted"]
    assert not wiki.source("memo.md", MEMO.replace("15", "12"))["retracted"]
    assert wiki.page("q", "The levy is 12%. ^[memo.md:2]")["status"] == "verified"
    assert wiki.statuses("p") == ["retracted", "verified"]
    assert wiki.page("p", PAGE.replace("memo.md:1", "doc://memo.md?v=3#L1"))["status"] == "verified"
    assert wiki.source("memo.md", MEMO)["retracted"]


def test_uncited_sentences_of_a_page_that_pins_it_are_not_served(wiki):
    wiki.page("q", "---\nsources: [memo.md]\n---\nSofas carry a surcharge.")
    assert len(wiki.search("sofas", **EVERYTHING)) == 1
    assert wiki.retract("memo.md")["pages"] == ["p", "q"]
    assert (wiki.get("/pages/q")["status"], wiki.search("sofas", **EVERYTHING)) == ("retracted", [])


def test_a_correction_that_was_uploaded_without_the_flag_can_still_be_reissued(wiki):
    wiki.retract("memo.md")
    assert wiki.source("memo.md", "No levy.")["retracted"]
    assert not wiki.source("memo.md", "No levy.", reissue=True)["retracted"]
    assert wiki.statuses("p") == ["retracted", "verified"]


def test_an_upload_cannot_retract_another_source(wiki):
    wiki.retract("memo.md")
    assert "policy.md" in wiki.source("memo.md", POLICY, 409)["detail"]
    assert wiki.statuses("p") == ["retracted", "verified"]
