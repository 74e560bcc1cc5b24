"""Makes the database fail at each statement of a write in turn, and looks at what is left."""

import select
from itertools import pairwise

from tests.support.statements import intercepted, owner, watching
from tests.support.wikis import POLICY, claim

PAGE = "Refunds take 30 days. ^[policy.md:3]\n\nGift cards are final. ^[policy.md:4]\n"
EDITED = PAGE + "\nThere is no restocking fee. ^[doc://policy.md?v=1#L8]\n"
SUPPORT = {"chunks": ["doc://policy.md#L3"]}
EDGE = {"subject": "Refunds", "predicate": "take", "object": "30 days", "support": SUPPORT}


def _page(wiki):
    return "PUT", "/pages/p", {"content": EDITED}


def _edit(wiki):
    wiki.page("p", PAGE)
    wiki.source("policy.md", POLICY + "More.\n")
    return "PUT", "/pages/p", {"content": EDITED, "headers": {"If-Match": '"1"'}}


def _answer(wiki):
    edge = wiki.post("/edges", EDGE)["id"]
    claims = [claim("Refunds take 30 days.", graph_edges=[edge]), claim("Gift cards are final.", "doc://policy.md#L4")]
    body = {"answer": " ".join(each["text"] for each in claims), "claims": claims, "retrieved": ["doc://policy.md"]}
    return "POST", "/answers", {"json": body, "headers": {"Idempotency-Key": "once"}}


def _edge(wiki):
    return "POST", "/edges", {"json": EDGE}


def _hold(wiki):
    wiki.page("p", PAGE)
    wiki.call("PUT", "", 200, json={"policy": {"hold": ["all"]}})
    return "PUT", "/pages/p", {"content": EDITED, "headers": {"If-Match": "*"}}


def _approval(wiki):
    _hold(wiki)
    return "POST", f"/reviews/{wiki.page('p', EDITED, 202)['id']}/approve", {}


def _refusal(wiki):
    return "PUT", "/pages/p", {"content": PAGE + "\nShipping is free. ^[nowhere.md]\n"}


def _update(wiki):
    wiki.page("p", PAGE)
    return "PUT", "/sources/policy.md", {"content": "New.\n" + POLICY}


def _retraction(wiki):
    wiki.page("p", PAGE)
    return "POST", "/retractions", {"json": {"source": "policy.md", "reason": "withdrawn"}}


WRITES = {
    write.__name__[1:]: write
    for write in (_page, _edit, _answer, _edge, _approval, _hold, _refusal, _update, _retraction)
}


def _raising(condition):
    def fail(connection, send, admin):
        connection.execute(f"DO $$ BEGIN RAISE {condition}; END $$")

    return fail


def _kill(connection, admin):
    admin.execute("SELECT pg_terminate_backend(%s)", [connection.info.backend_pid])
    assert select.select([connection], [], [], 30)[0]


def _killed(connection, send, admin):
    _kill(connection, admin)
    send()


def _reply_lost(connection, send, admin):
    send()
    _kill(connection, admin)
    connection.execute("SELECT")


FAILURES = {
    "disk-full": _raising("disk_full"),
    "corrupt": _raising("data_corrupted"),
    "killed": _killed,
    "reply-lost": _reply_lost,
}


class Tables:
    """Every table that has a wiki's rows, so that a new table cannot escape."""

    def __init__(self, admin):
        self._admin = admin
        names = admin.execute(
            "SELECT relname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid "
            "WHERE relnamespace = 'pincite'::regnamespace AND relkind = 'r' AND attname = 'wiki_id'"
        )
        rows = "SELECT '{0}', t::text FROM {0} t WHERE wiki_id = (SELECT wiki_id FROM wikis WHERE name = %(wiki)s)"
        self._query = " UNION ALL ".join(rows.format(name) for (name,) in names) + " ORDER BY 1, 2"

    def rows(self, wiki):
        return self._admin.execute(self._query, {"wiki": wiki.name}).fetchall()


def _shape(wiki, rows):
    """What two wikis with the same history have in common: their rows' tables, and what the index serves."""
    hits = wiki.search("refunds cards fee", include=["stale", "unverified"])
    return [table for table, _ in rows], sorted((hit["text"], hit["status"], round(hit["score"], 6)) for hit in hits)


def fail_each_statement(make_wiki, write, failure):
    """Returns the names of the statements that were failed."""

    def prepared():
        wiki = make_wiki()
        wiki.source("policy.md", POLICY)
        method, path, request = WRITES[write](wiki)
        return wiki, lambda: wiki.client.request(method, wiki.url + path, **request)

    def failing(name, connection, send):
        # Not by position, since a cache may spare a later try some statements.
        sent.append(name)
        statement = *sent[-2:], list(pairwise(sent)).count(tuple(sent[-2:]))
        if name != "rollback" and not hit and statement not in tried:
            tried.add(statement)
            hit.append(name)
            try:
                FAILURES[failure](connection, send, admin)
            finally:
                if name == "commit" and not connection.closed:
                    connection.rollback()  # as PostgreSQL does when a commit fails
            raise AssertionError(f"{name} did not fail")
        return send()

    control, send = prepared()
    with owner(control.store) as admin, intercepted():
        tables, status, failed, tried = Tables(admin), send().status_code, [], set()
        whole = _shape(control, tables.rows(control))
        wiki, send = prepared()
        before = tables.rows(wiki)
        assert _shape(wiki, before) != whole
        while True:
            sent, hit = [], []
            with watching(failing):
                reply = send()
            rows = tables.rows(wiki)
            if not hit:
                assert (reply.status_code, _shape(wiki, rows)) == (status, whole), reply.text
                return failed
            failed += hit
            assert reply.status_code == 503, (failed, reply.text)
            assert reply.json()["type"] == "urn:pincite:unavailable" and reply.headers["Retry-After"]
            if rows != before:
                assert (failure, hit) == ("reply-lost", ["commit"]), f"{hit} failed, and left rows"
                assert _shape(wiki, rows) == whole
                assert "may have been kept" in reply.json()["detail"]
                assert send().status_code < 500
                if write != "refusal":
                    assert tables.rows(wiki) == rows, "sending it again wrote it twice"
                wiki, send = prepared()
                before = tables.rows(wiki)
