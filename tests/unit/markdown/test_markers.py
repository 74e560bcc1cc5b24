import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite._core.markdown.markers import read_marker
from pincite._core.model.refs import Locator, Malformed, read_ref

SOURCES = {"a.md", "b.md", "sub/a.md", "my notes.md", "笔记.md", "Smith, 2020.md", "C#.md", "urn:x", "42", "café.md"}


def read(content):
    return [
        "malformed" if isinstance(found, Malformed) else (found.source, found.lines or found.heading or found.chars)
        for found in read_marker(content, SOURCES.__contains__)
    ]


@pytest.mark.parametrize(
    "spelling",
    [":3-8", "#L3-L8", ":L3-L8", "#L3-8", ":3–8", ": 3-8", ":3 - 8", "：3-8", ":lines 3-8", "#l3-l8", ":\n  3-8"],
)
@pytest.mark.parametrize("name", ["a.md", "sources/a.md", "./a.md"])
def test_every_spelling_of_a_range_means_the_same(name, spelling):
    assert read(name + spelling) == [("a.md", (3, 8))]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a.md", [("a.md", None)]),
        ("a.md:5", [("a.md", (5, 5))]),
        ("a.md#L5", [("a.md", (5, 5))]),
        ("a.md, b.md:1-3", [("a.md", None), ("b.md", (1, 3))]),
        ("a.md:1;b.md", [("a.md", (1, 1)), ("b.md", None)]),
        ("a.md:1-5, 9", [("a.md", (1, 5)), ("a.md", (9, 9))]),
        ("a.md:1,3-4, b.md:2, 7", [("a.md", (1, 1)), ("a.md", (3, 4)), ("b.md", (2, 2)), ("b.md", (7, 7))]),
        ("a.md:1; 42", [("a.md", (1, 1)), ("42", None)]),
        ("a.md:1, 42:2", [("a.md", (1, 1)), ("42", (2, 2))]),
        ("sub/a.md:2", [("sub/a.md", (2, 2))]),
        ("my\nnotes.md:2", [("my notes.md", (2, 2))]),
        ("笔记.md:1，b.md", [("笔记.md", (1, 1)), ("b.md", None)]),
        ("cafe\u0301.md", [("café.md", None)]),
        ("Smith, 2020.md:4, a.md", [("Smith, 2020.md", (4, 4)), ("a.md", None)]),
        ("C#.md#L2", [("C#.md", (2, 2))]),
        ("urn:x:3", [("urn:x", (3, 3))]),
        ("a.md#Late fees", [("a.md", "Late fees")]),
        ("doc://a.md?v=1#char=3,9, b.md", [("a.md", (3, 9)), ("b.md", None)]),
        ("81", [("81", None)]),
        ("../x.md", [("../x.md", None)]),
    ],
)
def test_marker_forms(content, expected):
    assert read(content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "a.md:abc",
        "a.md:START-END",
        "a.md:",
        "a.md:-3",
        "a.md:1-",
        "a.md#",
        "a.md#L5-",
        ":5",
        "",
        " , ",
        "a.md:" + "9" * 99,
    ],
)
def test_malformed_markers(content):
    assert read(content) == ["malformed"]


@pytest.mark.parametrize(
    "ref", ["a.md", "doc://", "doc://a?v=x", "doc://a?w=1", "doc://a#char=1", "doc://%ff", "doc://%00"]
)
def test_malformed_refs(ref):
    with pytest.raises(Malformed):
        read_ref(ref)


@given(st.lists(st.sampled_from([*"a.:#,;L-019 /?v=%\n笔", "a.md", "doc://", "char="])).map("".join))
def test_a_marker_is_never_dropped(content):
    assert read(content)


@given(st.text("aZ9 /#?%,;[]笔😀", min_size=1), st.integers(1, 99), st.tuples(st.integers(0, 99), st.integers(0, 99)))
def test_refs_that_are_handed_out_read_back_even_inside_a_marker(source, version, chars):
    locator = Locator(source, version, chars=chars)
    assert read_marker(locator.ref, lambda name: False) == [read_ref(locator.ref)] == [locator]
