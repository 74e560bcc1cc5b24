"""Providers' citations, from their SDKs' types through the real gate. Emoji and CJK stand before what is cited."""

import cohere
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pincite
from pincite.adapters import CitationError, from_anthropic, from_cohere, from_gemini, from_openai
from tests.support import providers as p
from tests.support.documents import pdf

pytest_plugins = ["tests.support.servers"]

REFUNDS, CARDS, CHINESE = "Refunds take 30 days.", "Gift cards are final.", "退款需要三十天。"
FILLER = "The 🏬 店 opens at nine and closes at five. " * 22
POLICY = f"{FILLER}\r\n\r\n# 👩‍👩‍👧 退款政策\r\n\r\n{CHINESE}🎉 {REFUNDS} {CARDS}\r\n\r\n{FILLER[:500]}"
URL = "https://example.com/refunds"
SAID = f"🎉🎉 {CHINESE}{REFUNDS} {CARDS}"


@pytest.fixture(params=["sdk", "json"])
def form(request):
    return p.as_json if request.param == "json" else lambda reply: reply


@pytest.fixture
def hit(api):
    """A passage from the middle of a source that has changed since."""
    api.add_source("政策 #1.md", POLICY, url=URL)
    [hit] = api.search("refunds gift cards").hits
    assert hit.citations[0].span.start > 0
    api.add_source("政策 #1.md", "A new first line.\n" + POLICY)
    return hit


def landed(api, draft):
    """Each claim's text, status and quotes."""
    answer = api.record_answer(**draft)
    assert [finding for finding in answer.findings if finding.rule in ("answer-uncovered", "quote-mismatch")] == []
    return [(claim.text, claim.status, [citation.quote for citation in claim.citations]) for claim in answer.claims]


def cited(draft):
    return [(claim["text"], claim["support"].get("chunks", [])) for claim in draft["claims"]]


def test_anthropic_characters_are_shifted_into_the_version_that_was_read(api, hit, form):
    message = p.claude(
        "🎉 根据政策，",
        (CHINESE, p.chars(hit.text, CHINESE)),
        "According to the policy, ",
        ("refunds take 30 days", p.chars(hit.text, REFUNDS + " ")),
        " and ",
        ("gift cards are final", p.chars(hit.text, CARDS)),
        ".",
    )
    draft = from_anthropic(form(message), [hit])
    start = POLICY.index(CHINESE)
    ref = f"doc://%E6%94%BF%E7%AD%96%20%231.md?v=1#char={start},{start + len(CHINESE)}"
    assert draft["claims"][0]["support"] == {"chunks": [{"ref": ref, "quote": CHINESE}]}
    assert landed(api, draft) == [
        (f"🎉 根据政策，{CHINESE}", "verified", [CHINESE]),
        ("According to the policy, refunds take 30 days and gift cards are final.", "verified", [REFUNDS, CARDS]),
    ]
    assert (draft["model"], draft["retrieved"][0]["score"]) == ("claude", hit.score)


def test_anthropic_characters_of_sources_refs_and_claims(api, hit):
    whole, part = api.read_source("政策 #1.md", version=1), api.read_source("政策 #1.md", lines="6")
    for document, text in [(whole, POLICY), (whole.ref, POLICY), (part, part.text), (hit.refs[0], hit.text)]:
        draft = from_anthropic(p.claude((CARDS, p.chars(text, CARDS))), [document])
        assert landed(api, draft) == [(CARDS, "verified", [CARDS])]
    api.write_page("cards", f"{CARDS} ^[{part.ref}]")
    [claim] = api.search("cards", kinds=["claim"]).hits
    draft = from_anthropic(p.claude((CARDS, p.chars(claim.text, CARDS, index=1))), [hit, claim])
    assert api.record_answer(**draft).claims[0].citations[0].via_claim == claim.claim_id


def test_offsets_that_do_not_fit_never_verify(api, hit):
    message = p.claude((CARDS, p.chars(hit.text, CARDS, shift=3)))
    with pytest.raises(CitationError, match="is not in characters"):
        from_anthropic(message, [hit])
    # A bare ref has no text to compare, so it is the gate that notices.
    api.add_source("政策 #1.md", POLICY)
    answer = api.record_answer(**from_anthropic(message, hit.refs))
    assert (answer.status, answer.claims[0].reason) == ("unverified", "quote-mismatch")
    with pytest.raises(CitationError, match="names 1, which does not pick one"):
        from_anthropic(p.claude((CARDS, p.chars(hit.text, CARDS, index=1))), [hit])


