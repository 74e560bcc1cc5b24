"""When a source changes."""

import pytest

from tests.support.wikis import POLICY, claim, rules_of

PAGE = "Refunds take 30 days. ^[policy.md:3]\n\nGift cards are final. ^[policy.md:4]\n"
CHANGED = "Preface.\n" + POLICY.replace("30", "45")


@pytest.fixture(autouse=True)
def page(wiki):
    wiki.source("policy.md", POLICY)
    return wiki.page("p", PAGE)


def bindings(page):
    return [(c["version"], c["span"], c["quote"]) for claim in page["claims"] for c in claim["citations"]]


def test_promise_3_a_citation_never_changes_its_meaning(wiki, page):
    reply = wiki.source("policy.md", CHANGED)
    assert (reply["version"], reply["reanchored"], reply["stale"]) == (2, 1, 1)
    now = wiki.get("/pages/p")
    assert bindings(now) == bindings(page)
    stale, held = now["claims"]
    assert (now["status"], stale["reason"], stale["citations"][0]["current"]) == ("stale", "citation-stale", None)
    assert (held["status"], held["citations"][0]["current"]["span"]["start_line"]) == ("verified", 5)
    assert wiki.get("/sources/policy.md", v=1)["text"] == POLICY
    assert [hit["kind"] for hit in wiki.search("refunds")] == ["passage"]
    assert [hit["status"] for hit in wiki.search("refunds", kinds=["claim"], include=["stale"])] == ["stale"]
    assert wiki.audit("stale_claims", "quote") == [{"quote": "Refunds take 30 days."}]


def test_only_the_same_bytes_and_metadata_make_no_version(wiki):
    assert wiki.source("policy.md", POLICY, 200)["version"] == 1
    assert wiki.source("policy.md", POLICY, doi="10.1/x", published_at="2020")["version"] == 2
    assert wiki.get("/sources/policy.md")["published_at"] == "2020"
    assert wiki.statuses("p") == ["verified", "verified"]


def test_after_a_revert_old_citations_hold_again(wiki):
    wiki.source("policy.md", "Nothing.")
    assert wiki.statuses("p") == ["stale", "stale"]
    assert wiki.source("policy.md", POLICY)["version"] == 3
    assert wiki.statuses("p") == ["verified", "verified"]


def test_saving_again_does_not_repin(wiki, page):
    wiki.source("policy.md", CHANGED)
    saved = wiki.page("p", PAGE.replace("Gift cards are final", "Gift cards are always final") + "\n## End\n")
    assert bindings(saved) == bindings(page)
    assert [(f["rule"], f["severity"]) for f in saved["findings"]] == [("citation-stale", "warning")]


def test_a_new_marker_with_the_same_text_cites_the_current_version(wiki):
    wiki.source("policy.md", CHANGED)
    saved = wiki.page("p", "Refunds take 45 days. ^[policy.md:4]\n\n" + PAGE)
    assert [quote for _, _, quote in bindings(saved)] == [
        "Refunds take 45 days.",
        "Refunds take 30 days.",
        "Gift cards are final.",
    ]


def test_rewriting_a_stale_sentence_binds_it_afresh_and_says_so(wiki):
    wiki.source("policy.md", POLICY.replace("30", "45"))
    saved = wiki.page("p", PAGE.replace("30", "45"))
    assert (saved["status"], [version for version, _, _ in bindings(saved)]) == ("verified", [2, 1])
    assert "version 2" in saved["notices"][0]


def test_a_new_citation_of_an_old_version_must_still_hold(wiki):
    wiki.source("policy.md", CHANGED)
    [held] = wiki.answer(claim("There is no fee.", "doc://policy.md?v=1#L8"))["claims"]
    assert (held["status"], held["citations"][0]["current"]["version"]) == ("verified", 2)
    assert wiki.refused("Refunds take 30 days. ^[doc://policy.md?v=1#L3]") == ["citation-stale"]
    assert wiki.refused("Refunds take 30 days. ^[doc://policy.md?v=99999999999#L3]") == ["source-missing"]


def test_a_stale_pin_makes_the_page_stale_but_not_its_claims(wiki):
    wiki.page("q", "---\nsources: [policy.md]\n---\nGift cards are final. ^[policy.md:4]")
    wiki.source("policy.md", POLICY + "More.\n")
    assert (wiki.get("/pages/q")["status"], wiki.statuses("q")) == ("stale", ["verified"])


def test_archiving_a_source(wiki):
    wiki.call("DELETE", "/sources/policy.md", 204)
    wiki.get("/sources/policy.md", 404)
    assert (wiki.statuses("p"), wiki.search("refunds")) == (["stale", "stale"], [])
    assert wiki.refused(PAGE) == ["source-missing"] * 2
    assert rules_of(wiki.page("p", PAGE + "\n## End\n")["findings"], "warning") == ["citation-stale"] * 2
    assert wiki.get("/sources/policy.md", v=1)["status"] == "archived"
    assert "live again" in wiki.source("policy.md", POLICY)["notices"][0]
    assert (wiki.statuses("p"), len(wiki.search("refunds"))) == (["verified", "verified"], 2)


def test_a_reworded_sentence_keeps_its_binding_beside_a_new_one_with_the_same_marker(wiki):
    wiki.source("policy.md", "Preface.\n" + POLICY)
    saved = wiki.page("p", "Refunds take 30 days. ^[policy.md:4]\n\nAll gift cards are final. ^[policy.md:4]")
    assert [quote for _, _, quote in bindings(saved)] == ["Refunds take 30 days.", "Gift cards are final."]


def test_emphasis_is_no_rewrite(wiki):
    wiki.source("policy.md", POLICY.replace("30", "45"))
    assert wiki.page("p", PAGE.replace("30", "**30**"))["status"] == "stale"


def test_only_markdown_has_frontmatter(wiki):
    wiki.source("k.yaml", "---\nreplicas: 5\n---\nkind: x\n")
    wiki.page("q", "There are 5 replicas. ^[k.yaml]")
    wiki.source("k.yaml", "---\nreplicas: 9\n---\nkind: x\n")
    assert (wiki.statuses("q"), len(wiki.search("replicas"))) == (["stale"], 1)
