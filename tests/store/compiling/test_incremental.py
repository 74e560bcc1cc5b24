"""Later runs write only what has changed, and never over a person."""

import re

import pytest

from tests.store.compiling.shop import (
    FAQ,
    POLICY,
    assert_export_lints_clean,
    cited_lines,
    compiled,
    markdown,
    quotes,
    stock,
)

RETURNS = "Customers may return unused goods within 30 days of delivery."


@pytest.fixture
def shop(wiki, writer):
    compiled(stock(wiki))
    writer.tasks()
    return wiki


def assert_settled(wiki, writer):
    writer.tasks()
    report = compiled(wiki)
    assert (report.landed, report.tokens, writer.tasks(), report.is_complete) == ([], 0, [], True)


def test_a_second_run_calls_no_model_and_writes_nothing(shop, writer):
    before = shop.row_counts()
    report = compiled(shop)
    assert (report.unchanged, report.tokens, writer.calls) == (["index", "refunds", "shipping"], 0, [])
    assert shop.row_counts() == before | {"compile_runs": 2} and before["compile_replies"] == 0


def test_only_the_claim_on_a_changed_sentence_is_written_again(shop, writer, cli, tmp_path):
    before = cited_lines(shop, "refunds"), cited_lines(shop, "shipping")
    shop.source("policy.md", POLICY.replace("30 days", "60 days"))
    report = compiled(shop)
    assert (report.added, report.removed, report.landed) == (1, 1, ["refunds"])
    [evidence] = [call.given["evidence"] for call in writer.calls if call.task == "write"]
    assert [item["text"] for item in evidence] == [RETURNS.replace("30", "60")] and writer.tasks() == ["read", "write"]
    after = cited_lines(shop, "refunds")
    assert [line for line in after if "60 days" not in line] == [line for line in before[0] if "30 days" not in line]
    assert cited_lines(shop, "shipping") == before[1]
    assert all(cited == [text] for slug in ("refunds", "shipping") for text, cited in quotes(shop, slug).items())
    assert_export_lints_clean(shop, cli, tmp_path)
    assert_settled(shop, writer)


def test_a_new_sentence_where_an_old_one_stood_cites_its_own_text(shop, writer, cli, tmp_path):
    before = cited_lines(shop, "refunds")
    shop.source("policy.md", POLICY.replace("Customers may", "Receipts are kept for a year.\nCustomers may"))
    assert compiled(shop).added == 1
    assert set(before) < set(cited_lines(shop, "refunds"))
    assert all(cited == [text] for text, cited in quotes(shop, "refunds").items())
    assert_export_lints_clean(shop, cli, tmp_path)


def test_text_that_only_moves_needs_no_model(shop, writer):
    refunds, shipping = POLICY.split("## Shipping")
    shop.source("policy.md", f"## Shipping{shipping}\n{refunds}")
    shop.post("/renames", {"moves": {"faq.md": "help/questions and answers.md"}}, (200, 201))
    before = cited_lines(shop, "refunds")
    assert compiled(shop).is_complete and writer.calls == []
    assert cited_lines(shop, "refunds") == before and quotes(shop, "refunds")


@pytest.mark.parametrize("how", ["retracted", "archived", "superseded"])
def test_a_withdrawn_sources_claims_go_and_come_back_with_it(shop, writer, how, cli, tmp_path):
    shipping = cited_lines(shop, "shipping")
    withdraw, bring_back = {
        "retracted": (lambda: shop.retract("policy.md"), lambda: shop.reinstate("policy.md")),
        "archived": (lambda: shop.call("DELETE", "/sources/policy.md", 204), lambda: shop.source("policy.md", POLICY)),
        "superseded": (
            lambda: shop.source("new.md", "# Notes\n", supersedes="policy.md"),
            lambda: shop.call("DELETE", "/sources/new.md", 204),
        ),
    }[how]
    withdraw()
    report = compiled(shop)
    assert (report.landed, report.archived, report.removed, writer.calls) == (["index", "refunds"], ["shipping"], 4, [])
    assert len(quotes(shop, "refunds")) == 2 and "policy.md" not in markdown(shop, "refunds")
    assert "shipping" not in markdown(shop, "refunds") + markdown(shop, "index")
    assert_export_lints_clean(shop, cli, tmp_path)
    assert_settled(shop, writer)

    bring_back()
    compiled(shop)
    assert (
        "read" not in writer.tasks() and len(quotes(shop, "refunds")) == 4 and cited_lines(shop, "shipping") == shipping
    )


def test_a_claim_that_another_source_bears_out_keeps_its_words(shop, writer):
    shop.source("terms.md", f"# Refunds\n\n{RETURNS}\n")
    assert compiled(shop).added == 0
    writer.tasks()
    shop.retract("policy.md")
    compiled(shop)
    assert f"{RETURNS} ^[doc://terms.md?v=1#L3]" in cited_lines(shop, "refunds") and writer.calls == []


def test_where_any_change_makes_a_citation_stale_unchanged_claims_are_cited_again(make_wiki, writer):
    wiki = stock(make_wiki(policy={"on_source_change": "file"}))
    compiled(wiki)
    before = quotes(wiki, "shipping")
    wiki.source("policy.md", POLICY.replace("30 days", "60 days"))
    assert (compiled(wiki).added, quotes(wiki, "shipping")) == (1, before)


def edit(wiki, slug, change):
    wiki.page(slug, change(markdown(wiki, slug)))
    return markdown(wiki, slug)


