"""Edges: through the gate, under answers, and along paths."""

from urllib.parse import quote

import pytest

from tests.support.wikis import claim, rules_of

WAIVER = "# Waiver 7\nDana signed Waiver 7 on Monday.\nIt falls under Rule R-4.\n"
RULE = "Rule R-4 covers waivers.\nWaiver 7 falls under R-4.\n"


def edge(wiki, subject, predicate, object, *chunks, expect=201, **params):
    body = {"subject": subject, "predicate": predicate, "object": object, "support": {"chunks": list(chunks)}}
    return wiki.post("/edges", body, expect, **params)


def paths(wiki, start, end, **params):
    return [path["nodes"] for path in wiki.get("/paths", **{"from": start, "to": end}, **params)["paths"]]


@pytest.fixture
def graph(wiki):
    wiki.source("waivers/7", WAIVER)
    wiki.source("rules/r4", RULE)
    edge(wiki, "Dana", "signed", "Waiver7", "doc://waivers/7#L2")
    edge(wiki, "Waiver7", "fallsUnder", "R4", "doc://rules/r4#L2")
    return wiki


def link(wiki, pairs):
    wiki.source("links", "".join(f"{start} feeds {end}.\n" for start, end in pairs))
    for line, (start, end) in enumerate(pairs, 1):
        edge(wiki, start, "feeds", end, f"doc://links#L{line}")


def test_an_answer_rests_on_its_edges_and_is_audited_through_them(graph):
    path = ["Dana-signed-Waiver7", "Waiver7-fallsUnder-R4"]
    answer = graph.answer(claim("Dana signed a waiver under R-4.", graph_edges=path))
    [recorded] = answer["claims"]
    assert (recorded["status"], recorded["edge_path"]) == ("verified", path)
    assert [(c["source_id"], c["edge_path"]) for c in recorded["citations"]] == [
        ("waivers/7", path),
        ("rules/r4", path),
    ]
    assert graph.audit("citations", "edge_path", "document_kind = 'answer'") == [{"edge_path": path}] * 2

    affected = graph.retract("rules/r4")
    assert (affected["answers"], affected["edges"]) == ([answer["id"]], [path[1]])
    assert graph.audit("answers_citing_retracted", "answer_id") == [{"answer_id": answer["id"]}]
    refusal = graph.answer(claim("Dana signed a waiver under R-4.", graph_edges=path), expect=422)
    assert rules_of(refusal["findings"]) == ["source-retracted"]
    assert graph.audit("edges", "status", f"edge_id = '{path[1]}'") == [{"status": "retracted"}]


def test_claims_may_paraphrase_but_must_cover_the_answer(graph):
    claims = [
        claim("Dana signed the waiver", "doc://waivers/7#L2-3", graph_edges=["Dana-signed-Waiver7"]),
        claim("Waiver7 falls under R-4", "doc://rules/r4#L1-2", graph_edges=["Waiver7-fallsUnder-R4"]),
    ]
    text = "Dana signed the waiver under Rule R-4."
    assert graph.answer(*claims, answer=text)["status"] == "verified"
    [finding] = graph.answer(*claims, answer=f"{text} It was also backdated.", expect=422)["findings"]
    assert (finding["rule"], finding["line"], finding["column"]) == ("answer-uncovered", 1, len(text) + 2)
    assert "It was also backdated." in finding["message"]


def test_an_edge_passes_the_gate(graph):
    before = graph.row_counts()
    for chunks, rule in (
        ([], "claim-uncited"),
        (["doc://none"], "source-missing"),
        (["doc://rules/r4#L9"], "range-out-of-bounds"),
    ):
        assert rules_of(edge(graph, "Rule", "covers", "waivers", *chunks, expect=422)["findings"], "error") == [rule]
    edge(graph, "Rule", "covers", "waivers", "doc://rules/r4#L1", expect=200, dry_run=True)
    assert graph.row_counts() == before | {"refusals": 3}
    assert {row["document_id"] for row in graph.audit("refusals")} == {"Rule-covers-waivers"}


