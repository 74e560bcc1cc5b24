"""MCP, with the SDK's own client on both transports."""

import json
import os
import sys
from contextlib import contextmanager
from datetime import timedelta

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from pincite._core.rules.registry import all_rules
from pincite._store.sources import seen_versions
from tests.support.callers import new_token
from tests.support.documents import pdf
from tests.support.servers import address  # noqa: F401
from tests.support.wikis import POLICY, rules_of, write_folder

PAGE = "Refunds take 30 days. ^[policy.md:3]\n"
READ_ONLY = {"list_wikis", "search", "read_source", "read_page", "check_page", "audit", "cite"}
DESTRUCTIVE = {"add_source", "write_page", "start_compile"}


class Agent:
    def __init__(self, portal, client, wiki):
        self.portal, self.client, self.wiki = portal, client, wiki

    def __call__(self, tool, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, {"wiki": self.wiki} | arguments if self.wiki else {})
        self.text = result.content[0].text
        assert result.is_error == fails, self.text
        return result.structured_content


@contextmanager
def connected(server, wiki, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client, wiki)


@pytest.fixture
def over_http(address, store):  # noqa: F811
    def connect(wiki, role="editor", **options):
        token = new_token(store, role, wiki.name, "agent")[1]
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)
        return connected(streamable_http_client(f"{address}/mcp", http_client=http), wiki.name, **options)

    return connect


@pytest.fixture(params=["stdio", "http", "http-handshake"])
def agent(request, wiki, store, over_http):
    settings = os.environ | {"PINCITE_DATABASE_URL": store.database.url, "PINCITE_EMBEDDER": "none"}
    program = StdioServerParameters(
        command=sys.executable, args=["-m", "pincite", "mcp", "--wiki", wiki.name], env=settings
    )
    mode = "legacy" if request.param == "http-handshake" else "auto"
    with connected(program, wiki.name) if request.param == "stdio" else over_http(wiki, mode=mode) as agent:
        yield agent


def test_an_agent_reads_mends_writes_answers_and_audits(agent, wiki):
    tools = {tool.name: tool for tool in agent.portal.call(agent.client.list_tools).tools}
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == READ_ONLY
    assert tools.keys() - READ_ONLY == {"ask", "record_answer", "follow_compile", *DESTRUCTIVE}
    assert {name for name, tool in tools.items() if tool.annotations.destructive_hint} == DESTRUCTIVE
    assert f"In {wiki.name}, under source-files" in tools["write_page"].description
    listed = agent.portal.call(agent.client.call_tool, "list_wikis", {}).structured_content
    assert [item["name"] for item in listed["items"]] == [wiki.name]

    assert agent("add_source", id="policy.md", text=POLICY)["version"] == 1
    agent("read_source", id="policy.md")
    assert "3| Refunds take 30 days." in agent.text
    misspelt = {"slug": "refunds", "markdown": PAGE.replace("policy", "Policy")}
    assert agent("check_page", **misspelt)["findings"] == agent("write_page", fails=True, **misspelt)["findings"]
    assert "source-missing at line 1, column 23" in agent.text and 'Did you mean "policy.md"?' in agent.text
    assert agent("write_page", slug="refunds", markdown=PAGE)["findings"] == []
    assert agent("read_page", slug="refunds")["markdown"] == PAGE
    agent("write_page", slug="refunds", markdown="# Refunds\n\n" + PAGE, revision=1)
    agent("write_page", fails=True, slug="refunds", markdown=PAGE, revision=1)

    ref = agent("search", query="refunds", kinds=["claim"])["hits"][0]["citations"][0]["ref"]
    assert ref in agent.text
    agent("record_answer", fails=True, answer="Refunds take 30 days [1]. Postage is free.", refs=[ref])
    assert "Postage is free." in agent.text
    recorded = agent("record_answer", answer="Refunds take 30 days [1].", refs=[ref])["id"]
    asked = agent("ask", question="How long do refunds take?")["id"]
    wiki.retract("policy.md")
    assert {row["answer_id"] for row in agent("audit")["rows"]} == {recorded, asked}
    assert agent("ask", question="How long do refunds take?")["refused"]
    agent("search", fails=True, query="refunds", limit="many")


def test_a_token_has_its_role_and_its_wiki(over_http, wiki, make_wiki, address):  # noqa: F811
    other = make_wiki()
    with over_http(wiki, "reader") as agent:
        agent("search", query="refunds")
        for tool in ("ask", "record_answer", "add_source", "check_page", "write_page"):
            assert "needs the role" in agent(tool, fails=True)["error"]
        for tool in ("search", "read_source", "read_page", "audit"):
            assert "alone" in agent(tool, fails=True, wiki=other.name)["error"]
    for headers in ({}, {"Authorization": "Bearer nonsense"}):
        assert httpx2.post(f"{address}/mcp", json={}, headers=headers, trust_env=False).status_code == 401