def test_a_change_to_an_edited_page_is_held_and_keeps_the_edit(shop, writer):
    remark = "Ask the **desk** if in doubt.\n\n```\n## Details\n```\n\n## Details"
    edited = edit(
        shop,
        "refunds",
        lambda page: (
            page.replace("## Details", remark)
            .replace("---\n", "---\nowner: Legal # until May\n", 1)
            .replace("\n", "\r\n")
        ),
    )
    assert_settled(shop, writer)
    shop.source("policy.md", POLICY.replace("30 days", "60 days"))
    assert (compiled(shop).held, markdown(shop, "refunds")) == (["refunds"], edited)
    assert_settled(shop, writer)

    shop.source("faq.md", FAQ + "Refunds need a receipt.\n")
    compiled(shop)
    [draft] = shop.get("/reviews")["items"]
    assert draft["modes"] == ["edited"]
    page = shop.post(f"/reviews/{draft['id']}/approve", {}, 200)
    assert remark.replace("\n", "\r\n") in page["markdown"] and "owner: Legal" in page["markdown"]
    assert page["markdown"].startswith("---\r\n# until May\r\n")
    assert [claim["text"] for claim in page["claims"] if claim["status"] != "verified"] == [
        "Ask the **desk** if in doubt."
    ]
    assert "60 days" in page["markdown"] and "30 days" not in page["markdown"] and "a receipt" in page["markdown"]
    assert {pin["status"] for pin in page["pins"]} == {"verified"}
    assert_settled(shop, writer)

    shop.retract("faq.md")
    assert compiled(shop).held == ["refunds"]
    page = shop.post(f"/reviews/{shop.get('/reviews')['items'][0]['id']}/approve", {}, 200)
    assert "faq.md" not in page["markdown"]


def test_what_a_reviewer_rejects_or_a_person_deletes_is_not_offered_again(shop, writer):
    edit(shop, "refunds", lambda page: "".join(line for line in page.splitlines(True) if "Sale items" not in line))
    shop.source("policy.md", POLICY.replace("30 days", "60 days"))
    compiled(shop)
    [draft] = shop.get("/reviews")["items"]
    assert "Sale items" not in shop.get(f"/reviews/{draft['id']}")["text"]
    shop.post(f"/reviews/{draft['id']}/reject", {"reason": "Not yet."}, 200)
    assert_settled(shop, writer)
    assert shop.get("/reviews")["items"] == []

    # A later draft cannot keep the stale sentence, so it must not lose the fact.
    shop.source("faq.md", FAQ + "Refunds need a receipt.\n")
    compiled(shop)
    text = shop.get(f"/reviews/{shop.get('/reviews')['items'][0]['id']}")["text"]
    assert [words in text for words in ("30 days", "60 days", "a receipt", "Sale items")] == [False, True, True, False]


def test_a_concept_is_matched_to_a_persons_page_and_index(wiki, writer):
    stock(wiki).page("help/money", f"---\naliases: [Refund]\n---\n# Getting money back\n\n{RETURNS} ^[policy.md:3]\n")
    wiki.page("index", "Start with [[help/money]].\n")
    report = compiled(wiki)
    assert (report.held, report.landed) == (["help/money", "index"], ["shipping"])
    texts = [wiki.get(f"/reviews/{draft['id']}")["text"] for draft in wiki.get("/reviews")["items"]]
    assert texts[0].count(RETURNS) == 1 and "Gift cards" in texts[0]
    assert texts[1] == "Start with [[help/money]].\n\n## More pages\n\n- [[shipping|Shipping]]\n"


def test_a_page_that_somebody_archived_stays_so(shop, writer):
    shop.call("DELETE", "/pages/shipping", 204)
    shop.source("policy.md", POLICY + "Express delivery costs $9.\n")
    report = compiled(shop)
    assert "shipping" not in report.landed and "was archived" in report.notices[0]
    assert "[[shipping" not in markdown(shop, "refunds")


def test_an_edit_while_the_model_writes_is_not_overwritten(shop, writer):
    shop.source("faq.md", FAQ + "Refunds need a receipt.\n")

    def edit_meanwhile(call):
        if call.task == "write":
            edit(shop, "refunds", lambda page: page + "\n<!-- mine -->\n")

    writer.fault = edit_meanwhile
    assert compiled(shop).refused == ["refunds"] and "<!-- mine -->" in markdown(shop, "refunds")
    writer.tasks()
    assert (compiled(shop).held, writer.tasks()) == (["refunds"], [])


def test_again_offers_only_what_no_claim_cites(wiki, writer):
    writer.fault = lambda call: {"claims": writer.honest(call)["claims"][:1]} if call.task == "write" else None
    compiled(stock(wiki))
    before = cited_lines(wiki, "refunds")
    writer.fault = lambda call: None
    assert compiled(wiki, again=True).added == 4 and set(before) < set(cited_lines(wiki, "refunds"))


def test_again_reads_once_more_where_no_concept_was_found(wiki, writer):
    writer.fault = lambda call: {"concepts": []} if "Gift cards" in call.text else None
    assert "found no concept" in compiled(stock(wiki)).notices[0]
    writer.fault = lambda call: None
    assert_settled(wiki, writer)
    assert (compiled(wiki, again=True).added, writer.tasks()) == (2, ["read", "write"])


def test_a_name_whose_number_has_changed_is_not_offered_or_handed_on(wiki, writer):
    def name_by_standard(call):
        if call.task == "read":
            [name] = call.given.get("known_concepts") or re.findall(r"ISO \d+", call.text)
            return {"concepts": [{"name": name, "passages": [1]}]}
        return None

    writer.fault = name_by_standard
    for number in (9001, 14001):
        wiki.source("audit.md", f"The plant follows ISO {number}. Audits are yearly.\n")
        assert compiled(wiki).is_complete
    assert list(quotes(wiki, "iso-14001")) == ["The plant follows ISO 14001."]
    assert "14001." not in markdown(wiki, "iso-9001")