def test_new_support_is_a_new_revision_and_an_archived_edge_is_missing(graph):
    again = edge(graph, "Dana", "signed", "Waiver7", "doc://waivers/7#L2", expect=200)
    revised = edge(graph, "Dana", "signed", "Waiver7", "doc://waivers/7#L1-2", expect=200)
    assert (again["revision"], revised["revision"], revised["id"]) == (1, 2, "Dana-signed-Waiver7")
    graph.call("DELETE", "/edges/Dana-signed-Waiver7", 204)
    cites = claim("Dana signed.", graph_edges=["Dana-signed-Waiver7"])
    assert rules_of(graph.answer(cites, expect=422)["findings"]) == ["edge-missing"]
    assert (paths(graph, "Dana", "R4"), graph.get("/edges", node="Dana")["items"]) == ([], [])
    edge(graph, "Dana", "signed", "Waiver7", "doc://waivers/7#L2")
    assert graph.answer(cites)["status"] == "verified"


@pytest.mark.parametrize(
    ("subject", "object", "name"),
    [
        ("Waiver-7", "100%", "Waiver%2D7-is-100%25"),
        ("笔记 a/b", "x?#", "笔记 a/b-is-x?#"),
        ("site", "https://example.org/", "site-is-https:%2F%2Fexample.org%2F"),
    ],
)
def test_any_node_has_one_id(wiki, subject, object, name):
    wiki.source("s", f"{subject} is {object}")
    assert edge(wiki, subject, "is", object, "doc://s#L1")["id"] == name
    for spelling in (quote(name), quote(name, safe="%")):
        found = wiki.get(f"/edges/{spelling}")
        assert (found["subject"], found["object"]) == (subject, object)
    assert wiki.answer(claim(f"{subject} is {object}.", graph_edges=[name]))["claims"][0]["edge_path"] == [name]


def test_edges_are_listed_by_node_and_paged(graph):
    assert [item["id"] for item in graph.get("/edges", node="R4")["items"]] == ["Waiver7-fallsUnder-R4"]
    first = graph.get("/edges", node="Waiver7", limit=1)
    second = graph.get("/edges", node="Waiver7", limit=1, cursor=first["next_cursor"])
    assert first["items"] + second["items"] == graph.get("/edges")["items"]
    assert (second["next_cursor"], first["items"][0]["citations"][0]["quote"]) == (None, WAIVER.split("\n")[1])
    graph.get("/edges", 422, cursor="eA==")


def test_a_path_takes_only_edges_that_hold_now(graph):
    [path] = graph.get("/paths", **{"from": "Dana", "to": "R4"})["paths"]
    assert [each["citations"][0]["span"]["start_line"] for each in path["edges"]] == [2, 2]
    assert (paths(graph, "R4", "Dana"), paths(graph, "Dana", "R4", depth=1)) == ([], [])
    assert paths(graph, "R4", "Dana", direction="any") == [["R4", "Waiver7", "Dana"]]
    graph.source("rules/r4", "Rule R-4 is repealed.\n")
    assert paths(graph, "Dana", "R4") == []
    graph.source("rules/r4", RULE)
    assert paths(graph, "Dana", "R4") == [path["nodes"]]
    graph.retract("waivers/7")
    assert paths(graph, "Dana", "R4", include="unverified") == []


def test_paths_come_shortest_first_and_never_go_round_a_cycle(wiki):
    link(wiki, [("ant", "bee"), ("bee", "ant"), ("bee", "bee"), ("bee", "cat"), ("cat", "ant"), ("ant", "cat")])
    assert paths(wiki, "ant", "cat", depth=8) == [["ant", "cat"], ["ant", "bee", "cat"]]
    assert paths(wiki, "ant", "ant") == [["ant", "bee", "ant"], ["ant", "cat", "ant"], ["ant", "bee", "cat", "ant"]]
    assert wiki.get("/paths", **{"from": "ant", "to": "cat"}, limit=1)["notices"]
    wiki.get("/paths", 422, **{"from": "ant", "to": "cat"}, depth=9)
