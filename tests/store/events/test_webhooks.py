"""Webhooks, against a receiver on loopback. Other hosts are only ever refused."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import psycopg
import pytest
from standardwebhooks import Webhook, WebhookVerificationError

import pincite
from pincite._app import worker
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, SetupError
from pincite._store.events import deliveries, receivers
from pincite._store.settings import Settings
from tests.support.callers import new_token
from tests.support.receivers import _receiver, deliver  # noqa: F401
from tests.support.stores import _own_wiki, settings_for  # noqa: F401
from tests.support.visitors import Visitor, texts
from tests.support.wikis import POLICY, claim

pytest_plugins = ["tests.support.servers"]


@pytest.fixture
def hook(wiki, receiver):
    """A webhook, with a retraction that waits to be sent."""
    wiki.source("policy.md", POLICY)
    wiki.answer(claim("Gift cards are final.", "doc://policy.md#L4"), user="ann-1")
    added = wiki.post("/webhooks", {"url": receiver.url + "/"})
    wiki.retract("policy.md")
    return added | {"path": f"/webhooks/{added['id']}"}


def let_time_pass(wiki, tables=("deliveries", "webhooks")):
    changes = {
        "deliveries": "due_at = due_at - interval '1 day'",
        "webhooks": "leased_until = NULL, paused_until = NULL",
    }
    with wiki.sql() as (connection, wiki_id):
        for table in tables:
            connection.execute(f"UPDATE {table} SET {changes[table]} WHERE wiki_id = %s", [wiki_id])


def backlog(wiki, hook):
    found = wiki.get(hook["path"])
    return found["pending"], found["failed"]


def waits(wiki, hook):
    """The seconds from each attempt to its retry, oldest first."""
    attempts = reversed(wiki.get(hook["path"] + "/attempts")["items"])
    times = [
        map(datetime.fromisoformat, (each["retry_at"], each["created_at"])) for each in attempts if each["retry_at"]
    ]
    return [(retry - made).total_seconds() for retry, made in times]


def test_the_reference_library_accepts_a_delivery(wiki, hook, receiver):
    assert (deliver(wiki), deliver(wiki)) == ([200], [])
    [(_, headers, body)] = receiver.requests
    assert [Webhook(hook["secret"]).verify(body, headers)] == wiki.get("/events")["items"]
    assert headers["webhook-id"] == json.loads(body)["id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(hook["secret"]).verify(body.replace(b"ann-1", b"ann-2"), headers)


def test_a_webhook_gets_only_later_events_of_its_types(wiki, hook, receiver):
    wiki.post("/webhooks", {"url": receiver.url + "/some", "events": ["source.retracted"]})
    wiki.reinstate("policy.md")
    wiki.retract("policy.md")
    deliver(wiki)
    assert [event["type"][7:] for event in receiver.events()] == ["retracted", "reinstated", "retracted"]
    assert receiver.events("/some") == receiver.events()[2:]


def test_failures_back_off_are_given_up_on_and_can_be_sent_again(wiki, hook, receiver, monkeypatch):
    monkeypatch.setattr(limits, "WEBHOOK_ATTEMPTS", 3)
    monkeypatch.setattr(deliveries, "_FIRST_WAIT_SECONDS", 100)
    receiver.replies = [(500, {}), (307, {"Location": receiver.url + "/elsewhere"}), (404, {})]
    for status in (500, 307, 404):
        assert (deliver(wiki), deliver(wiki)) == ([status], [])
        let_time_pass(wiki)
    first, second = waits(wiki, hook)
    assert 80 <= first <= 100 and 160 <= second <= 200
    assert (deliver(wiki), backlog(wiki, hook)) == ([], (0, 1))

    wiki.post("/erasures", {"user": "ann-1", "reason": "asked"})
    assert wiki.post(hook["path"] + "/resend", {}, 200) == {"queued": 1}
    assert (deliver(wiki), backlog(wiki, hook)) == ([200], (0, 0))
    assert [list(event["data"]["users"]) for event in receiver.events()] == [["ann-1"]] * 3 + [[]]
    [(path, event)] = {(path, headers["webhook-id"]) for path, headers, _ in receiver.requests}
    attempts = wiki.get(hook["path"] + "/attempts")["items"]
    assert (path, [each["status"] for each in attempts]) == ("/", [200, 404, 307, 500])
    assert "own words" not in str(attempts)

    monkeypatch.setattr(limits, "WEBHOOK_LOGGED_ATTEMPTS", 4)
    wiki.post(hook["path"] + "/resend", {"event": event}, 200)
    wiki.post(hook["path"] + "/resend", {"event": "evt_0"}, 404)
    assert deliver(wiki) == [200]
    latest = wiki.get(hook["path"] + "/attempts", limit=3)
    earlier = wiki.get(hook["path"] + "/attempts", cursor=latest["next_cursor"])
    assert [each["attempt"] for each in latest["items"] + earlier["items"]] == [5, 4, 3, 2]


@pytest.mark.parametrize(
    ("header", "wait"), [("900", 900), ("9" * 400, limits.WEBHOOK_WAIT_SECONDS)], ids=["900", "huge"]
)
def test_retry_after_pauses_the_whole_webhook(wiki, hook, receiver, header, wait):
    receiver.replies = [(429, {"Retry-After": header})]
    wiki.reinstate("policy.md")
    assert (deliver(wiki), deliver(wiki), waits(wiki, hook)) == ([429], [], [wait])
    wiki.post(hook["path"] + "/resend", {}, 200)
    assert deliver(wiki) == [200, 200]


def test_a_410_disables_the_webhook(wiki, hook, receiver):
    receiver.replies = [(410, {})]
    wiki.reinstate("policy.md")
    assert deliver(wiki) == [410]
    wiki.retract("policy.md")
    let_time_pass(wiki)
    assert (deliver(wiki), backlog(wiki, hook)) == ([], (0, 2))
    assert "disabled" in wiki.post(hook["path"] + "/resend", {}, 409)["detail"]


def test_the_event_of_a_killed_worker_is_sent_when_its_lease_runs_out(wiki, hook, receiver, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(deliveries, "_record", killed)
        deliver(wiki)
    assert deliver(wiki) == []
    let_time_pass(wiki, ["webhooks"])
    assert deliver(wiki) == [200]
    first, second = receiver.events()
    assert first == second


def test_workers_that_run_at_once_send_each_event_once(wiki, hook, receiver):
    for _ in range(4):
        wiki.reinstate("policy.md")
        wiki.retract("policy.md")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(deliver, [wiki] * 3))
    assert receiver.events() == wiki.get("/events")["items"]


def test_a_dripping_receiver_holds_up_no_other_webhook_or_write(own_wiki, receiver, monkeypatch):
    monkeypatch.setattr(limits, "WEBHOOK_SECONDS", 600)
    own_wiki.store.webhook_hosts = ("127.0.0.1",)
    slow = own_wiki.post("/webhooks", {"url": receiver.url + "/drip"})
    own_wiki.post("/webhooks", {"url": receiver.url + "/"})
    own_wiki.source("a.md", "A text.")
    with worker.running(own_wiki.store, settings_for(own_wiki.store.database.url)):
        own_wiki.retract("a.md")
        assert {receiver.arrived.get(timeout=60) for _ in range(2)} == {"/", "/drip"}
        own_wiki.reinstate("a.md")
        assert receiver.arrived.get(timeout=60) == "/"
        assert own_wiki.get(f"/webhooks/{slow['id']}/attempts")["items"] == []


@pytest.mark.parametrize("destroy", ["webhook", "wiki"])
def test_it_can_be_destroyed_during_an_attempt(wiki, receiver, destroy):
    added = wiki.post("/webhooks", {"url": receiver.url + "/drip"})
    wiki.source("a.md", "A text.")
    wiki.retract("a.md")
    with ThreadPoolExecutor() as pool:
        attempt = pool.submit(deliver, wiki)
        receiver.arrived.get(timeout=60)
        wiki.call("DELETE", f"/webhooks/{added['id']}" if destroy == "webhook" else f"?confirm={wiki.name}", (200, 204))
        receiver.released.set()
        assert attempt.result() == [200]
    wiki.get(f"/webhooks/{added['id']}/attempts", 404)


def send(url):
    return receivers.send(url, ["127.0.0.1"], receivers.new_secret(), "evt_1", b"{}")


def test_an_attempt_has_one_deadline_and_reads_no_body(receiver, monkeypatch):
    assert send(receiver.url + "/endless") == receivers.Outcome(200)
    monkeypatch.setattr(limits, "WEBHOOK_SECONDS", 0.3)
    assert "did not answer" in send(receiver.url + "/drip").error


def test_a_port_that_does_not_listen_is_a_failure_and_no_proxy_is_used(receiver, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, receiver.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "ConnectError" in send(f"http://127.0.0.1:{deaf.getsockname()[1]}/").error
    assert receiver.requests == []


def test_the_host_is_checked_again_at_each_attempt(wiki, hook, receiver, store, monkeypatch):
    monkeypatch.setattr(store, "webhook_hosts", ())
    assert (deliver(wiki), receiver.requests, backlog(wiki, hook)) == ([None], [], (1, 0))
    assert "PINCITE_WEBHOOK_HOSTS" in wiki.get(hook["path"] + "/attempts")["items"][0]["error"]
    assert "PINCITE_WEBHOOK_HOSTS" in wiki.post("/webhooks", {"url": receiver.url}, 422)["detail"]


HOSTS = ["App.invalid", "one.invalid:443", "2001:db8::a", "[2001:db8::b]:8080", "bücher.invalid", "odd:entry"]


def test_which_urls_are_allowed():
    allowed = ["HTTP://APP.INVALID:81/x", "https://one.invalid", "http://one.invalid:443", "http://[2001:DB8::A]:9/"]
    for url in (*allowed, "http://[2001:db8::b]:8080", "https://xn--bcher-kva.invalid/"):
        receivers.allowed_url(url, HOSTS)
    hosts = [
        "other.invalid",
        "a.app.invalid",
        "app.invalid.other.invalid",
        "app.invalid.",
        "one.invalid",
        "[2001:db8::b]",
    ]
    hosts += ["app.invalid@other.invalid", "me:secret@app.invalid", "other.invalid#@app.invalid", "[2001:db8::a"]
    hosts += ["other.invalid\\@app.invalid", "app.invalid:0", "app.invalid:65536", "app.invalid:x", "app.invalid\n", ""]
    for url in (*(f"http://{host}/" for host in hosts), "ftp://app.invalid", "app.invalid", "//app.invalid"):
        with pytest.raises(InvalidInput):
            receivers.allowed_url(url, HOSTS)


def test_the_setting(monkeypatch):
    assert Settings.from_environment().webhook_hosts == ()
    monkeypatch.setenv("PINCITE_WEBHOOK_HOSTS", " , ".join(HOSTS) + ",")
    assert Settings.from_environment().webhook_hosts == tuple(HOSTS)
    for entry in ("*", "https://app.invalid", "a.invalid b.invalid"):
        monkeypatch.setenv("PINCITE_WEBHOOK_HOSTS", entry)
        with pytest.raises(SetupError, match="PINCITE_WEBHOOK_HOSTS"):
            Settings.from_environment()


def test_the_secret_is_shown_once_and_never_to_the_auditor(wiki, hook):
    assert hook["secret"] not in str([wiki.get("/webhooks"), wiki.get(hook["path"])])
    with (
        psycopg.connect(wiki.store.database.auditor_url) as auditor,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        auditor.execute("SELECT secret FROM pincite.webhooks")


def test_bad_requests(wiki, hook, receiver, make_wiki, monkeypatch):
    assert "source.retracted" in wiki.post("/webhooks", {"url": receiver.url, "events": ["retract"]}, 422)["detail"]
    make_wiki().call("DELETE", hook["path"], 404)
    monkeypatch.setattr(limits, "WEBHOOKS", 1)
    wiki.post("/webhooks", {"url": receiver.url}, 409)


def test_the_commands(wiki, hook, receiver, cli):
    receiver.replies = [(503, {})]
    assert cli("webhook", "deliver", wiki.name).status == 1
    [attempt] = cli("webhook", "attempts", wiki.name, hook["id"], as_json=True).json
    assert attempt["event"] in cli("events", wiki.name).out
    assert cli("webhook", "resend", wiki.name, hook["id"], attempt["event"]).out == "Queued 1 event.\n"
    assert cli("webhook", "deliver", wiki.name).out == "Delivered 1 event.\n"
    assert cli("webhook", "add", wiki.name, receiver.url, "--event", "draft.held").out.startswith("whsec_")
    assert cli("webhook", "remove", wiki.name, hook["id"]).status == 0
    assert [each["events"] for each in cli("webhook", "list", wiki.name, as_json=True).json] == [["draft.held"]]


def test_the_client(wiki, hook, address):
    with pincite.Client(address, new_token(wiki.store, "admin")[1], wiki.name) as admin:
        [event] = admin.read_events().items
        assert admin.resend(hook["id"], event.id).queued == 1
        deliver(wiki)
        assert [attempt.event for attempt in admin.list_attempts(hook["id"])] == [event.id]
        admin.remove_webhook(hook["id"])
        assert list(admin.list_webhooks()) == []


def test_the_web_app(wiki, hook, receiver):
    editor, admin = Visitor(wiki, "reviewer"), Visitor(wiki, "admin")
    editor.get("/webhooks", 403)
    assert "Webhooks" not in texts(editor.get(""), "//nav/a")
    assert (
        "PINCITE_WEBHOOK_HOSTS" in texts(admin.post("/webhooks", 422, url="https://a.invalid"), "//*[@role='alert']")[0]
    )
    form = {"url": receiver.url + "/new", "events": ["draft.held"], "nonce": "n"}
    assert texts(admin.post("/webhooks", 200, **form), "//*[@id='secret']")[0].startswith("whsec_")
    assert texts(admin.post("/webhooks", **form), "//*[@id='secret']") == []
    deliver(wiki)
    [event] = admin.get(hook["path"]).xpath("//button[@name='event']/@value")
    admin.post(f"/resend/{hook['id']}", event=event)
    assert deliver(wiki) == [200]
    assert texts(admin.post(f"/unsubscribe/{hook['id']}"), "//td/a") == [form["url"]]
