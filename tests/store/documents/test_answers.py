"""Recording answers: coverage, prose, spans, what was retrieved, and retries."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite._core.inputs.answers import AnswerInput
from pincite._core.model.errors import TooLarge
from pincite._core.rules.meaning.answer_uncovered.coverage import uncovered
from pincite._core.rules.registry import all_rules
from tests.support.wikis import POLICY, claim, rules_of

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
    assert [fault.rule for fault in faults(answer, "Refunds take 30 days.")] == ["answer-uncovered"]


@pytest.mark.parametrize(
    "added",
    [
        "Got it. Thanks, Dana! That's all I could find.",
        "No information about exchanges was found. The policy doesn't say whether postage is included.",
        "As for exchanges, I don't know. I'm not 100% sure. This is not legal advice.",
        "Let me know if you'd like more, such as how to apply. If you want, I can look into exchanges.",
        "Would you like to know more about shipping, returns, or exchanges? If it is damaged, shall I look?",
        "Ich hoffe, das hilft. 希望对你有帮助！",
        "(Source: policy.md)\n\n*Sources: policy.md, faq.md*\n\nBest regards,\nSupport Team",
        "\n\n## How exchanges are handled\n\nThe key points are:\n\n- Refunds take 30 days (see policy.md, line 3).",
        "\n\nRefunds are quick:\n\n| What is sent | Time |\n|---|---|\n| Refunds | 30 days |",
        "\n\nQuellen:\n[1] Lee et al. Cats are nocturnal.",
        "\n\n[^1]: policy.md, line 3.",
        "No, they do not.",
        "Sadly I don't know. The answer is not in the provided context. Thanks for asking, we appreciate it.",
        "\n\nThe process is simple:\n\n## Total cost 2024",
        "TL;DR: refunds take thirty days.",
    ],
)
def test_talk_and_layout_assert_nothing(added):
    assert faults(f"Refunds take 30 days. {added}", "Refunds take 30 days.") == []


@pytest.mark.parametrize(
    "added",
    [
        "\n\nPostage is free:\n\n- Refunds take 30 days",
        "\n\n## The owner was arrested",
        "\n\n**Refunds take 90 days**",
        "\n\n| Postage is free | x |\n|---|---|\n",
        "\n\n```\nPostage is free.\n```",
        "\n\nSources:\n[1] policy.md. The owner was arrested.",
        "Did you know that postage is free?",
        "Postage is free, isn't it?",
        "I don't know why the owner stole $5 million.",
        "I don't know much and postage is free.",
        "Let me explain: postage is free.",
        "I'm happy to say that postage is free.",
        "Thanks for waiting, postage is free.",
        "Feel free to return opened items.",
        "If you have any damaged items, we replace them.",
        "We do not have stores in France.",
        "No details were kept.",
        "Refunds never take 30 days.",
        "Exchanges take 30 days.",
        "Refunds take 30 weeks.",
    ],
)
def test_an_assertion_cannot_hide_in_talk_or_layout(added):
    [fault] = faults(f"Refunds take 30 days. {added}", "Refunds take 30 days.")
    assert not fault.lenient


@pytest.mark.parametrize(
    "answer",
    [
        "Dana signed the waiver under Rule R-5.",
        "Eve signed the waiver under Rule R-4.",
        "Dana never signed the waiver under Rule R-4.",
        "Dana signed the waiver under Rule R-4 and backdated it.",
        "Dana signed the waiver (it was backdated) under Rule R-4.",
        "Dana signed the waiver under Rule R-4. Dana backdated the waiver.",
    ],
)
def test_a_near_copy_may_not_depart_from_its_claims(answer):
    [fault] = faults(answer, "Dana signed the waiver", "Waiver7 falls under R-4")
    assert not fault.lenient


def test_a_small_count_that_no_claim_has_is_a_warning_unless_they_have_another():
    assert [fault.lenient for fault in faults("Two rules apply to Dana.", "Rules A and B apply to Dana.")] == [True]
    assert [fault.lenient for fault in faults("Two rules apply to Dana.", "Three rules apply to Dana.")] == [False]


@pytest.mark.parametrize("sentence", ["Go. ", "- a\n", "好。"])
def test_an_endless_answer_is_refused_unparsed(sentence):
    with pytest.raises(TooLarge, match="lines and full stops"):
        AnswerInput(answer=sentence * 500_000, claims=[]).draft()


def test_a_list_item_that_ends_in_a_question_is_still_a_claim():
    [item] = AnswerInput(answer="- Postage is free. Anything else? [1]", refs=[REFUNDS]).draft().claims
    assert item.markers


def test_another_name_is_uncovered():
    assert faults("The waiver was signed by Eve.", "The waiver was signed by Dana.")
    assert not faults("The waiver was signed by Dana Scott.", "The waiver was signed by Dana.")


def test_the_rules_examples_and_a_policy_that_lowers_it(shop):
    rule = all_rules()["answer-uncovered"]
    assert shop.post("/answers", json.loads(rule.examples.passing))["findings"] == []
    assert rules_of(shop.post("/answers", json.loads(rule.examples.failing), 422)["findings"]) == [rule.name]
    shop.call("PUT", "", 200, json={"policy": {"severity": {rule.name: "warning"}}})
    assert rules_of(shop.post("/answers", json.loads(rule.examples.failing))["findings"], "warning") == [rule.name]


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