def test_anthropic_pages_count_from_one_and_end_before_the_last(api, form):
    api.add_source("policy.pdf", pdf(f"Preface. {CARDS}", f"{REFUNDS}\n{CARDS}", "Index."))
    message = p.claude("🎉 政策: ", (CARDS, p.pages("Gift cards are fi\x02nal.\r\n", 2, 3)))
    draft = from_anthropic(form(message), [api.read_source("policy.pdf")])
    assert cited(draft)[0][1] == [{"ref": "doc://policy.pdf?v=1#page=2", "quote": CARDS}]
    [citation] = api.record_answer(**draft).claims[0].citations
    assert (citation.span.page, citation.quote, citation.status) == (2, CARDS, "verified")
    excerpt = from_anthropic(p.claude((CARDS, p.pages(CARDS, 1, 3))), ["doc://policy.pdf?v=1#page=2-3"])
    assert cited(excerpt)[0][1][0]["ref"] == "doc://policy.pdf?v=1#page=2-3"
    with pytest.raises(CitationError, match="not a PDF"):
        from_anthropic(message, api.search("refunds").hits)


def test_anthropic_blocks_of_one_document(api, hit, form):
    message = p.claude((f"🎉 {REFUNDS}", p.blocks(REFUNDS + CARDS, 2, 4)))
    assert landed(api, from_anthropic(form(message), [hit])) == [(f"🎉 {REFUNDS}", "verified", [f"{REFUNDS} {CARDS}"])]


def test_anthropic_blocks_that_are_hits(api, hit, form):
    api.add_source("cards.md", CARDS)
    sent = [[api.read_source("cards.md"), hit]]
    assert landed(api, from_anthropic(form(p.claude((REFUNDS, p.blocks(hit.text, 1, 2)))), sent))[0][2] == [hit.text]
    both = p.claude((REFUNDS, p.blocks(CARDS + hit.text, 0, 2)))
    assert cited(from_anthropic(form(both), sent)) == [(REFUNDS, ["doc://cards.md?v=1", *hit.refs])]
    for start, end in [(0, 1), (1, 3), (2, 1)]:
        with pytest.raises(CitationError, match=f"blocks {start}-{end}"):
            from_anthropic(form(p.claude((REFUNDS, p.blocks(hit.text, start, end)))), sent)


def test_anthropic_search_results_are_counted_apart_from_documents(api, hit, form):
    api.add_source("cards.md", CARDS)
    message = p.claude((REFUNDS, p.search_result(REFUNDS, 0, "kb/1")), " ", (CARDS, p.chars(CARDS, CARDS)))
    draft = from_anthropic(form(message), ["doc://cards.md?v=1"], search_results=[hit])
    assert landed(api, draft) == [(REFUNDS, "verified", [REFUNDS]), (CARDS, "verified", [CARDS])]
    with pytest.raises(CitationError, match="`search_results`"):
        from_anthropic(form(message), [hit])
    by_source = p.claude((REFUNDS, p.search_result(hit.text, 5, hit.refs[0])))
    assert landed(api, from_anthropic(form(by_source))) == [(REFUNDS, "verified", [hit.text])]


@pytest.mark.parametrize("field", ["start_block_index", "end_block_index", "document_index", "search_result_index"])
def test_a_missing_block_index_is_an_error(field):
    citation = p.search_result(CARDS, 0, "doc://a.md") if field.startswith("search") else p.blocks(CARDS, 0, 1)
    message = p.claude((CARDS, citation))
    setattr(message.content[0].citations[0], field, None)
    for reply in message, p.as_json(message):
        with pytest.raises(CitationError, match=field):
            from_anthropic(reply, ["doc://a.md"], search_results=["doc://a.md"])


def test_a_web_page_counts_only_if_a_copy_is_stored(api, hit, form):
    tool = {"type": "server_tool_use", "id": "t", "name": "web_search", "input": {}}
    message = form(p.claude("Hello!", tool, (REFUNDS, p.web_result("Refunds take 30 days. Gift cards...", URL))))
    draft = from_anthropic(message)
    assert draft["answer"] == f"Hello!\n\n{REFUNDS}"
    assert landed(api, draft) == [(REFUNDS, "unverified", [])]
    assert draft["metadata"] == {"unstored_citations": [{"claim": 0, "url": URL}]}
    with pytest.raises(CitationError, match="Store a copy"):
        from_anthropic(message, uncited="refuse")
    stored = from_anthropic(message, [api.read_source("政策 #1.md", version=1)])
    assert landed(api, stored) == [(REFUNDS, "verified", [f"{REFUNDS} Gift cards"])]


