"""From sources to pages."""

import pytest

from pincite._schemas.compiling import CompileInput
from pincite._store.cite.scorer import Scorer
from pincite._store.compiling import runs
from pincite._store.reports.verification import verify
from tests.store.compiling.shop import FAQ, POLICY, assert_export_lints_clean, compiled, markdown, quotes, stock
from tests.support.callers import ADMIN
from tests.support.documents import pdf
from tests.support.logs import checkpoint

REFUNDS = """\
---
title: "Refunds"
sources:
- "faq.md"
- "policy.md"
confidence: high
provenanceState: merged
contradictedBy: []
---

# Refunds

Gift cards cannot be returned. ^[doc://faq.md?v=1#char=12,42]

## Details

Sale items are exchanged for store credit. ^[doc://faq.md?v=1#char=43,85]
Customers may return unused goods within 30 days of delivery. ^[doc://policy.md?v=1#L3]
Refunds go to the original means of payment. ^[doc://policy.md?v=1#L4]

## Related

- [[shipping|Shipping]]
"""


def test_a_page_is_written_from_all_its_sources(wiki, writer, cli, tmp_path):
    report = compiled(stock(wiki))
    assert (report.landed, report.dropped, report.added) == (["index", "refunds", "shipping"], [], 6)
    assert report.tokens == sum(writer.spent) and report.is_complete
    assert markdown(wiki, "refunds") == REFUNDS
    assert all(cited == [text] for text, cited in quotes(wiki, "refunds").items())
    assert "provenanceState: extracted" in markdown(wiki, "shipping")
    assert markdown(wiki, "index") == "# Index\n\n- [[refunds|Refunds]]\n- [[shipping|Shipping]]\n"
    assert_export_lints_clean(wiki, cli, tmp_path)
    assert verify(wiki.store, ADMIN, wiki.name, checkpoint(wiki)).problems == []


def test_history_shows_the_model(wiki, writer):
    compiled(stock(wiki))
    assert [(page["slug"], page["model"]) for page in wiki.get("/pages")["items"]] == [
        ("index", None),
        ("refunds", "rote"),
        ("shipping", "rote"),
    ]
    assert wiki.get("/receipts/refunds")["record"]["content"]["model"] == "rote"
    assert wiki.audit("events", "detail", "subject = 'refunds'") == [{"detail": {"revision": 1, "model": "rote"}}]


def test_the_order_of_the_sources_does_not_matter(wiki, make_wiki, writer):
    other = make_wiki()
    other.source("faq.md", FAQ)
    other.source("policy.md", POLICY)
    compiled(stock(wiki), calls=1)
    compiled(other, calls=8)
    assert [markdown(wiki, slug) == markdown(other, slug) for slug in ("refunds", "shipping", "index")] == [True] * 3


def test_one_concept_under_several_names_is_one_page(wiki, writer):
    stock(wiki).source("a.md", "# The refund\n\nRefunds need a receipt.\n")
    wiki.source("b.md", "# Money back\n\nCash is paid back in the shop.\n\n# C++\n\nIt compiles slowly to code.\n")
    wiki.source("c.md", "# C#\n\nThe runtime collects garbage.\n\n# Index\n\nPrices follow the retail index.\n")
    writer.synonyms = [{"Money back", "Refunds"}]
    assert compiled(wiki).landed == ["c", "index", "index-2", "refunds", "shipping"]
    assert {"Refunds need a receipt.", "Cash is paid back in the shop."} < set(quotes(wiki, "refunds"))


def test_a_long_source_is_read_whole_in_parts(wiki, writer):
    facts = [f"Crate {number} holds {number + 7} jars of honey." for number in range(400)]
    wiki.source("long.md", "# Crates\n\n" + "\n\n".join(facts) + "\n")
    assert compiled(wiki).dropped == []
    assert writer.tasks().count("read") > 1 and max(writer.spent) < 4_000
    assert list(quotes(wiki, "crates")) == facts


def test_the_lowest_confidence_is_the_pages_and_the_hold_policy_applies(make_wiki, writer):
    wiki = stock(make_wiki(policy={"hold": ["low-confidence"]}))

    def unsure(call):
        if call.task == "read" and "faq.md" in call.text:
            return {"concepts": [{"name": "Refunds", "passages": [1], "confidence": 0.2}]}
        return None

    writer.fault = unsure
    report = compiled(wiki)
    assert (report.held, report.landed) == (["refunds"], ["index", "shipping"])
    assert "[[refunds" not in markdown(wiki, "shipping") + markdown(wiki, "index")
    writer.tasks()
    assert (compiled(wiki).held, writer.tasks()) == (["refunds"], [])
    [draft] = wiki.get("/reviews")["items"]
    page = wiki.post(f"/reviews/{draft['id']}/approve", {}, 200)
    assert page["model"] == draft["model"] == "rote" and "confidence: low" in page["markdown"]
    assert (compiled(wiki).landed, writer.tasks()) == (["index"], [])


CONTRACTS = {
    "pdf-archive": ("Refunds.pdf", lambda text: pdf(text.replace("\n", "\n\n")), {}),
    "captured-html": (
        "Refunds.html",
        lambda text: "".join(f"<p>{line}</p>" for line in text.splitlines()),
        {"url": "https://example.com/terms", "captured_at": "2026-03-01"},
    ),
    "document-vault": ("Refunds.md", str, {}),
    "code-paths": ("Refunds.txt", str, {}),
}