@pytest.mark.parametrize("text", ["".join(f"line {n}\r\n" for n in range(450)), "a\n" + "😀 b" * 20_000 + "\n\nz"])
def test_a_long_source_is_read_in_parts_with_nothing_lost(over_http, wiki, text):
    wiki.source("long", text)
    lines, following, parts = {}, {}, 0
    with over_http(wiki) as agent:
        while following is not None:
            part = agent("read_source", id="long", **following)
            for number, _, words in (line.partition("| ") for line in part["text"].split("\n")):
                lines[int(number)] = lines.get(int(number), "") + words
            following, parts = part["next"], parts + 1
        assert agent("read_source", id="doc://long?v=1#L3")["start_line"] == 3
        agent("read_source", fails=True, id="long", start_line=999)
    assert (lines, parts > 2) == (dict(enumerate(text.splitlines(), 1)), True)


def test_the_version_that_was_read_is_remembered_across_a_rename(over_http, wiki):
    wiki.source("a.md", POLICY)
    with over_http(wiki) as agent:
        agent("read_source", id="a.md")
        wiki.post("/renames", {"moves": {"a.md": "b.md"}})
        wiki.source("b.md", "\n" + POLICY)
        agent("write_page", slug="p", markdown="Refunds take 30 days. ^[a.md:3]\n\nGift cards are final. ^[b.md:4]")
    cited = [(row["source_id"], row["source_version"], row["status"]) for row in wiki.audit("citations")]
    assert cited == [("b.md", 1, "verified")] * 2


def test_a_source_is_read_from_the_place_that_a_ref_names(over_http, wiki):
    wiki.source("a.pdf", pdf("One", "Two"))
    wiki.source("policy.md", POLICY)
    wiki.source("line", "a " * 30_000 + "needle")
    with over_http(wiki) as agent:
        assert agent("read_source", id="doc://a.pdf#page=2")["text"].startswith("[page 2]")
        assert agent("read_source", id="doc://policy.md#fees")["start_line"] == 6
        assert agent("read_source", id="doc://policy.md#L3-200")["end_line"] == 8
        assert agent("read_source", id="doc://line#char=60000,60006")["text"] == "1| needle"
        for ref in ("a.pdf#page=3", "a.pdf#page=0", "policy.md#none", "policy.md#char=900,901", "policy.md#L9"):
            agent("read_source", fails=True, id=f"doc://{ref}")


def test_only_the_current_revision_is_offered_for_editing(over_http, wiki):
    wiki.source("policy.md", POLICY)
    wiki.page("p", PAGE)
    wiki.page("p", "---\nsources: [policy.md]\n---\n" + PAGE)
    with over_http(wiki) as agent:
        agent("read_page", slug="p")
        assert "pass revision=2" in agent.text and "It pins doc://policy.md?v=1" in agent.text
        agent("read_page", slug="p", revision=1)
        assert "now at revision 2" in agent.text and "pass revision" not in agent.text
        wiki.call("DELETE", "/pages/p", (200, 204))
        agent("read_page", slug="p", revision=2)
        assert "archived" in agent.text and "pass revision" not in agent.text


def test_a_page_is_replaced_only_if_it_was_read_or_the_agent_says_so(over_http, wiki):
    wiki.source("policy.md", POLICY)
    wiki.page("p", "# Theirs\n\n" + PAGE)
    with over_http(wiki) as agent:
        assert "read_page" in agent("write_page", fails=True, slug="p", markdown=PAGE)["error"]
        agent("write_page", fails=True, slug="p", markdown=PAGE, revision=7, overwrite=True)
        assert wiki.get("/pages/p")["revision"] == 1
        assert "It replaced revision 1" in agent("write_page", slug="p", markdown=PAGE, overwrite=True)["notices"][0]


MEMBERS, GUESTS = "Members may return opened items.", "Guests may not return opened items."


def first_quote(document):
    return document["claims"][0]["citations"][0]["quote"]


@pytest.mark.parametrize("reading", [{"tool": "read_source", "id": "a.md"}, {"tool": "search", "query": "members"}])
def test_line_numbers_mean_the_version_that_the_agent_read(over_http, wiki, reading):
    wiki.source("a.md", f"{MEMBERS}\n{GUESTS}")
    with over_http(wiki) as agent, over_http(wiki) as other:
        agent(**reading)
        agent("add_source", id="a.md", text=f"{GUESTS}\n{MEMBERS}")
        other(**reading)
        agent("write_page", slug="p", markdown=f"{MEMBERS} ^[a.md:1]")
        assert "means version 1" in agent.text and first_quote(wiki.get("/pages/p")) == MEMBERS
        answer = agent("record_answer", answer=f"{MEMBERS} [1]", refs=["doc://a.md#char=0,32"])
        assert (first_quote(answer), answer["retrieved"][0]["version"]) == (MEMBERS, 1)
        assert first_quote(other("record_answer", answer=f"{GUESTS} [1]", refs=["doc://a.md#L1"])) == GUESTS
        agent(**reading)
        assert "now mean version 2" in agent.text
        assert agent("write_page", slug="q", markdown=f"{GUESTS} ^[a.md:1]")["notices"] == []
        assert first_quote(wiki.get("/pages/q")) == GUESTS


