"""Starting and following `compile` over REST, MCP and the web app, and the model's name in history."""

import json
import os
import sys
import threading
from datetime import timedelta

import pytest
from mcp import StdioServerParameters

import pincite
from pincite._core.model import limits
from pincite._store.compiling import runs
from pincite._web import compiling
from tests.doors.mcp.test_mcp import connected, over_http  # noqa: F401
from tests.store.compiling.shop import FAQ, compiled, markdown, stock
from tests.support.deployments import until
from tests.support.servers import address, api, token  # noqa: F401
from tests.support.visitors import Visitor, texts
from tests.support.writers import Reply

# ruff: noqa: F811

INVENTED = [f"Refunds cost {n} <b>euros</b>." for n in range(700, 760)]


def work(wiki):
    """Do as a worker does."""
    assert runs.run_next(wiki.store, wiki.name)


def invents(writer):
    def fault(call):
        if call.given.get("page") == "Refunds" and call.task == "write":
            claims = [{"text": text, "evidence": [1]} for text in INVENTED]
            return {"claims": writer.honest(call)["claims"] + claims}
        return Reply(finish="length") if "Nonsense" in call.text else None

    writer.fault = fault


def test_without_a_model_each_door_says_how_to_set_one_up(wiki, over_http):
    assert "PINCITE_LLM_URL" in stock(wiki).call("POST", "/compile", 409)["detail"]
    with over_http(wiki) as agent:
        assert "PINCITE_LLM_URL" in agent("start_compile", fails=True)["error"]
        assert agent("start_compile", dry_run=True)["plan"]["read"] == ["faq.md", "policy.md"]
        assert "not been compiled" in agent("follow_compile", fails=True)["error"]
    editor = Visitor(wiki, "editor")
    for screen in (editor.get("/compile"), editor.get("/compile", plan=1), editor.post("/compile", 409)):
        assert screen.text_content().count("PINCITE_LLM_URL") == 1 and not texts(screen, "//main//button")


def test_a_run_is_planned_started_stopped_and_followed_over_rest(wiki, writer, api, client):
    planned = stock(wiki).call("POST", "/compile?dry_run=true", 200)
    assert planned == api.plan_compile().model_dump(mode="json") and planned["tokens"] > 0
    reply = client.post(wiki.url + "/compile")
    assert (reply.status_code, reply.json()["state"]) == (202, "queued")
    assert client.get(reply.headers["Location"]).json() == reply.json()
    with pytest.raises(pincite.ApiError, match="queued already"):
        api.start_compile()
    assert (api.stop_run(reply.json()["id"]).state, writer.calls) == ("stopped", [])

    short = api.start_compile(budget=1)
    work(wiki)
    assert "budget of 1 " in api.read_run(short.id).stopped
    whole = api.start_compile()
    work(wiki)
    assert api.stop_run(whole.id).report.landed == ["index", "refunds", "shipping"]
    assert [run.state for run in api.list_runs()] == ["done", "stopped", "stopped"]
    wiki.call("POST", "/compile", 422, json={"budget": 0})
    wiki.call("GET", f"/compile/{2**63 - 1}", 404)


def test_an_agent_reads_a_long_report_in_parts(wiki, writer, over_http, monkeypatch):
    monkeypatch.setattr(limits, "MCP_PART_CHARS", 8_000)
    invents(writer)
    with over_http(stock(wiki)) as agent:
        agent("start_compile", budget=5)
        assert agent("follow_compile", stop=True)["state"] == "stopped"
        agent("start_compile")
        work(wiki)
        parts, text, following = [], "", {}
        while following is not None:
            parts.append(agent("follow_compile", **following))
            text, following = text + agent.text, parts[-1]["next"]
        assert len(parts) > 1 and max(len(json.dumps(part)) for part in parts) < 10_000
        assert [each["text"] for part in parts for each in part["report"]["dropped"]] == INVENTED
        assert all(sentence in text for sentence in INVENTED) and 'Landed: "index", "refunds"' in text
        agent("read_page", slug="refunds")
        assert "compiled with the model rote" in agent.text


def test_a_run_proceeds_under_the_mcp_command(wiki, writer):
    settings = {"PINCITE_DATABASE_URL": wiki.store.database.url, "PINCITE_EMBEDDER": "none"}
    program = StdioServerParameters(command=sys.executable, args=["-m", "pincite", "mcp"], env=os.environ | settings)
    may_reply = threading.Event()
    writer.fault = lambda call: may_reply.wait(60) and None

    def run_with(field):
        run = agent("follow_compile")
        return run if run[field] else None

    with connected(program, stock(wiki).name) as agent:
        agent("start_compile")
        until(lambda: run_with("step"), 60)
        assert "0 of 2" in agent.text
        may_reply.set()
        assert until(lambda: run_with("ended_at"), 60)["report"]["landed"] == ["index", "refunds", "shipping"]


