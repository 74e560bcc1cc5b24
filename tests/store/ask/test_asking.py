"""`ask` with no language model, and the verdict that it shares with search."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite._core.search.extracts import extracts
from pincite._core.search.questions import subject
from pincite._models.embedder import Embedder
from pincite._store.ask import quoting
from pincite._store.documents import answers
from pincite._store.search import vectors
from tests.support.callers import new_token
from tests.support.wikis import rules_of

SHOP = {
    "refunds.md": "# Refund policy\n\nItems may be returned within 30 days.\nRefunds are paid in 5 business days.\n",
    "shipping.md": "# Shipping\n\nStandard shipping costs $4.99. Orders over $50 ship free.\n",
    "security.md": "Passwords have at least 12 characters. They are rotated every 90 days.\n",
}
ANSWERED = {
    "How long do refunds take?": "Refunds are paid in 5 business days.",
    "How much does shipping cost?": "Standard shipping costs $4.99.",
    "Hello, could you tell me how often a password is rotated?": "They are rotated every 90 days.",
}
REFUSED = [
    "Who wrote Hamlet?",
    "How many days are in a leap year?",
    "Is there a student discount on orders?",
    "?",
    "the",
]


def ask(wiki, question, **params):
    return wiki.post("/ask", {"question": question}, 200, **params)


def texts(asked):
    return [claim["text"] for claim in asked["claims"]]


def sufficient(wiki, query, **options):
    return wiki.post("/search", {"query": query, **options}, 200)["sufficient"]


def fill(wiki, sources):
    wiki.post("/sources", {"sources": [{"id": name, "text": text} for name, text in sources.items()]}, (200, 201))
    if wiki.store.embedder.settings:
        list(vectors.drain(wiki.store, wiki.name))
    return wiki


@pytest.fixture(params=["keywords", "model", "narrow model"])
def any_embedder(request, monkeypatch):
    if request.param != "keywords":
        request.getfixturevalue("model")
    if request.param == "narrow model":
        # As with E5, no two texts have a cosine much below 0.75.
        checked = Embedder._checked
        monkeypatch.setattr(
            Embedder,
            "_checked",
            lambda *given: [[*(vector / 2), 0.75**0.5] + 0 * vector[:1] for vector in checked(*given)],
        )


def test_a_wiki_of_three_documents(any_embedder, wiki):
    fill(wiki, SHOP)
    for question, sentence in ANSWERED.items():
        assert sentence in texts(ask(wiki, question)), question
        assert sufficient(wiki, question)
    for question in REFUSED:
        assert ask(wiki, question)["refused"], question
        assert not sufficient(wiki, question)


def test_the_answer_is_recorded_with_its_trail(wiki):
    asked = ask(fill(wiki, SHOP), "How much does shipping cost?")
    stored = wiki.get(f"/answers/{asked['id']}")
    assert (asked["refused"], asked["status"], asked["model"]) == (False, "verified", None)
    assert (stored["question"], stored["answer"]) == ("How much does shipping cost?", "Standard shipping costs $4.99.")
    [claim] = stored["claims"]
    assert claim["span"] == {"start": 0, "end": 30}
    assert claim["citations"][0]["quote"] == claim["text"]
    assert [(row["source_id"], row["retriever"]) for row in stored["retrieved"]] == [("shipping.md", "pincite bm25")]


def test_a_refusal_is_recorded_and_a_dry_run_is_not(wiki):
    before = fill(wiki, SHOP).row_counts()
    assert ask(wiki, "Who wrote Hamlet?", dry_run=True)["refused"]
    assert ask(wiki, "How long do refunds take?", dry_run=True)["claims"]
    assert wiki.row_counts() == before
    asked = ask(wiki, "Who wrote Hamlet?")
    assert (asked["reason"], asked["id"], asked["claims"]) == ("insufficient-evidence", None, [])
    [row] = wiki.audit("refusals")
    assert (row["document_kind"], row["question"]) == ("answer", "Who wrote Hamlet?")
    assert rules_of(row["findings"]) == ["insufficient-evidence"]


def test_a_retry_records_once_and_a_reader_may_not_ask(wiki):
    def send(expect, question="How long do refunds take?", **headers):
        return wiki.call("POST", "/ask", expect, json={"question": question}, headers=headers)

    key = {"Idempotency-Key": "k"}
    fill(wiki, SHOP)
    assert send(200, **key)["id"] == send(200, **key)["id"]
    assert len(wiki.get("/answers")["items"]) == 1
    send(409, "How much does shipping cost?", **key)
    send(403, Authorization=f"Bearer {new_token(wiki.store, 'reader', None, 'r')[1]}")
    send(422, " ")


def test_the_verdict_does_not_depend_on_the_limit(model, wiki):
    notes = {f"note{n}": f"Refund request {n} was logged by the help desk." for n in range(30)}
    fill(wiki, SHOP | notes)
    for n in range(12):
        wiki.retract(f"note{n}")
    for question in (*ANSWERED, *REFUSED, "Who logged refund request 3?"):
        verdicts = {sufficient(wiki, question, limit=n, mode=mode) for n in (1, 100) for mode in ("hybrid", "dense")}
        assert verdicts == {not ask(wiki, question)["refused"]}


def test_entries_without_a_vector_are_judged_by_keyword(model, wiki):
    wiki.source("refunds.md", SHOP["refunds.md"])
    assert sufficient(wiki, "How long do refunds take?")
    assert not sufficient(wiki, "Who wrote Hamlet?")


def test_only_what_may_be_served_counts(wiki):
    question, elsewhere = "How long do refunds take?", {"source_prefix": "shipping"}
    fill(wiki, SHOP)
    assert not sufficient(wiki, question, filters=elsewhere)
    assert wiki.post("/ask", {"question": question, "filters": elsewhere}, 200)["refused"]
    wiki.retract("refunds.md")
    assert ask(wiki, question)["refused"]
    wiki.reinstate("refunds.md")
    assert not ask(wiki, question)["refused"]
    wiki.call("DELETE", "/sources/refunds.md", 204)
    assert ask(wiki, question)["refused"]


def test_what_is_left_of_a_topic_does_not_stand_in_for_a_retracted_source(any_embedder, wiki):
    question = "Does zinc shorten colds in children?"
    fill(wiki, {"trial": "Zinc shortens colds in children.", "survey": "Children catch six colds a year."})
    wiki.retract("trial")
    assert "is retracted" in ask(wiki, question)["findings"][0]["message"]
    fill(wiki, {"review": "Ten clinics took part. In children, zinc did not shorten colds. Funding was public."})
    assert texts(ask(wiki, question)) == ["In children, zinc did not shorten colds."]


def test_a_pages_claim_is_cited_by_its_id(wiki):
    wiki.source("memo", "Reimbursement is made in 5 days.")
    [written] = wiki.page("refunds", "Refunds are made in 5 days. ^[memo:1]\n")["claims"]
    [claim] = ask(wiki, "How long do refunds take?")["claims"]
    assert [(c["via_claim"], c["source_id"]) for c in claim["citations"]] == [(written["claim_id"], "memo")]


@pytest.mark.parametrize(
    ("question", "source", "expected"),
    [
        ("gold fee", "| plan | fee |\n|--|--|\n| tin | $1 |\n| gold | $9 |\n", ["| plan | fee |", "| gold | $9 |"]),
        ("What must visitors bring?", "Visitors bring:\n\n- a pass\n- boots\n", ["Visitors bring:", "a pass", "boots"]),
        ("How long do refunds take?", "## How long do refunds take?\n\nAbout 30 days.\n", ["About 30 days."]),
        (
            "When do refunds come?",
            "\ufeff😀 Hi.\r\nRefunds come in\r\n30 days [1].\r\n",
            ["Refunds come in\r\n30 days [1]."],
        ),
        ("refunds", "Refunds take `a. B` ^[gone.md:9] days.", ["Refunds take `a. B` ^[gone.md:9] days."]),
        ("Who is the owner?", "Name: Atlas\nOwner: Dana\nState: open\n", ["Owner: Dana"]),
        ("退款需要多长时间？", "运费为十元。退款将在三十天内退回。", ["退款将在三十天内退回。"]),
        ("Wie lange dauert der Versand?", "Die Ware ist neu. Versand in 3 Tagen.", ["Versand in 3 Tagen."]),
    ],
)
def test_what_is_quoted(wiki, question, source, expected):
    asked = ask(fill(wiki, {"a.md": source}), question)
    assert texts(asked) == expected == [claim["citations"][0]["quote"] for claim in asked["claims"]]
    assert [asked["answer"][c["span"]["start"] : c["span"]["end"]] for c in asked["claims"]] == expected


def test_a_sentence_that_two_passages_share_is_quoted_whole(wiki):
    sentences = [
        f"Under rule {n} the clerk of the court, having heard both sides, shall\nnot pay item{n}." for n in range(16)
    ]
    fill(wiki, {"rules.txt": " ".join(sentences)})
    assert not all(hit["text"].endswith(".") for hit in wiki.search("clerk"))
    for n in range(16):
        assert texts(ask(wiki, f"item{n}", dry_run=True)) == [sentences[n]]


PIECES = [
    *(
        "refunds",
        "Refunds",
        "not",
        "30",
        "1,200",
        "$",
        "%",
        "-",
        "3.",
        "five steps:",
        "退款",
        "。",
        "😀",
        ". ",
        "? ",
        ", and ",
    ),
    *(
        " ",
        " ",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "\f",
        "# ",
        "- ",
        "1. ",
        "> ",
        "|",
        "`",
        "```",
        "**",
        '"',
        "\\",
        "<b>",
        "---",
    ),
    *("[1]", "[^2]", "^[x.md:4]", "^[", "[[Page]]", "[a](http://b.c/7)", "Sources:", "&#52;"),
]


def test_an_answer_passes_the_gate_whatever_the_source_holds(make_wiki):
    @settings(max_examples=20)
    @given(st.lists(st.sampled_from(PIECES), max_size=30), st.lists(st.sampled_from(PIECES), max_size=30))
    def check(before, after):
        wiki = fill(make_wiki(policy={"strict": True}), {"a.txt": "".join([*before, " refunds ", *after])})
        asked = ask(wiki, "refunds")
        assert (asked["status"], asked["dropped"]) == ("verified", [])
        assert texts(asked) == [claim["citations"][0]["quote"] for claim in asked["claims"]]

    check()


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_extracts_are_in_order_and_never_blank(text):
    position = 0
    for piece in extracts(text):
        assert position <= piece.start and text[piece.start : piece.end].strip()
        position = piece.end


@pytest.mark.parametrize("moment", ["after retrieval", "after the dry run"])
@pytest.mark.parametrize("retracted", [["a"], ["a", "b"]])
def test_a_retraction_under_way_gives_a_smaller_answer_or_a_refusal(wiki, monkeypatch, moment, retracted):
    fill(wiki, {"a": "Refunds take 30 days.", "b": "Refunds go to the card."})
    module, name = (quoting, "quoted") if moment == "after retrieval" else (answers, "write")
    step, waiting = getattr(module, name), list(retracted)

    def then_retract(*arguments, **options):
        result = step(*arguments, **options)
        while waiting:
            wiki.retract(waiting.pop())
        return result

    monkeypatch.setattr(module, name, then_retract)
    asked = ask(wiki, "refunds")
    assert (asked["refused"], texts(asked)) == (
        (True, []) if "b" in retracted else (False, ["Refunds go to the card."])
    )
    assert [rules_of(own["findings"]) for own in asked["dropped"]] == [["source-retracted"]] * len(retracted)


def test_a_wiki_that_proves_nothing_answers_and_says_so(make_wiki):
    wiki = fill(make_wiki(contract="external-urls", reason="Links only."), SHOP)
    assert ask(wiki, "How long do refunds take?")["status"] == "unverified"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What does the WHO say about who we are?", ["who"]),
        ("How long is a long ton?", ["long", "ton"]),
        ("Do cells die?", ["cell", "die"]),
        ("Wo ist die Bank?", ["bank"]),
        ("Who are you?", ["who", "you"]),
    ],
)
def test_the_subject_of_a_question(question, expected):
    assert list(subject(question, "english")) == expected


def test_the_command(cli, wiki):
    fill(wiki, SHOP)
    answered, refused = cli("ask", wiki.name, "How much is shipping?"), cli("ask", wiki.name, "Hamlet", as_json=True)
    assert (answered.status, refused.status, refused.json["reason"]) == (0, 1, "insufficient-evidence")
    assert "$4.99" in answered.out and "shipping.md" in answered.out
    assert cli("ask", wiki.name, " ").status == cli("ask", "nowhere", "Why?").status == 2