def test_an_uncited_sentence_is_marked_or_refused(api, hit):
    message = p.claude("Hi there! ", (f"{REFUNDS} ", p.chars(hit.text, REFUNDS)), "It was backdated. Anything else?")
    draft = from_anthropic(message, [hit])
    assert landed(api, draft) == [(REFUNDS, "verified", [REFUNDS]), ("It was backdated.", "unverified", [])]
    with pytest.raises(pincite.Refused) as raised:
        api.record_answer(**from_anthropic(message, [hit], uncited="refuse"))
    assert [(f.rule, f.claim_text) for f in raised.value.findings] == [("claim-uncited", "It was backdated.")]
    assert landed(api, from_anthropic(p.claude("I don't know."), [hit], uncited="refuse")) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_with_lists_and_tables_is_covered(api, hit, newline):
    pieces = [
        "## 🎉 Policy\n\nHere is what I found:\n\n1. **Refunds:** ",
        ("they take 30 days.\n2. ", p.chars(hit.text, REFUNDS)),
        "Vouchers expire.\n\n| item | rule |\n|---|---|\n| Gift cards | ",
        ("final", p.chars(hit.text, CARDS)),
        " |\n\n> Refunds are ",
        ("paid in\n> 30 days", p.chars(hit.text, REFUNDS)),
        ".\n",
    ]
    pieces = [(one,) if isinstance(one, str) else one for one in pieces]
    draft = from_anthropic(p.claude(*((text.replace("\n", newline), *rest) for text, *rest in pieces)), [hit])
    assert landed(api, draft) == [
        ("**Refunds:** they take 30 days.", "verified", [REFUNDS]),
        ("Vouchers expire.", "unverified", []),
        ("Gift cards | final", "verified", [CARDS]),
        ("Refunds are paid in 30 days.", "verified", [REFUNDS]),
    ]


@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_an_openai_file_citation_is_a_point_at_the_end_of_its_sentence(api, hit, form, nudge):
    first = "👩‍👩‍👧 The 店 opens at nine. "
    reply = p.gpt((first, p.file_at(len(first))), (SAID, p.file_at(SAID.index(" Gift") + nudge)))
    assert landed(api, from_openai(form(reply), {"file-1": hit})) == [
        (first.strip(), "verified", [hit.text]),
        (f"🎉🎉 {CHINESE}", "unverified", []),
        (REFUNDS, "verified", [hit.text]),
        (CARDS, "unverified", []),
    ]


