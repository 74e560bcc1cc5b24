"""A long job meets bad replies, rate limits, a budget, a kill, a rival and an erasure."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from pincite._models import endpoint
from pincite._schemas.compiling import CompileInput
from pincite._store.callers import Caller
from pincite._store.compiling import runs, sending
from tests.store.compiling.shop import POLICY, compiled, markdown, quotes, stock
from tests.support.callers import ADMIN
from tests.support.writers import Reply

BAD_REPLIES = {
    "cut off": Reply('{"concepts": [], "claims": [{"text": "Gift', "length"),
    "empty": Reply(" "),
    "filtered": Reply("", "content_filter"),
    "no list": "Certainly! Here is a poem.",
    "no list ": {"concepts": [{"name": 7}, {"name": "Refunds", "passages": [99]}], "claims": [{"text": 7}]},
    "answered 400": Reply(status=400),
    "answered 500": Reply(status=500),
}


@pytest.mark.parametrize("task", ["read", "write"])
@pytest.mark.parametrize("fault", BAD_REPLIES)
def test_a_bad_reply_fails_its_source_by_name_and_the_rest_go_on(wiki, writer, cli, task, fault):
    writer.fault = lambda call: BAD_REPLIES[fault] if call.task == task and "Gift cards" in call.text else None
    ran = cli("compile", stock(wiki).name, as_json=True)
    [failure] = ran.json["failed"]
    assert (ran.status, failure["source"], ran.json["landed"]) == (1, "faq.md", ["index", "refunds", "shipping"])
    assert fault.strip() in failure["reason"].replace("could not be read as claims", "no list")
    assert ran.json["tokens"] == sum(writer.spent) and len(quotes(wiki, "refunds")) == 2

    writer.fault = lambda call: None
    assert compiled(wiki).is_complete and len(quotes(wiki, "refunds")) == 4


def test_a_page_is_left_alone_while_its_changed_source_cannot_be_read(wiki, writer):
    compiled(stock(wiki))
    before = markdown(wiki, "refunds")
    wiki.source("policy.md", POLICY.replace("30", "60"))
    writer.fault = lambda call: Reply()
    assert "is left as it is" in compiled(wiki).notices[0] and markdown(wiki, "refunds") == before


NEWS = {
    "retracted": (lambda wiki: wiki.retract("faq.md"), []),
    "archived": (lambda wiki: wiki.call("DELETE", "/sources/faq.md", (200, 204)), []),
    "changed": (
        lambda wiki: wiki.source("faq.md", "## Refunds\n\nRefunds need a receipt.\n"),
        ["Refunds need a receipt."],
    ),
}


@pytest.mark.parametrize("news", NEWS)
def test_a_source_that_cannot_be_read_does_not_hold_up_the_news_of_another(wiki, writer, news):
    compiled(stock(wiki))
    change, added = NEWS[news]
    change(wiki)
    wiki.source("policy.md", "A new first line.\n\n" + POLICY.replace("30", "60"))
    writer.fault = lambda call: Reply() if call.task == "read" and "policy.md" in call.text else None
    report = compiled(wiki)
    assert ([failure.source for failure in report.failed], report.landed) == (["policy.md"], ["refunds"])
    holding = {"Refunds go to the original means of payment.", *added}
    assert quotes(wiki, "refunds").keys() == holding
    writer.tasks()
    assert (compiled(wiki).landed, writer.tasks()) == ([], ["read"])

    writer.fault = lambda call: None
    assert compiled(wiki).is_complete
    assert quotes(wiki, "refunds").keys() == {*holding, "Customers may return unused goods within 60 days of delivery."}
    assert len(quotes(wiki, "shipping")) == 2


def test_retry_after_is_obeyed_for_more_tries_than_a_request_would_make(wiki, writer, monkeypatch):
    now, waits = [0.0], []

    def sleep(seconds):
        waits.append(seconds)
        now[0] += seconds

    monkeypatch.setattr(endpoint, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": sleep}))
    writer.fault = lambda call: Reply(status=429, headers={"Retry-After": "45"}) if len(writer.calls) <= 5 else None
    assert compiled(stock(wiki), calls=1).is_complete
    assert len(waits) == 5 and min(waits) >= 45


def test_a_wrong_key_stops_the_run_at_once(wiki, writer):
    writer.fault = lambda call: Reply(status=401)
    report = compiled(stock(wiki), calls=1)
    assert "answered 401" in report.stopped and (len(writer.calls), report.failed) == (1, [])


def test_an_endpoint_that_takes_no_schema_is_asked_without_one(wiki, writer):
    writer.fault = lambda call: Reply(status=400) if "response_format" in call.request else None
    assert compiled(stock(wiki), calls=1).is_complete
    assert ["response_format" in call.request for call in writer.calls].count(True) == 1


def test_several_calls_are_made_at_once(wiki, writer):
    together = threading.Barrier(2, timeout=20)

    def meet(call):
        if call.task != "join":
            together.wait()

    writer.fault = meet
    assert compiled(stock(wiki), calls=2).is_complete


def test_runs_within_a_budget_add_up_to_one_without(wiki, make_wiki, writer):
    whole, other = compiled(stock(wiki)).tokens, stock(make_wiki())
    reports = [compiled(other, budget=1_000)]
    while reports[-1].stopped and len(reports) < 9:
        reports.append(compiled(other, budget=1_000))
    assert len(reports) > 1 and "budget of 1,000" in reports[0].stopped
    assert max(report.tokens for report in reports) <= 1_000 and sum(report.tokens for report in reports) == whole
    assert quotes(other, "refunds") == quotes(wiki, "refunds")


def expire_lease(wiki):
    with wiki.sql() as (connection, wiki_id):
        connection.execute("UPDATE compile_runs SET leased_until = now() WHERE wiki_id = %s", [wiki_id])


def test_a_killed_run_resumes_without_paying_twice(make_wiki, writer):
    wiki = stock(make_wiki(policy={"severity": {"claim-unsupported": "off"}}))
    variables = os.environ | {"PINCITE_DATABASE_URL": wiki.store.database.url, "PINCITE_EMBEDDER": "none"}
    process = subprocess.Popen([sys.executable, "-m", "pincite", "compile", wiki.name, "--calls", "1"], env=variables)
    writer.fault = lambda call: process.kill() if call.given.get("page") == "Shipping" else None
    assert process.wait(60) == -9 and writer.tasks() == ["read", "read", "join", "write", "write"]
    writer.fault = lambda call: None
    expire_lease(wiki)
    assert [run.stopped for run in runs.list_runs(wiki.store, ADMIN, wiki.name, None, 9).items] == [
        "Its process ended."
    ]
    assert compiled(wiki).landed == ["index", "refunds", "shipping"]
    assert [call.given["page"] for call in writer.calls] == ["Shipping"]


def test_a_page_that_landed_just_before_a_crash_is_not_written_twice(wiki, writer, monkeypatch):
    save = sending.pages.save

    def crash(*arguments, **options):
        save(*arguments, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sending.pages, "save", crash)
        compiled(stock(wiki))
    writer.tasks()
    assert (compiled(wiki).landed, writer.calls) == (["index", "shipping"], [])
    assert wiki.get("/pages/refunds")["revision"] == 1


def test_a_second_run_waits_for_the_first_and_finds_nothing_to_do(wiki, writer):
    calling, waiting = threading.Event(), threading.Event()

    def hold_up(call):
        calling.set()
        assert waiting.wait(20)

    writer.fault = hold_up
    with ThreadPoolExecutor() as pool:
        first = pool.submit(compiled, stock(wiki))
        assert calling.wait(20)
        second = runs.compile_now(wiki.store, ADMIN, wiki.name, CompileInput(), on_wait=waiting.set)
    assert (len(first.result().landed), second.landed, second.tokens) == (3, [], 0)


def test_a_run_that_was_taken_over_writes_nothing_more(wiki, writer):
    def take_over(call):
        if call.task == "write":
            writer.fault = lambda call: None
            with wiki.sql() as (connection, wiki_id):
                connection.execute("UPDATE compile_runs SET takes = takes + 1 WHERE wiki_id = %s", [wiki_id])

    writer.fault = take_over
    report = compiled(stock(wiki), calls=1)
    assert "took the run over" in report.stopped and wiki.get("/pages")["items"] == []


def test_a_worker_takes_a_queued_run_and_one_whose_process_died(wiki, writer):
    run = runs.start(wiki.store, ADMIN, stock(wiki).name, CompileInput())
    with wiki.sql() as (connection, wiki_id):
        taken = "state = 'running', takes = 1, tokens = 5, leased_until = 'infinity'"
        connection.execute(f"UPDATE compile_runs SET {taken} WHERE wiki_id = %s", [wiki_id])
    queued = runs.start(wiki.store, ADMIN, wiki.name, CompileInput())
    assert not runs.run_next(wiki.store, wiki.name)
    expire_lease(wiki)
    assert runs.get(wiki.store, ADMIN, wiki.name, run.id).state == "queued"
    assert [runs.run_next(wiki.store, wiki.name) for _ in range(3)] == [True, True, False]
    run, queued = (runs.get(wiki.store, ADMIN, wiki.name, each.id) for each in (run, queued))
    assert (run.state, run.tokens, len(run.report.landed)) == ("done", 5 + sum(writer.spent), 3)
    assert (queued.state, queued.tokens) == ("done", 0)


def test_an_agents_process_takes_only_the_agents_runs(wiki, writer):
    agent = Caller("mcp:you", "editor")
    runs.start(wiki.store, agent, wiki.name, CompileInput())

    def sees(caller):
        with wiki.store.database.read() as tx:
            return any(
                wiki.name in tx.fetch_column(str, job.waiting, **job.parameters)
                for job in runs.jobs(wiki.store, caller)
            )

    others = ADMIN, replace(agent, role="reader"), replace(agent, wiki="other")
    assert [sees(caller) for caller in (None, agent, *others)] == [True, True, False, False, False]
    assert runs.run_next(wiki.store, wiki.name)


def kept_by_compile(wiki):
    tables = [table for table in wiki.row_counts() if table.startswith("compile_")]
    with wiki.sql() as (connection, wiki_id):
        query = "SELECT t::text FROM {} t WHERE wiki_id = %s"
        return str([connection.execute(query.format(table), [wiki_id]).fetchall() for table in tables])


@pytest.mark.parametrize("is_meanwhile", [False, True])
def test_an_erasure_leaves_nothing_of_a_source(wiki, writer, is_meanwhile):
    stock(wiki).source("secret.md", "# Zebra merger\n\nThe zebra merger closes in 40 days.\n")

    def erase():
        wiki.post("/erasures", {"source": "secret.md", "reason": "A demand."}, (200, 201))

    def fault(call):
        if call.task == "write" and "zebra" in call.text:
            if is_meanwhile:
                erase()
            return {"claims": [{"text": "The zebra merger closes in 41 days.", "evidence": [1]}]}
        return Reply() if call.task == "mend" else None

    writer.fault = fault
    report = compiled(wiki, calls=1)
    if is_meanwhile:
        assert "erased meanwhile" in report.stopped
    else:
        assert "zebra" in kept_by_compile(wiki).lower()
        erase()
    assert not [word for word in ("zebra", "secret.md") if word in kept_by_compile(wiki).lower()]
    assert compiled(wiki).is_complete and len(quotes(wiki, "refunds")) == 4


def test_a_mend_that_is_cut_off_is_tried_again_and_what_it_mends_is_not_dropped(wiki, writer):
    wiki.source("policy.md", POLICY)
    mend = Reply("{", "length")

    def fault(call):
        if call.given.get("page") == "Shipping":
            return mend if call.task == "mend" else json.dumps(writer.honest(call)).replace("3 working", "4 working")
        return None

    writer.fault = fault
    report = compiled(wiki)
    assert ([each.source for each in report.failed], len(report.dropped)) == (["policy.md"], 1)
    mend = {"claims": [{"text": "Standard delivery takes 3 working days.", "evidence": [1]}]}
    report = compiled(wiki)
    assert (report.is_complete, report.dropped, len(quotes(wiki, "shipping"))) == (True, [], 2)


@pytest.mark.parametrize(
    "remarks",
    [
        'The form is {"claims": []}. So: REPLY',
        'First try: {"claims": [{"text": "Wrong.", "evidence": [1]}]}. No. Final answer: REPLY',
        'REPLY If there were none, I would say {"claims": []}.',
    ],
)
def test_the_last_claims_among_remarks_count_and_a_blank_one_is_passed_over(wiki, writer, remarks):
    def fault(call):
        if call.task == "write":
            claims = [*writer.honest(call)["claims"], {"text": " ", "evidence": []}]
            return remarks.replace("REPLY", json.dumps({"claims": claims}))
        return None

    writer.fault = fault
    assert compiled(stock(wiki)).is_complete and len(quotes(wiki, "refunds")) == 4


def test_a_run_that_is_stopped_midway_makes_no_more_calls_and_the_next_goes_on(wiki, writer):
    def stop(call):
        if call.given.get("page") == "Refunds":
            runs.stop(wiki.store, ADMIN, wiki.name, runs.list_runs(wiki.store, ADMIN, wiki.name, None, 1).items[0].id)

    writer.fault = stop
    report = compiled(stock(wiki), calls=1)
    assert "It was stopped by" in report.stopped and writer.tasks().count("write") == 1
    writer.fault = lambda call: None
    assert compiled(wiki).is_complete and writer.tasks() == ["write"] and len(quotes(wiki, "refunds")) == 4