def test_an_editor_starts_a_run_and_reads_all_of_its_report(wiki, writer, monkeypatch):
    invents(writer)
    stock(wiki).source("<i>odd.md", "Nonsense comes of this.")
    editor = Visitor(wiki, "editor")
    assert not Visitor(wiki, "reader").get("/pages").xpath("//a[contains(@href, 'compile')]")
    assert texts(editor.get("/compile", plan=1), "//*[@id='read']//li") == ["<i>odd.md", "faq.md", "policy.md"]
    assert "“Budget”" in editor.post("/compile", 422, budget="many").text_content()
    assert "starts in a moment" in editor.post("/compile").text_content()
    path = f"/compile/{wiki.get('/compile')['items'][0]['id']}"
    monkeypatch.setattr(compiling, "_TAKEN_WITHIN", timedelta(days=-1))
    assert "not being taken" in editor.get(path).text_content()

    work(wiki)
    first = editor.get(path)
    assert texts(first, "//*[@id='failed']//a") == ["<i>odd.md"]
    assert texts(first, "//*[@id='landed']//a") == ["index", "refunds", "shipping"]
    [following] = first.xpath("//a[@rel='next']/@href")
    screens = first, editor.get(path + following)
    assert [text for screen in screens for text in texts(screen, "//p[@class='sentence']")] == INVENTED
    wiki.post("/erasures", {"source": "faq.md", "reason": "It is private."})
    assert "report was destroyed" in editor.get(path).text_content()


def test_a_refused_page_is_shown_with_why(wiki, writer):
    def somebody_writes_first(call):
        if call.given.get("page") == "Shipping":
            wiki.page("shipping", "Orders over $50 ship free. ^[policy.md:9]")

    writer.fault = somebody_writes_first
    [finding] = compiled(stock(wiki)).findings
    screen = Visitor(wiki, "editor").get(f"/compile/{wiki.get('/compile')['items'][0]['id']}")
    assert texts(screen, "//*[@id='refused']//li/*") == [
        "shipping",
        f"{finding.rule} {finding.message.replace('`', '')}",
    ]


def test_history_and_a_held_draft_name_the_model(wiki, writer, cli):
    compiled(stock(wiki))
    edited = markdown(wiki, "refunds").replace("## Details", "## Rules")
    wiki.call("PUT", "/pages/refunds", 200, content=edited, headers={"If-Match": "*", "Content-Type": "text/markdown"})
    wiki.source("faq.md", FAQ + "Receipts are kept for a year.\n")
    assert compiled(wiki).held == ["refunds"]
    editor = Visitor(wiki, "editor")
    assert ["with rote" in row for row in texts(editor.get("/history/refunds"), "//tbody/tr")] == [False, True]
    assert "with rote" not in editor.get("/pages/refunds").text_content()
    run, draft = wiki.get("/compile")["items"][0]["id"], wiki.get("/reviews")["items"][0]["id"]
    assert editor.get(f"/compile/{run}").xpath("//*[@id='held']//a/@href") == [f"{editor.root}/review/{draft}"]
    for path in ("/pages/refunds?revision=1", "/diff/refunds?revision=1", "/review", f"/review/{draft}"):
        assert "ompiled with rote" in editor.get(path).text_content()
    assert "rote" in cli("review", "list", wiki.name).out and "rote" in cli("review", "show", wiki.name, draft).out


def test_a_page_says_what_contradicts_it(wiki):
    stock(wiki).page("fees", "Orders over $50 ship free. ^[policy.md:9]")
    head = "---\nconfidence: low\ncontradictedBy: [{slug: faq.md, reason: <b>Old</b>}, fees, gone]\n---\n"
    wiki.page("cards", head + "Gift cards cannot be returned. ^[faq.md:3]")
    reader = Visitor(wiki, "reader")
    page = reader.get("/pages/cards")
    assert texts(page, "//*[@class='banner warning']//p")[1:] == ["faq.md: <b>Old</b>", "fees", "gone"]
    targets = page.xpath("//*[@class='banner warning']//a/@href")
    assert targets == [f"{reader.root}/sources/faq.md", f"{reader.root}/pages/fees"]
    assert "low confidence" in page.text_content() and "contradicted" not in reader.get("/pages/fees").text_content()
