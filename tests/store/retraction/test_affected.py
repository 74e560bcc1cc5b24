"""The queue of affected answers, and marking them as handled."""

import psycopg
import pytest

from tests.faults.races import request
from tests.faults.schedules import Stepper, unstepped_tokens
from tests.faults.test_races import advance
from tests.support.statements import intercepted, owner
from tests.support.visitors import Visitor
from tests.support.wikis import POLICY, claim

REFUNDS = claim("Refunds take 30 days.", "doc://policy.md#L3")
CARDS = claim("Gift cards are final.", "doc://policy.md#L4")
SHIPPING = claim("Orders ship on Mondays.", "doc://shipping.md#L1")


@pytest.fixture
def shop(wiki):
    wiki.source("policy.md", POLICY)
    wiki.source("shipping.md", "Orders ship on Mondays.\n")
    return wiki


def queue(wiki, **filters):
    return [answer["id"] for answer in wiki.get("/affected", **filters)["items"]]


def handle(wiki, *answers, note="Told by e-mail.", expect=200, **more):
    return wiki.post("/affected/handle", {"answers": answers, "note": note, **more}, expect)


def notes(wiki):
    return [row["note"] for row in wiki.audit("events", "detail ->> 'note' AS note", "detail ? 'note' ORDER BY 1")]


def test_the_queue_empties_and_the_audit_keeps_the_rows(shop):
    retracted, stale = shop.answer(SHIPPING, user="u-1")["id"], shop.answer(REFUNDS)["id"]
    sound = shop.answer(CARDS)["id"]
    shop.retract("shipping.md")
    shop.source("policy.md", POLICY.replace("30", "45"))
    first = shop.get("/affected", limit=1)
    assert first["items"][0]["causes"] == [{"source_id": "shipping.md", "cause": "retracted", "reason": "withdrawn"}]
    assert (queue(shop, cursor=first["next_cursor"]), queue(shop, source="shipping.md")) == ([stale], [retracted])

    handle(shop, retracted, sound, expect=409)
    handle(shop, retracted, "a_1", expect=404)
    handle(shop, retracted, note=" ", expect=422)
    assert queue(shop) == [retracted, stale]
    assert handle(shop, retracted, stale, stale) == {"changed": [retracted, stale], "unchanged": []}
    assert handle(shop, stale) == {"changed": [], "unchanged": [stale]}
    assert (queue(shop), queue(shop, state="handled")) == ([], [retracted, stale])
    for view in ("answers_citing_retracted", "stale_claims"):
        [row] = shop.audit(view)
        assert (row["handled_note"], "tests" in row["handled_by"]) == ("Told by e-mail.", True)

    shop.post("/affected/reopen", {"answers": [stale], "note": "It bounced."}, 200)
    assert queue(shop) == [stale]
    assert shop.audit("answers", "answer_id", "handled_at IS NOT NULL") == [{"answer_id": retracted}]
    assert notes(shop) == ["It bounced.", "Told by e-mail.", "Told by e-mail."]
    with shop.sql(as_owner=True) as (connection, _), pytest.raises(psycopg.errors.RestrictViolation):
        connection.execute("DELETE FROM handlings")


CHANGED = POLICY.replace("30", "45")
LATER = {
    "another line changes": (lambda w: w.source("policy.md", CHANGED.replace("final", "refunded")), True),
    "its text returns and goes": (lambda w: [w.source("policy.md", text) for text in (POLICY, CHANGED)], True),
    "the source is retracted": (lambda w: w.retract("policy.md"), True),
    "another is retracted": (lambda w: w.retract("shipping.md"), True),
    "another is archived": (lambda w: w.call("DELETE", "/sources/shipping.md", (200, 204)), True),
    "another is superseded": (lambda w: w.source("new.md", "Orders ship daily.", supersedes="shipping.md"), True),
    "an uncited line changes": (lambda w: w.source("policy.md", CHANGED.replace("no rest", "a rest")), False),
    "the source is renamed": (lambda w: w.post("/renames", {"moves": {"policy.md": "p.md"}}, (200, 201)), False),
}


