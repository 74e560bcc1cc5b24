"""What was known and valid at a moment."""

import random

import psycopg
from psycopg.rows import dict_row

from tests.support.wikis import POLICY, claim


def test_as_of_gives_what_each_read_gave_then(wiki, store):
    rng = random.Random(3)
    wiki.source("policy.md", POLICY)
    answer = "/answers/" + wiki.answer(claim("Refunds take 30 days.", "doc://policy.md#L3"))["id"]
    anything = (200, 201, 204, 404, 409, 422)
    texts = [POLICY, POLICY.replace("30", "45"), "New.\n" + POLICY]
    steps = [
        lambda: wiki.source("policy.md", rng.choice(texts), anything),
        lambda: wiki.source("policy.md", POLICY + f"{rng.random()}", anything, reissue=True),
        lambda: wiki.page(
            "p", f"Refunds {rng.randrange(3)}. ^[policy.md:3] Gift cards. ^[policy.md:4] More.", anything
        ),
        lambda: wiki.page("p", f"No fee {rng.randrange(3)}. ^[policy.md:8] Far. ^[policy.md:99]", anything),
        lambda: wiki.retract("policy.md", anything),
        lambda: wiki.reinstate("policy.md", anything),
        lambda: wiki.reinstate("policy.md", anything),
        lambda: wiki.call("DELETE", rng.choice(["/pages/p", "/sources/policy.md"]), anything),
    ]

    def read(**when):
        replies = (wiki.get(path, (200, 404), **when) for path in ("/pages/p", answer))
        return [reply if "claims" in reply else None for reply in replies]

    with psycopg.connect(store.database.auditor_url, autocommit=True, row_factory=dict_row) as auditor:

        def claims(source, *moment):
            query = f"SELECT * FROM {source} WHERE wiki = %s AND is_current ORDER BY document_id, position"
            return auditor.execute(query, [*moment, wiki.name]).fetchall()

        seen = []
        for _ in range(70):
            rng.choice(steps)()
            seen.append(
                (auditor.execute("SELECT clock_timestamp() AS t").fetchone()["t"], read(), claims("audit.claims"))
            )
        for moment, replies, rows in seen:
            assert read(as_of=moment.isoformat()) == replies
            assert claims("audit.claims_as_of(%s)", moment) == rows
    assert {row["status"] for _, _, rows in seen for row in rows} == {"verified", "unverified", "stale", "retracted"}
    assert read(as_of="2000-01-01") == read(as_of="2000-01-01T00:00:00 02:00") == [None, None]
    wiki.get("/pages/p", 422, as_of="yesterday")
