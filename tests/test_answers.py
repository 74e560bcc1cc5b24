"""Recording answers: coverage, prose, spans, what was retrieved, and retries."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite._core.answers import AnswerInput
from pincite._core.coverage import uncovered
from pincite._core.rules import RULES
from wikis import POLICY, claim, rules_of

REFUNDS, CARDS = "doc://policy.md#L3", "doc://policy.md#L4"
CLAIM = claim("Refunds take 30 days.", REFUNDS)


@pytest.fixture
def shop(wiki):
    wiki.source("policy.md", POLICY)
    return wiki


def faults(answer, *claims):
    return list(uncovered(AnswerInput(answer=answer, claims=[{"text": text} for text in claims]).draft()))


@pytest.mark.parametrize(
    "answer",
    [
        "Hi there! Thanks for asking. Refunds take 30 days. Is there anything else I can help with?",
        "Yes. According to the documents, refunds take 30 days. Let me know if you need more.",
        "You get your refund after 30 days. I don't know whether postage is included.",
        "## Refund times\n\nHere is what I found:\n\n- **Refunds** take 30 days [1].\n\nSources:\n[1] Policy, 2024",
        "Refunds take 30 days, but I’m not sure about weekends. I hope this helps!",
        "Refunds take 30 days. The provided context does not mention exchanges.",
        "\ufeffHello.\r\n\r\nRefunds take 30 days.\r\n",
    ],
)
def test_a_faithful_answer_is_covered(answer):
    assert faults(answer, "Refunds take 30 days.") == []


@pytest.mark.parametrize(
    "answer",
    [
        "Refunds take 30 days. Refunds are paid in cash.",
        "Refunds take 45 days.",
        "Refunds are paid in cash.",
        "Refunds do not take 30 days.",
        "Refunds take 30 days, and postage is free.",
        "Refunds take 30 days. Hello, postage is free.",
        "Refunds take 30 days. I don't know much, but postage is free.",
        "Refunds take 30 days.\n\n# Postage is free.",
        "Refunds take 30 days.\n\n| what | cost |\n|---|---|\n| postage | free |",
        "Refunds take 30 days.\n\n> Postage is free",
        "Refunds take 30 days. 运费全免。",
    ],
)
def test_an_added_assertion_is_uncovered(answer):
    assert [fault.rule.name for fault in faults(answer, "Refunds take 30 days.")] == ["answer-uncovered"]


def test_another_name_is_uncovered():
    assert faults("The waiver was signed by Eve.", "The waiver was signed by Dana.")
    assert not faults("The waiver was signed by Dana Scott.", "The waiver was signed by Dana.")


def test_the_rules_examples_and_a_policy_that_lowers_it(shop):
    rule = RULES["answer-uncovered"]
    assert shop.post("/answers", json.loads(rule.passing))["findings"] == []
    assert rules_of(shop.post("/answers", json.loads(rule.failing), 422)["findings"]) == [rule.name]
    shop.call("PUT", "", 200, json={"policy": {"severity": {rule.name: "warning"}}})
    assert rules_of(shop.post("/answers", json.loads(rule.failing))["findings"], "warning") == [rule.name]


def test_only_an_answer_that_asserts_nothing_may_have_no_claims(shop):
    assert shop.answer(answer="Sorry, I don't know.")["claims"] == []
    assert "answer-uncovered" in rules_of(shop.answer(answer="Postage is free.", expect=422)["findings"])


@pytest.mark.parametrize(
    "text",
    [
        "Sure! 😀\r\n\r\nRefunds take 30 days [1]. Gift cards are final [2].",
        "Refunds take 30 days.[1] Gift cards are final.[^2] Anything else?",
        "- Refunds take 30 days【1】\n- Gift cards are final [Source 2]\n\nSources:\n[1] policy.md\n[2] policy.md",
    ],
)
def test_prose_is_split_into_claims(shop, text):
    answer = shop.post(
        "/answers", {"answer": text, "refs": [REFUNDS, {"ref": "doc://policy.md", "quote": "are final"}]}
    )
    assert (answer["answer"], answer["status"]) == (text, "verified")
    found = [(c["text"].rstrip("."), c["citations"][0]["span"]["start_line"]) for c in answer["claims"]]
    assert found == [("Refunds take 30 days", 3), ("Gift cards are final", 4)]
    assert all(text[c["span"]["start"] :].startswith(c["text"][:15]) for c in answer["claims"])
    assert [item["ref"] for item in answer["retrieved"]] == [REFUNDS, "doc://policy.md"]


def test_prose_is_refused_at_the_claim_that_fails(shop):
    text = "Refunds take 30 days [1-2]. Gift cards are final [3]. `a[1]` is free."
    findings = shop.post("/answers", {"answer": text, "refs": [REFUNDS, CARDS]}, 422)["findings"]
    assert [(f["rule"], f["claim"]) for f in findings] == [("citation-malformed", 1), ("claim-uncited", 2)]
    assert (
        "[2]" in shop.post("/answers", {"answer": "Refunds take 30 days [1].", "refs": [REFUNDS, CARDS]})["notices"][0]
    )
    for body in ({}, {"refs": [], "claims": []}):
        assert "either" in shop.post("/answers", {"answer": "Hello."} | body, 422)["detail"]


def test_a_claims_span_must_fit_the_answer(shop):
    text = "😀 Refunds take 30 days."
    assert shop.answer(CLAIM | {"span": [2, 23]}, answer=text)["claims"][0]["span"] == {"start": 2, "end": 23}
    spans = {"range-out-of-bounds": {"start": 2, "end": 24}, "range-impossible": {"start": -1, "end": 5}}
    for rule, span in spans.items():
        [finding] = shop.answer(CLAIM, CLAIM | {"span": span}, answer=text, expect=422)["findings"]
        assert (finding["rule"], finding["claim"]) == (rule, 1)


def test_what_was_retrieved_is_audited_cited_or_not(shop):
    shop.source("memo.md", "Refunds take 90 days.")
    first = {"ref": REFUNDS, "score": 0.5, "retriever": "bm25", "retrieved_at": "2026-03-01T09:30:00Z"}
    answer = shop.answer(CLAIM, model="m1", retrieved=[first, "doc://memo.md?v=1", "doc://elsewhere"])
    assert "doc://elsewhere" in answer["notices"][0]
    assert shop.get(f"/answers/{answer['id']}")["retrieved"][0] == first | {"source_id": "policy.md", "version": 1}
    shop.retract("memo.md")
    rows = shop.audit("retrievals", "source_id, source_version, cited, model, reason", "true ORDER BY rank")
    assert [tuple(row.values()) for row in rows] == [
        ("policy.md", 1, True, "m1", None),
        ("memo.md", 1, False, "m1", "withdrawn"),
        ("elsewhere", None, False, "m1", None),
    ]
    assert shop.audit("answers_citing_retracted") == []
    assert "retrieved.0" in shop.answer(CLAIM, retrieved=["policy.md"], expect=422)["detail"]


def test_a_key_records_once_even_at_the_same_moment(shop):
    def send(text="Refunds take 30 days.", expect=201):
        body = {"answer": text, "claims": [CLAIM]}
        return shop.call("POST", "/answers", expect, json=body, headers={"Idempotency-Key": "k1"})

    send("Postage is free.", 422)
    with ThreadPoolExecutor(4) as pool:
        [name] = {reply["id"] for reply in pool.map(lambda _: send(), range(4))}
    send("A refund takes 30 days.", 409)
    shop.retract("policy.md")
    assert (send()["id"], send()["status"]) == (name, "retracted")
    assert shop.audit("answers", "answer_id") == [{"answer_id": name}]