def test_openai_files_go_by_id_or_name_and_only_the_answer_counts(form):
    aside = {"type": "message", "id": "a", "role": "assistant", "status": "completed", "phase": "commentary"}
    aside["content"] = [{"type": "output_text", "text": "Searching.", "annotations": []}]
    thought = {"type": "reasoning", "id": "r", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm."}]}
    made = {"type": "file_path", "file_id": "file-9", "index": 0}
    reply = form(p.gpt((CARDS, p.file_at(len(CARDS), filename="a.md"), made), before=[thought, aside]))
    assert cited(from_openai(reply, ["doc://b.md?v=1", "doc://a.md?v=2"])) == [(CARDS, ["doc://a.md?v=2"])]
    for documents in ["doc://b.md?v=1"], ["doc://a.md?v=1", "doc://a.md?v=2"]:
        with pytest.raises(CitationError, match=r"'file-1' or 'a\.md'"):
            from_openai(reply, documents)
    with pytest.raises(CitationError, match="in a text of 21"):
        from_openai(form(p.gpt((CARDS, p.file_at(22)))), {"file-1": "doc://a.md"})


@pytest.mark.parametrize("short_by", [0, 1])
@pytest.mark.parametrize("pattern", ["Refunds take 30 days. {} ", "Refunds take 30 days {}. "])
def test_an_openai_link_speaks_for_the_sentence_before_it(api, hit, form, pattern, short_by):
    link = f"([example.com]({URL}?utm_source=openai))"
    text = f"🎉🎉 {CHINESE}{pattern.format(link)}{CARDS}"
    note = p.link_at(text, link, f"{URL}?utm_source=openai", short_by)
    for reply in p.gpt_chat(text, note), p.gpt((text, {"type": "url_citation", **note})):
        assert landed(api, from_openai(form(reply), {URL: hit})) == [
            (f"🎉🎉 {CHINESE}", "unverified", []),
            (REFUNDS, "verified", [hit.text]),
            (CARDS, "unverified", []),
        ]


@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_an_openai_link_at_the_end_asserts_nothing(api, hit, gap):
    url = "https://example.com/2024/05/help_(archived)?page=17"
    link = f"([example.com]({url}))"
    text = f"🎉 {CARDS} {link} {REFUNDS}{gap}{link}"
    notes = [
        p.link_at(text, link, url),
        p.link_at(text, link, url) | {"start_index": text.rindex(link), "end_index": len(text)},
    ]
    draft = from_openai(p.gpt_chat(text, *notes), {url: hit})
    assert draft["answer"] == text
    assert landed(api, draft) == [(f"🎉 {CARDS}", "verified", [hit.text]), (REFUNDS, "verified", [hit.text])]


@pytest.mark.parametrize("title", ["### 1. Refunds", "**1. Refunds**", "## Step 2. Refunds"])
def test_a_numbered_title_asserts_nothing(api, hit, title):
    draft = from_anthropic(p.claude(f"{title}\n\n", (REFUNDS, p.chars(hit.text, REFUNDS))), [hit])
    assert landed(api, draft) == [(REFUNDS, "verified", [REFUNDS])]


def test_cited_code_lends_nothing_to_the_sentence_above_it():
    text = "It was backdated.\n\n```\nrefund(order)\n```"
    by_range = from_cohere(p.command([text], p.words_at(text, "refund(order)", "doc:0")), ["doc://a.md"])
    by_point = from_openai(p.gpt((text, p.file_at(len(text)))), {"file-1": "doc://a.md"})
    for draft in by_range, by_point:
        [above, code] = cited(draft)
        assert (above, code[1]) == (("It was backdated.", []), ["doc://a.md"])
        assert "refund(order)" in code[0]


def test_an_openai_range_over_words_cites_their_sentence(form):
    draft = from_openai(form(p.gpt_chat(SAID, p.link_at(SAID, "Gift cards", URL))), {URL: "doc://a.md"})
    assert [chunks for _, chunks in cited(draft)] == [[], [], ["doc://a.md"]]


def test_cohere_fragments(api, hit, form):
    reply = p.command(
        [None, SAID],
        p.words_at(SAID, "三十天", "doc:1"),
        p.words_at(SAID, "30 days.", "policy", content_index=1),
        p.words_at(SAID, "final", hit.refs[0], "doc:1"),
        p.words_at("Let me look.", "look", "doc:7", type="THINKING_CONTENT", content_index=0),
    )
    sentences = [f"🎉🎉 {CHINESE}", REFUNDS, CARDS]
    draft = from_cohere(form(reply), {1: hit, "policy": hit})
    assert landed(api, draft) == [(sentence, "verified", [hit.text]) for sentence in sentences]
    with pytest.raises(CitationError, match="is not at characters"):
        from_cohere(form(p.command([SAID], p.words_at(SAID, "final", "doc:0", shift=2))), [hit])


def test_cohere_version_1(api, hit, form):
    start = SAID.index("30 days")
    citation = cohere.ChatCitation(start=start, end=start + 7, text="30 days", document_ids=["doc_0"])
    draft = from_cohere(form(cohere.NonStreamedChatResponse(text=SAID, citations=[citation])), [hit])
    assert [status for _, status, _ in landed(api, draft)] == ["unverified", "verified", "unverified"]


def test_cohere_documents_in_another_order_are_noticed(api, hit, form):
    api.add_source("cards.md", CARDS)
    cards, echoed = api.read_source("cards.md"), {"title": "The policy on gift cards of every kind", "text": CARDS}
    place = {"start": 0, "end": 4, "text": "Gift"}
    second = p.command([CARDS], cohere.Citation(**place, sources=[cohere.DocumentSource(id="doc:0", document=echoed)]))
    citation = cohere.ChatCitation(**place, document_ids=["doc_0"])
    first = cohere.NonStreamedChatResponse(text=CARDS, citations=[citation], documents=[{"id": "doc_0", **echoed}])
    for reply in second, first:
        assert cited(from_cohere(form(reply), [cards, hit])) == [(CARDS, [cards.ref])]
        with pytest.raises(CitationError, match="in the same order"):
            from_cohere(form(reply), [api.read_source("政策 #1.md", lines="2"), cards])


def test_cohere_without_a_content_index_never_means_block_0(form):
    texts = [f"{REFUNDS} ", CARDS]
    draft = from_cohere(form(p.command(texts, p.words_at(CARDS, "Gift", "doc:0"))), ["doc://a.md"])
    assert cited(draft) == [(REFUNDS, []), (CARDS, ["doc://a.md"])]
    with pytest.raises(CitationError, match="no content_index"):
        from_cohere(form(p.command([CARDS, CARDS], p.words_at(CARDS, "Gift", "doc:0"))), ["doc://a.md"])


def test_gemini_bytes_of_each_part(api, hit, form):
    first, second = f"🎉🎉 {CHINESE}", f"👩‍👩‍👧 退款 take 30 days. {CARDS} It was backdated."
    chunks = [{"retrieved_context": {"title": "政策 #1.md", "text": words}} for words in (CHINESE, REFUNDS, CARDS)]
    reply = p.gemini(
        [{"text": "Thinking.", "thought": True}, first, second],
        [*chunks, {"web": {"uri": URL, "title": "example.com"}}],
        p.bytes_at(first, first, 0, part_index=1),
        p.bytes_at(second, "30 days", 1, part_index=2, text=None),
        p.bytes_at(second, CARDS, 2),
        p.bytes_at(second, "It was backdated.", 3, part_index=2),
    )
    draft = from_gemini(form(reply), [hit])
    assert (draft["answer"], draft["model"]) == (reply.text, "gemini")
    assert landed(api, draft) == [
        (first, "verified", [CHINESE]),
        ("👩‍👩‍👧 退款 take 30 days.", "verified", [REFUNDS]),
        (CARDS, "verified", [CARDS]),
        ("It was backdated.", "unverified", []),
    ]
    assert draft["metadata"] == {"unstored_citations": [{"claim": 3, "url": URL}]}


@pytest.mark.parametrize(
    ("parts", "support", "cause"),
    [
        ([SAID], p.bytes_at(SAID, CARDS, 0, start_index=SAID.index(CARDS), end_index=len(SAID)), "not at bytes"),
        ([SAID], p.bytes_at(SAID, CARDS, 0, start_index=1, text=None), "not at bytes"),
        ([SAID], p.bytes_at(SAID, CARDS, 0, end_index=999, text=None), "not at bytes"),
        ([SAID], p.bytes_at(SAID, CARDS, 0, part_index=1), "no text there"),
        ([SAID], p.bytes_at(SAID, CARDS, 1), "grounding chunk 1"),
        ([SAID, CARDS], p.bytes_at(SAID, CARDS, 0, text=None), "no part_index"),
        ([SAID, SAID], p.bytes_at(SAID, CARDS, 0), "no part_index"),
    ],
)
def test_gemini_offsets_that_do_not_fit(form, parts, support, cause):
    with pytest.raises(CitationError, match=cause):
        from_gemini(form(p.gemini(parts, [{"web": {"uri": URL}}], support)))


@pytest.mark.parametrize("adapter", [from_anthropic, from_openai, from_cohere, from_gemini])
@pytest.mark.parametrize("reply", [None, "text", [], {}, {"content": 3, "choices": [], "text": 4, "candidates": []}])
def test_what_is_not_a_reply_gets_a_clear_error(adapter, reply):
    with pytest.raises(CitationError, match="not a complete"):
        adapter(reply)


def test_wrong_arguments_get_a_clear_error():
    for documents, cause in [("doc://a.md", "list or a dict"), ([CARDS], "not a ref"), ([{"a": 1}], "cannot be cited")]:
        with pytest.raises(CitationError, match=cause):
            from_anthropic(p.claude(CARDS), documents)
    with pytest.raises(CitationError, match="no text to record"):
        from_openai(p.gpt_chat(None))


PIECES = [
    REFUNDS,
    CHINESE,
    "🎉",
    "e\u0301",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "- ",
    "> ",
    "# ",
    "|",
    "`",
    "```",
    "\t",
    "[1]",
    "?",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.lists(st.sampled_from(PIECES), max_size=6))
def test_a_citation_is_never_lost_whatever_surrounds_it(before, after):
    text = "".join(before) + "Cards expire" + "".join(after)
    draft = from_gemini(
        p.gemini([text], [{"web": {"uri": URL}}], p.bytes_at(text, "Cards expire", 0)), {URL: "doc://a"}
    )
    [claim] = [claim for claim in draft["claims"] if claim["support"]]
    assert all(0 <= claim["span"]["start"] < claim["span"]["end"] <= len(text) for claim in draft["claims"])
    assert "Cards expire" in text[claim["span"]["start"] : claim["span"]["end"]]
