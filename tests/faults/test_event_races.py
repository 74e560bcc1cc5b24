"""The feed's lock against readers, writers and a drop, and a supersession against an answer."""

import pytest

from tests.faults.races import request
from tests.faults.schedules import Stepper, unstepped_tokens
from tests.faults.test_races import advance
from tests.support.statements import intercepted, owner
from tests.support.wikis import POLICY, claim


@pytest.fixture
def admin(wiki):
    wiki.source("policy.md", POLICY)
    wiki.source("memo.md", "A memo.")
    wiki.retract("memo.md")
    with owner(wiki.store) as connection, intercepted(), unstepped_tokens():
        yield connection


def publishing(stepper):
    """Stop the first side when it has the feed's lock, and has not committed."""
    advance(stepper, 0, "feed.publish")
    advance(stepper, 0, "commit")


def test_a_reader_waits_for_another_and_a_writer_for_neither(wiki, admin):
    with Stepper(admin, [request(wiki, "GET", "/events")] * 2) as stepper:
        publishing(stepper)
        wiki.retract("policy.md")
        advance(stepper, 1)
        assert stepper.sides[1].waits
        first, second = (reply.json()["items"] for reply in stepper.results())
    assert [event["data"]["source"] for event in second] == ["memo.md", "policy.md"]
    assert first == second[: len(first)]


def test_a_drop_waits_for_the_feed(wiki, admin):
    drop = request(wiki, "DELETE", f"?confirm={wiki.name}")
    with Stepper(admin, [request(wiki, "GET", "/events"), drop]) as stepper:
        publishing(stepper)
        advance(stepper, 1)
        assert stepper.sides[1].waits
        assert [reply.status_code for reply in stepper.results()] == [200, 200]


def test_a_supersession_waits_for_an_answer_and_names_it(wiki, admin):
    cards = claim("Gift cards are final.", "doc://policy.md#L4")
    wiki.answer(cards)  # so that the judge has its score
    answer = request(wiki, "POST", "/answers", json={"answer": cards["text"], "claims": [cards]})
    upload = request(wiki, "PUT", "/sources/new.md?supersedes=policy.md", content="New terms.")
    with Stepper(admin, [answer, upload]) as stepper:
        advance(stepper, 0, "commit")
        advance(stepper, 1)
        assert stepper.sides[1].waits
        recorded = stepper.results()[0].json()["id"]
    assert recorded in wiki.get("/events")["items"][-1]["data"]["answers"]
