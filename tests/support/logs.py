"""A wiki with every kind of record, and a superuser who rewrites it."""

from contextlib import contextmanager

from pincite._core.log.notes import VerifierKey
from pincite._store.log import entering
from pincite._store.reports.verification import verify
from tests.support.callers import ADMIN
from tests.support.wikis import POLICY, claim

SECRET = "The secret merger closes on the first of May."


def checkpoint(wiki):
    reply = wiki.client.get(wiki.url + "/checkpoint")
    assert reply.status_code == 200, reply.text
    return reply.text


def key_of(wiki):
    return VerifierKey.read(wiki.client.get("/v1/key").json()["key"])


def problems(wiki, note=None):
    found = verify(wiki.store, ADMIN, wiki.name, note).problems
    return [f"{problem.place}: {problem.message}" for problem in found]


def fill(wiki):
    """Returns the ids of two answers: one that cites two sources, and one that cites an app's chunk."""
    wiki.source("policy.md", POLICY, doi="10.5555/policy", title="Policy")
    wiki.source("secret.md", SECRET + "\n", title="Merger", doi="10.5555/secret")
    wiki.source("old.md", "Shipping is slow.\n")
    wiki.source("new.md", "Shipping is quick.\n", supersedes="old.md")
    wiki.page("p", "Refunds take 30 days. ^[policy.md:3]\n")
    page = wiki.page("p", f"Refunds take 30 days. ^[policy.md:3]\n{SECRET} ^[secret.md:1]\n")
    quoted = {"ref": "doc://secret.md#L1", "quote": "secret merger"}
    wiki.post("/edges", {"subject": "merger", "predicate": "closes", "object": "May", "support": {"chunks": [quoted]}})
    claims = claim("Gift cards are final.", "doc://policy.md#L4"), claim(SECRET, "doc://secret.md#L1")
    first = wiki.answer(*claims, question="Is a card final?", user="u-41", metadata={"rate": 0.25})
    chunks = [{"text": "Parcels ship on Mondays.", "document": "/data/memo.md", "title": "Memo"}]
    second = wiki.post("/answers", {"answer": "Parcels ship on Mondays. [1]", "refs": chunks, "question": "When?"})
    wiki.post(f"/claims/{page['claims'][0]['claim_id']}/dispute", {"reason": "It is 31."}, (200, 201))
    wiki.post(f"/claims/{first['claims'][0]['claim_id']}/dispute", {"reason": "Not all."}, (200, 201))
    wiki.post("/renames", {"moves": {"old.md": "older.md"}}, (200, 201))
    wiki.retract("policy.md")
    wiki.post("/affected/handle", {"answers": [first["id"]], "note": "Told u-41."}, (200, 201))
    wiki.reinstate("policy.md")
    wiki.call("PUT", "", 200, json={"policy": {"hold": ["provenance-violating"]}})
    held = wiki.page("accepted", "Gift cards are final for 77 days. ^[policy.md:4]", 202)
    approval = {"accept": ["figure-unsupported"], "reason": "Checked."}
    wiki.post(f"/reviews/{held['id']}/approve", approval, (200, 201))
    wiki.call("DELETE", "/pages/accepted", 204)
    wiki.retract("new.md")
    return first["id"], second["id"]


@contextmanager
def superuser(wiki):
    """A connection on which no trigger fires, and the wiki's id."""
    with wiki.sql(as_owner=True) as (connection, wiki_id):
        connection.execute("SET session_replication_role = replica")
        yield connection, wiki_id


def rewrite(wiki, *statements):
    """Each statement has `{own}` for the condition that a row is the wiki's, and must change something."""
    with superuser(wiki) as (connection, wiki_id):
        for statement in statements:
            assert connection.execute(statement.format(own=f"wiki_id = {wiki_id}")).rowcount, statement


def make_anew(wiki, order="position", where="true"):
    """Works out every seal, salt, commitment and hash again, for the rows as they now are."""
    with superuser(wiki) as (connection, wiki_id):
        connection.execute("UPDATE revisions r SET seal = revision_seal(r) WHERE wiki_id = %s", [wiki_id])
        connection.execute("UPDATE versions v SET seal = version_seal(v) WHERE wiki_id = %s", [wiki_id])
        connection.execute(
            "WITH old AS (DELETE FROM leaves WHERE wiki_id = %s RETURNING *) "
            "INSERT INTO log_queue (wiki_id, kind, key) "
            f"SELECT wiki_id, kind, key FROM old WHERE {where} ORDER BY {order}",
            [wiki_id],
        )
    entering.catch_up(wiki.store, wiki.name)