@pytest.mark.parametrize("later", LATER)
def test_an_answer_comes_back_only_when_it_is_hit_again(shop, later):
    happen, comes_back = LATER[later]
    answer = shop.answer(REFUNDS, CARDS, SHIPPING)["id"]
    shop.source("policy.md", CHANGED)
    seen = {answer: shop.get("/affected")["items"][0]["etag"]}
    handle(shop, answer, seen=seen)
    happen(shop)
    assert [item["came_back"] for item in shop.get("/affected")["items"]] == [True] * comes_back
    handle(shop, answer, seen=seen, expect=409 if comes_back else 200)


def test_a_second_retraction_of_a_reinstated_source_is_a_new_one(shop):
    answer = shop.answer(SHIPPING)["id"]
    shop.retract("shipping.md")
    handle(shop, answer)
    shop.reinstate("shipping.md")
    assert queue(shop) == []
    shop.retract("shipping.md")
    assert queue(shop) == [answer]


def test_erasing_a_user_erases_their_notes_and_a_shared_one_that_names_them(shop):
    mine, named, other = (shop.answer(SHIPPING, user=user)["id"] for user in ("u-17", "u-9", "u-5"))
    shop.retract("shipping.md")
    handle(shop, mine, other, note="Told by e-mail.")
    handle(shop, mine, named, note="Rang U-17 and u-9.")
    shop.post("/erasures", {"user": "u-17", "reason": "Request 204."})
    assert sorted(notes(shop)) == ["Told by e-mail.", "[erased]", "[erased]", "[erased]"]
    handle(shop, mine, expect=410)
    assert (queue(shop), queue(shop, state="handled")) == ([], [named, other])


def test_erasing_a_source_erases_the_notes_that_repeat_it(shop):
    quoting, plain = shop.answer(SHIPPING)["id"], shop.answer(SHIPPING, user="u-1")["id"]
    shop.retract("shipping.md")
    handle(shop, quoting, note='Said that "orders ship on Mondays" is wrong.')
    handle(shop, plain)
    shop.post("/erasures", {"source": "shipping.md", "reason": "By order."})
    assert (sorted(notes(shop)), queue(shop)) == (["Told by e-mail.", "[erased]"], [])


def test_an_erasure_waits_for_a_note_and_erases_it(shop):
    answer = shop.answer(SHIPPING, user="u-1")["id"]
    shop.retract("shipping.md")
    marking = request(shop, "POST", "/affected/handle", json={"answers": [answer], "note": "Rang Ann."})
    erasure = request(shop, "POST", "/erasures", json={"user": "u-1", "reason": "Request 204."})
    with owner(shop.store) as admin, intercepted(), unstepped_tokens(), Stepper(admin, [marking, erasure]) as stepper:
        advance(stepper, 0, "affected.add")
        advance(stepper, 1)
        assert stepper.sides[1].waits
        stepper.results()
    assert notes(shop) == ["[erased]"]


def test_the_app_that_wrote_an_answer_does_not_read_its_note(shop):
    app = Visitor(shop, "app")
    body = {"answer": SHIPPING["text"], "claims": [SHIPPING]}
    answer = shop.call("POST", "/answers", 201, json=body, headers={"Authorization": f"Bearer {app.token}"})["id"]
    shop.retract("shipping.md")
    handle(shop, answer, note="Rang Ann.")
    for audit in ("events", "answers-citing-retracted"):
        shown = app.get(f"/audits/{audit}").text_content()
        assert answer in shown and "Ann" not in shown
    assert "Ann" in Visitor(shop, "reviewer").get("/audits/events").text_content()


def test_the_commands(shop, cli):
    answer = shop.answer(SHIPPING, user="u-1")["id"]
    shop.retract("shipping.md")
    assert cli("affected", "handle", shop.name, answer, "--note", "").status == 2
    assert cli("affected", "handle", shop.name, answer, "--note", "Rang.").out == "Marked 1 answer as handled.\n"
    assert "Rang." in cli("affected", "list", shop.name, "--state", "handled", "--format", "csv").out
    assert cli("affected", "reopen", shop.name, answer, "--note", "No.", as_json=True).json["changed"] == [answer]
    assert [item["id"] for item in cli("affected", "list", shop.name, as_json=True).json] == [answer]