def test_text_that_changed_after_the_agent_stored_it_is_not_cited_unseen(over_http, wiki, monkeypatch):
    with over_http(wiki) as agent:
        for text in (GUESTS, MEMBERS):
            agent("add_source", id="a.md", text=text)
        wiki.source("a.md", "Members may return opened items at a fee.")
        answer = {"answer": f"{MEMBERS} [1]", "refs": ["doc://a.md#L1"]}
        assert rules_of(agent("record_answer", fails=True, **answer)["findings"]) == ["citation-stale"]
        assert "means version 2" in agent.text
        monkeypatch.setattr(seen_versions, "LASTS", timedelta(0))
        assert agent("record_answer", **answer)["claims"][0]["citations"][0]["version"] == 3


def test_a_refusal_for_want_of_pins_has_the_frontmatter(over_http, make_wiki):
    wiki = make_wiki(contract="code-paths")
    wiki.source("policy.md", POLICY)
    with over_http(wiki) as agent:
        assert agent("write_page", fails=True, slug="p", markdown=PAGE)["outcome"] == "refused"
        mended = agent.text[agent.text.index("---") :] + "\n" + PAGE
        assert agent("check_page", slug="p", markdown=mended)["dry_run"]
        assert agent("write_page", slug="p", markdown=mended)["status"] == "verified"


@pytest.mark.parametrize(
    "rule", [rule for rule in all_rules().values() if rule.examples.form == "page"], ids=lambda rule: rule.name
)
def test_promise_2_every_rule_gives_the_same_findings_at_lint_cli_rest_and_mcp(
    rule, make_wiki, cli, over_http, tmp_path
):
    policy, wiki = (
        "# Policy\n\nRefunds take 30 days.\nGift cards are final.\n",
        make_wiki(contract=rule.examples.contract),
    )
    config = f'contract = "{rule.examples.contract}"'
    write_folder(tmp_path, {"sources/policy.md": policy, "pages/p.md": rule.examples.failing, "pincite.toml": config})
    wiki.source("policy.md", policy)
    findings = cli("lint", tmp_path, as_json=True).json["findings"]
    refused = bool(rules_of(findings, "error"))
    assert rule.name in rules_of(findings)
    assert cli("write", wiki.name, tmp_path / "pages/p.md", "--dry-run", as_json=True).json["findings"] == findings
    assert wiki.page("p", rule.examples.failing, (200, 422), dry_run=True)["findings"] == findings
    with over_http(wiki) as agent:
        assert agent("check_page", slug="p", markdown=rule.examples.failing)["findings"] == findings
        assert agent("write_page", fails=refused, slug="p", markdown=rule.examples.failing)["findings"] == findings
        assert all(finding["message"] in agent.text for finding in findings)


def test_each_rule_on_answers_gives_the_same_findings_at_rest_and_mcp(wiki, over_http):
    wiki.source("policy.md", POLICY)
    for text in ("Delivery costs $5.\n", "Delivery costs $6.\n"):
        wiki.source("prices.md", text)
    wiki.source("memo.md", "Refunds take 90 days.\n")
    wiki.retract("memo.md")
    with over_http(wiki) as agent:
        for rule in (rule for rule in all_rules().values() if rule.examples.form.startswith("answer")):
            given = json.loads(rule.examples.failing)
            answer = given if rule.examples.form == "answer" else {"answer": given["text"], "claims": [given]}
            is_refused = rule.severity == "error"
            findings = wiki.post("/answers", answer, 422 if is_refused else 201)["findings"]
            assert (rules_of(findings), agent("record_answer", fails=is_refused, **answer)["findings"]) == (
                [rule.name],
                findings,
            )


def test_a_hit_is_worded_with_its_context_and_copies(over_http, wiki):
    for name in ("a.md", "b.md"):
        wiki.source(name, f"# Lockers\n\n{'Some more words. ' * 100}\n\nOne is spare.")
    with over_http(wiki, "reader") as agent:
        agent("search", query="spare")
    assert '\n   context: "Lockers"\n' in agent.text and '\n   also in: "a.md"' in agent.text


def test_metadata_is_stored_filtered_by_and_shown(over_http, wiki):
    with over_http(wiki) as agent:
        agent("add_source", id="policy.md", text=POLICY, metadata={"year": 2020})
        [hit] = agent("search", query="refunds", filters={"metadata": {"year": {"$gte": 2019}}})["hits"]
        assert hit["metadata"] == {"year": 2020} and 'metadata: {"year": 2020}' in agent.text
        agent("search", fails=True, query="refunds", filters={"metadata": {"year": {"$after": 2019}}})
        assert "$after" in agent.text


def test_cite_gives_a_page_that_lands(wiki, over_http):
    wiki.source("policy.md", POLICY)
    with over_http(wiki) as agent:
        cited = agent("cite", text="Refunds take 30 days.")
        assert cited["markdown"] in agent.text and "policy.md" in cited["markdown"]
    assert wiki.page("p", cited["markdown"])["status"] == "verified"
