"""Whatever a text holds, its HTML is safe and each of its claims is marked once."""

from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from pincite._core.contracts import contract_named
from pincite._core.markdown.pages import parse_page
from pincite._schemas.replies import Claim, Offsets
from pincite._web.placing import place
from pincite._web.prose import Prose

PIECES = [
    *(
        "It is so. ",
        "word",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "😀",
        "^[a.md:1]",
        "[^n]",
        "[^n]: a.md",
        "[1]",
        "[[P|label]]",
    ),
    *("# ", "- ", "> ", "    ", "**", "_", "`", "```\n", "| ", "|\n|---|\n", "---\n", "\\", "<!--", "-->", "<b>"),
    *("[", "](http://a.example)", "](javascript:1)", "![", "](a 'It is. So')", "<http://a.example>", "[r]: /a\n", '"'),
]
TAGS = "div p h2 h3 ul ol li blockquote pre code em strong s a span br hr table thead tbody tr th td i"
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join)


def check(text, spans, is_page):
    claims = [
        Claim(claim_id=f"c{n}", text="It is so.", status="stale", reason=None, line=None, citations=[], span=span)
        for n, span in enumerate(span and Offsets(start=span[0], end=span[1]) for span in spans)
    ]
    prose = Prose(place(text, claims, is_page, not is_page), claims, lambda at: f"<i>{at}</i>", lambda link: "link")
    tree = html.fragment_fromstring(str(prose.html(None)), create_parent="div")
    assert {element.tag for element in tree.iter()} <= set(TAGS.split())
    assert not any(link.startswith("javascript") for link in tree.xpath("//@href"))
    assert "⟦" not in tree.text_content()
    assert sorted([*map(int, tree.xpath("//i/text()")), *prose.unplaced]) == list(range(len(claims)))


@given(TEXTS)
def test_a_page(text):
    draft = parse_page("p", text.encode(), contract_named("source-files"))
    if draft.readable:
        check(text, [claim.span for claim in draft.claims], is_page=True)


@given(TEXTS, st.lists(st.none() | st.tuples(st.integers(0, 60), st.integers(0, 60)), max_size=3))
def test_an_answer_with_spans_anywhere(text, spans):
    check(text, [span and sorted(min(offset, len(text)) for offset in span) for span in spans], is_page=False)