@pytest.mark.parametrize("contract", CONTRACTS)
def test_each_contracts_pins_are_written_and_kept_up(make_wiki, writer, contract, cli, tmp_path):
    wiki, (name, as_file, details) = make_wiki(contract=contract), CONTRACTS[contract]
    facts = ["Refunds take 30 days.", "Gift cards are final."]
    for version in (facts, ["Sale items are exchanged.", *facts]):
        wiki.source(name, as_file("\n".join(version)), **details)
        report = compiled(wiki)
        assert report.is_complete and not report.dropped, report
        [slug] = set(report.landed) - {"index"}
        assert quotes(wiki, slug) == {fact: [fact] for fact in version}
    assert_export_lints_clean(wiki, cli, tmp_path)


def test_what_the_contract_cannot_pin_is_not_paid_for(make_wiki, writer):
    report = compiled(stock(make_wiki(contract="pdf-archive")))
    assert writer.calls == [] and ["not a PDF" in notice for notice in report.notices] == [True, True]


def test_a_dry_run_calls_no_model_keeps_nothing_and_estimates_the_tokens(wiki, writer):
    before = stock(wiki).row_counts()
    planned = runs.plan(wiki.store, ADMIN, wiki.name, CompileInput())
    assert (planned.plan.read, writer.calls, wiki.row_counts()) == (["faq.md", "policy.md"], [], before)
    assert 0.3 < compiled(wiki).tokens / planned.tokens < 1.5
    planned = runs.plan(wiki.store, ADMIN, wiki.name, CompileInput())
    assert (planned.tokens, planned.unchanged) == (0, ["refunds", "shipping"])


def test_without_a_model_the_command_says_how_to_set_one_up(wiki, cli):
    ran = cli("compile", stock(wiki).name)
    assert ran.status == 2 and "Set PINCITE_LLM to its name and PINCITE_LLM_URL" in ran.err
    assert cli("compile", wiki.name, "--dry-run", as_json=True).json["tokens"] > 0


def test_with_the_judge_off_the_rules_still_apply(make_wiki, writer):
    wiki = stock(make_wiki(policy={"severity": {"claim-unsupported": "off"}}))
    claims = ["Unused goods may be returned within 30 days.", "Unused goods may be returned within 90 days."]
    writer.fault = lambda call: (
        {"claims": [{"text": text, "evidence": [2]} for text in claims]}
        if "faq.md" in call.text and call.task == "write"
        else None
    )
    report = compiled(wiki)
    assert list(quotes(wiki, "refunds")) == claims[:1] and [each.text for each in report.dropped] == claims[1:]
    assert "only the rules" in report.notices[0]


def test_names_that_are_far_apart_are_not_joined_whatever_the_model_says(wiki, writer, model):
    stock(wiki).source("b.md", "# Money back\n\nCash is paid back in the shop.\n\n# Privacy\n\nWe keep no cookies.\n")
    writer.synonyms = [{"Money back", "Refunds", "Privacy"}]
    assert compiled(wiki).landed == ["index", "privacy", "refunds", "shipping"]


@pytest.mark.parametrize(
    ("section", "heading"), [("3", "Details"), ("#3", "Details"), ("Within 3 days", "Details"), ("In 2019", "In 2019")]
)
def test_a_passages_number_or_an_amount_is_no_heading(wiki, writer, section, heading):
    wiki.source("policy.md", "## Shipping\n\nDelivery takes 3 days.\nIn 2019 the fee was dropped.\n")

    def fault(call):
        if call.task == "write":
            return {"claims": [claim | {"section": section} for claim in writer.honest(call)["claims"]]}
        return None

    writer.fault = fault
    compiled(wiki)
    assert f"\n## {heading}\n" in markdown(wiki, "shipping")


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("30-day returns", "Returns"),
        ("Returns within 30 days", "Returns"),
        ("Orders over $50", "Orders"),
        ("15% restocking fee", "Restocking fee"),
        ("5G networks", "5G networks"),
        ("ISO 9001", "ISO 9001"),
        ("25-hydroxyvitamin D", "25-hydroxyvitamin D"),
        ("C#", "C#"),
    ],
)
def test_a_title_has_no_amount_that_could_go_out_of_date(wiki, writer, name, title):
    wiki.source("policy.md", f"## {name}\n\nThe desk keeps a list.\n")
    compiled(wiki)
    assert f"|{title}]]" in markdown(wiki, "index")


def test_sentences_that_would_run_together_are_kept_apart(wiki, writer):
    items = ["Delivery costs 4 €", "gift wrap costs 2 €", "iPhone setup costs 9 €", "let fee = 3;", "let tax = 1;"]
    items += ["The desk sells maps, pens, etc.", "cards come as a List<string>"]
    wiki.source("fees.md", "## Fees\n\n" + "".join(f"- {item}\n" for item in items))
    report = compiled(wiki)
    assert (report.is_complete, report.dropped, len(quotes(wiki, "fees"))) == (True, [], len(items))


def test_a_claim_is_not_patched_together_from_stray_words_though_the_judge_would_pass_it(wiki, writer, monkeypatch):
    monkeypatch.setattr(Scorer, "rerank", lambda self, claim, texts: [1.0] * len(texts))
    wiki.source("zinc.md", "## Zinc\n\nOysters are rich in zinc. Doses were doubled.\n\nEach cold was shorter.\n")
    known = "Zinc doses strengthen immune cells against winter cold viruses."
    joined = "Doubled doses of zinc made each cold shorter."
    claims = [{"text": text, "evidence": [1]} for text in (known, joined)]
    writer.fault = lambda call: {"claims": claims} if call.task == "write" else None
    assert [each.text for each in compiled(wiki).dropped] == [known] and list(quotes(wiki, "zinc")) == [joined]
