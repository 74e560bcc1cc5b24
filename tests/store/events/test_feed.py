"""Which events are written, what they affect, and who reads them."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from pincite._core.model import limits
from pincite._models.judge import load
from pincite._store.database import backups, schema
from pincite._store.database.endpoint import Endpoint
from pincite._store.events import feed
from pincite._store.judging import score_queue
from pincite._store.settings import Settings
from tests.conftest import scratch_database
from tests.support.callers import new_token
from tests.support.stores import _own_wiki, opened, settings_for  # noqa: F401
from tests.support.wikis import POLICY, claim

REFUNDS = claim("Refunds take 30 days.", "doc://policy.md#L3")
CARDS = claim("Gift cards are final.", "doc://policy.md#L4")


@pytest.fixture
def shop(wiki):
    """`news()` gives the type and data of each event since it was last called."""
    wiki.source("policy.md", POLICY)
    wiki.page("p", "Refunds take 30 days. ^[policy.md:3]")
    wiki.ann = wiki.answer(REFUNDS, user="ann-1", question="How long, pray?")["id"]
    wiki.bob = wiki.answer(CARDS, user="bob-2", conversation="c-2")["id"]
    cursor = None

    def news():
        nonlocal cursor
        found = wiki.get("/events", after=cursor)
        cursor = found["next_cursor"]
        return [(event["type"], event["data"]) for event in found["items"]]

    wiki.news = news
    assert news() == []
    return wiki


def told(shop):
    return [(kind, data["source"], data["pages"], list(data["users"])) for kind, data in shop.news()]


def everyone(kind):
    return (kind, "policy.md", ["p"], ["ann-1", "bob-2"])


def test_a_retraction_names_what_cites_the_source_its_copies_and_its_chunks(shop):
    shop.source("copy.md", POLICY.replace("\n", "\r\n"))
    by_copy = shop.answer(claim("Gift cards are final.", "doc://copy.md#L4"), user="ann-1")["id"]
    chunk = {"answer": "Shoes are blue. [1]", "refs": [{"text": "Shoes are blue.", "document": "/data/memo.md"}]}
    shop.post("/answers", chunk | {"user": "cy-3"})
    shop.page("old", "Refunds take 30 days. ^[policy.md:3]")
    shop.call("DELETE", "/pages/old", (200, 204))
    shop.post("/retractions", {"source": "policy.md", "reason": "withdrawn"}, 200, dry_run=True)
    assert shop.news() == []

    shop.retract("policy.md")
    shop.retract("policy.md", 200)
    [(kind, data)] = shop.news()
    assert (kind, data["wiki"], data["pages"], data["erased"]) == ("source.retracted", shop.name, ["p"], False)
    assert data["users"] == {"ann-1": [shop.ann, by_copy], "bob-2": [shop.bob]}
    assert (data["counts"], data["truncated"]) == ({"pages": 1, "answers": 3, "edges": 0}, False)
    assert not any(words in json.dumps(data) for words in ("pray", "Refunds", "withdrawn"))
    shop.retract("/data/memo.md")
    assert told(shop) == [("source.retracted", "/data/memo.md", [], ["cy-3"])]


def test_a_reinstatement_is_news_once_nothing_else_covers_the_text(shop):
    shop.source("copy.md", POLICY)
    shop.retract("policy.md")
    shop.retract("copy.md")
    shop.news()
    shop.reinstate("copy.md")
    assert told(shop) == []
    shop.reinstate("policy.md")
    assert told(shop) == [everyone("source.reinstated")]


def test_a_source_with_the_same_doi_and_an_erasure_have_events(shop):
    shop.source("a.md", "One text.", doi="10.1000/x")
    shop.source("b.md", "Another text.", doi="10.1000/x")
    shop.retract("a.md")
    shop.post("/erasures", {"source": "policy.md", "reason": "personal"})
    found = [(data["source"], data["erased"], data["pages"]) for _, data in shop.news()]
    assert found == [("a.md", False, []), ("b.md", False, []), ("policy.md", True, ["p"])]


def test_a_cited_text_that_an_upload_shows_to_be_retracted_has_an_event(shop):
    with shop.sql() as (connection, wiki_id):  # as a lock has it: only the digest of the text with other line ends
        connection.execute(
            "INSERT INTO retractions (wiki_id, source_id, reason, author, sha256s) "
            "VALUES (%s, 'far.md', 'withdrawn', 'lock', ARRAY[encode(sha256(%s), 'hex')])",
            [wiki_id, POLICY.replace("\n", "\r\n").encode()],
        )
    assert told(shop) == [("source.retracted", "far.md", [], [])]
    shop.source("copy.md", POLICY.replace("\n", "\r\n"))
    assert told(shop) == [("source.retracted", "far.md", ["p"], ["ann-1", "bob-2"])]


def test_a_change_affects_only_what_it_makes_stale(shop):
    shop.source("policy.md", POLICY)
    shop.source("policy.md", POLICY.replace("30", "45"), dry_run=True)
    assert told(shop) == []
    shop.source("policy.md", POLICY.replace("no restocking", "a restocking"))
    assert told(shop) == [("source.changed", "policy.md", [], [])]
    shop.source("policy.md", POLICY.replace("30", "45"))
    assert told(shop) == [("source.changed", "policy.md", ["p"], ["ann-1"])]
    shop.post("/renames", {"moves": {"policy.md": "terms.md"}}, (200, 201))
    shop.post("/sources", {"sources": [{"id": "terms.md", "text": "All is new."}]}, (200, 201))
    [(_, data)] = shop.news()
    assert (data["source"], data["version"], data["pages"], data["answers"]) == ("terms.md", 4, [], [shop.bob])


def test_a_contradiction_is_announced_once(shop):
    shop.source("policy.md", POLICY.replace("final.\n", "final.\nNo refunds are given.\n"))
    shop.news()
    start = POLICY.index("final.\n") + 7
    with shop.sql() as (connection, wiki_id):
        connection.execute(
            "INSERT INTO contradictions (wiki_id, source_id, version, span_start, span_end, to_version, text, "
            "sentence_start, sentence_end, judge) SELECT wiki_id, source_id, version, span_start, span_end, 2, quote, "
            "%s, %s, 'j' FROM spans WHERE wiki_id = %s AND start_line = 3",
            [start, start + len("No refunds are given."), wiki_id],
        )
    assert told(shop) == [("source.contradicted", "policy.md", ["p"], ["ann-1"])]
    shop.source("policy.md", POLICY.replace("final.\n", "final.\nNo refunds are given.\n") + "\nThe end.\n")
    assert (shop.statuses("p"), told(shop)) == (["stale"], [("source.changed", "policy.md", [], [])])


def test_archiving_and_restoring(shop):
    shop.call("DELETE", "/sources/policy.md", (200, 204))
    shop.source("policy.md", POLICY)
    assert told(shop) == [everyone("source.archived"), everyone("source.restored")]


def test_a_supersession_is_announced_each_time_that_it_begins(shop):
    def supersessions():
        return [event for event in told(shop) if event[0] == "source.superseded"]

    shop.source("new.md", "New terms.", supersedes=["policy.md", "nothing.md"])
    [(kind, data)] = shop.news()
    assert (kind, data["superseded_by"], data["answers"]) == ("source.superseded", "new.md", [shop.ann, shop.bob])
    shop.source("new.md", "Newer terms.")
    shop.retract("new.md")
    assert supersessions() == []
    shop.reinstate("new.md")
    assert supersessions() == [everyone("source.superseded")]
    for text in ("Newer terms.", "The newest terms."):
        shop.call("DELETE", "/sources/new.md", (200, 204))
        shop.source("new.md", text)
        assert supersessions() == [everyone("source.superseded")]
    shop.call("DELETE", "/sources/new.md", (200, 204))
    shop.source("last.md", "Last terms.", supersedes="new.md")
    assert supersessions() == [("source.superseded", "new.md", [], []), everyone("source.superseded")]


def test_a_supersession_to_come_is_announced_at_its_date(shop):
    shop.source("never.md", "Other terms.", supersedes="policy.md", effective_at="2999")
    assert told(shop) == []
    soon = datetime.now(UTC) + timedelta(seconds=1.5)
    shop.source("new.md", "New terms.", supersedes="policy.md", effective_at=soon.isoformat())
    with shop.sql() as (connection, _):
        connection.execute("SELECT pg_sleep_until(%s)", [soon])
    assert (told(shop), told(shop)) == ([everyone("source.superseded")], [])


def test_a_late_score_that_doubts_a_claim(shop, store, judge_endpoint, monkeypatch):
    monkeypatch.setattr(store, "judge", None)
    doubted = shop.answer(CARDS, claim("Gift cards are blue.", "doc://policy.md#L4"), user="cy-3")
    monkeypatch.setattr(store, "judge", load(Settings.from_environment().judge))
    score_queue.score_once(store, shop.name)
    [(kind, data)] = shop.news()
    assert (kind, data["claim"], data["score"]) == ("claim.doubted", doubted["claims"][1]["claim_id"], 1)
    assert data["users"] == {"cy-3": [doubted["id"]]}
    assert shop.call("GET", "/events", 200, headers=bearer(shop, "editor"))["items"] == []


def bearer(wiki, role):
    return {"Authorization": f"Bearer {new_token(wiki.store, role, wiki.name)[1]}"}


def test_an_app_reads_only_its_own_answers_and_no_draft(shop):
    app = bearer(shop, "app")
    body = {"answer": CARDS["text"], "claims": [CARDS], "user": "own-9"}
    own = shop.call("POST", "/answers", 201, json=body, headers=app)["id"]
    shop.call("PUT", "", 200, json={"policy": {"hold": ["all"]}})
    held = shop.page("draft", "Gift cards are final. ^[policy.md:4]", 202)
    shop.retract("policy.md")
    (kind, data), _ = shop.news()
    assert (kind, data["review"], data["slug"]) == ("draft.held", held["id"], "draft")

    [event] = shop.call("GET", "/events", 200, headers=app)["items"]
    data = event["data"]
    assert (data["answers"], data["users"], data["counts"]["answers"]) == ([own], {"own-9": [own]}, 1)
    affected = shop.call("GET", f"/events/{event['id']}/affected", 200, headers=app)["items"]
    assert [each["id"] for each in affected] == ["p", own]


def test_a_long_list_is_cut_and_the_rest_can_be_read(shop, monkeypatch):
    monkeypatch.setattr(limits, "EVENT_DOCUMENTS", 1)
    shop.retract("policy.md")
    [event] = shop.get("/events")["items"]
    data = event["data"]
    assert (data["answers"], data["counts"]["answers"], data["truncated"]) == ([shop.ann], 2, True)
    first = shop.get(f"/events/{event['id']}/affected", limit=2)
    rest = shop.get(f"/events/{event['id']}/affected", cursor=first["next_cursor"])
    assert [each["id"] for each in first["items"]] == ["p", shop.ann]
    last = {"kind": "answer", "id": shop.bob, "user": "bob-2", "conversation": "c-2", "external_id": None}
    assert rest == {"items": [last], "next_cursor": None}


def test_an_erased_user_is_in_no_event(shop):
    shop.retract("policy.md")
    assert told(shop) == [everyone("source.retracted")]
    shop.post("/erasures", {"user": "ann-1", "reason": "asked"})
    [event] = shop.get("/events")["items"]
    assert (event["data"]["answers"], event["data"]["users"]) == ([shop.ann, shop.bob], {"bob-2": [shop.bob]})


def test_paging_and_bad_cursors(shop, make_wiki, monkeypatch):
    monkeypatch.setattr(feed, "_BATCH", 2)
    for number in range(5):
        shop.source("policy.md", f"Text {number}.")
    first = shop.get("/events", limit=3)
    rest = shop.get("/events", cursor=first["next_cursor"])
    assert [event["data"]["version"] for event in first["items"] + rest["items"]] == [2, 3, 4, 5, 6]
    assert (first["has_more"], rest["has_more"]) == (True, False)
    end = rest["next_cursor"]
    assert shop.get("/events", after=end) == {"items": [], "next_cursor": end, "has_more": False}
    for cursor in ("7", "\0", "é" * 5000):
        shop.get("/events", 422, after=cursor)
    other = make_wiki()
    other.get("/events", 422, after=end)
    other.get(f"/events/{end}/affected", 404)
    shop.get("/events/%00/affected", 404)


def test_the_cursor_waits_for_no_transaction_and_skips_no_late_commit(shop):
    shop.source("slow.md", "A text.")
    with shop.sql() as (slow, wiki_id):
        slow.execute("SET CONSTRAINTS ALL IMMEDIATE")  # so that its event is written first
        slow.execute("UPDATE sources SET archived_at = now() WHERE (wiki_id, source_id) = (%s, 'slow.md')", [wiki_id])
        shop.source("policy.md", "All is new.")
        assert told(shop) == [everyone("source.changed")]
    assert told(shop) == [("source.archived", "slow.md", [], [])]


def test_a_published_event_cannot_be_changed(shop):
    shop.retract("policy.md")
    shop.news()
    for statement in ("UPDATE events SET position = NULL", "DELETE FROM events"):
        with pytest.raises(psycopg.errors.RestrictViolation), shop.sql(as_owner=True) as (connection, _):
            connection.execute(statement)


def test_a_cursor_outlasts_a_backup_and_one_from_after_it_is_refused(own_wiki, server_url, tmp_path):
    for text in ("One.", "Two."):
        own_wiki.source("a.md", text)
    cursor = own_wiki.get("/events")["next_cursor"]
    own_wiki.retract("a.md")
    backups.backup(settings_for(own_wiki.store.database.url), tmp_path / "dump")
    own_wiki.reinstate("a.md")
    too_new = own_wiki.get("/events")["next_cursor"]
    with scratch_database(server_url) as url:
        backups.restore(settings_for(url), tmp_path / "dump")
        with opened(settings_for(url), "own") as restored:
            restored.call("DELETE", "/sources/a.md", (200, 204))
            found = restored.get("/events", after=cursor)["items"]
            assert [event["type"] for event in found] == ["source.retracted", "source.archived"]
            assert "backup" in restored.get("/events", 422, after=too_new)["detail"]


def test_an_upgrade_keeps_the_dates_of_supersessions_to_come(empty_database):
    with closing(Endpoint(empty_database)) as endpoint, endpoint.engine.begin() as connection:
        schema.migrate(connection, "0019")
        connection.exec_driver_sql("""
            INSERT INTO wikis (name, contract, policy) VALUES ('old', 'source-files', '{}');
            INSERT INTO sources (wiki_id, source_id, current_version) VALUES (1, '2001', 1), (1, '2999-03', 1);
            INSERT INTO versions (wiki_id, source_id, version, bytes, sha256, plain_sha256, seal, git_blob_ids, text,
                                  media_type, author, supersedes, published_at)
            SELECT 1, source_id, 1, '', '', '', '', '{}', '', 'text/plain', 'me', '{a.md}', source_id FROM sources
        """)
        schema.migrate(connection)
        queued = connection.exec_driver_sql("SELECT source_id, due_at FROM supersession_queue").all()
    assert queued == [("2999-03", datetime(2999, 3, 1, tzinfo=UTC))]
