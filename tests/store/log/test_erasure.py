"""An erasure leaves nothing to guess from, and every other proof stands."""

import pytest

from pincite._core.log import receipt_check, receipts
from pincite._store.retraction import expiry
from tests.support import logs
from tests.support.logs import SECRET, checkpoint, key_of, problems


def salted_parts(wiki):
    """Every part that still has a salt, and so could be guessed at."""
    with wiki.sql() as (connection, wiki_id):
        query = "SELECT position, jsonb_object_keys(salts) FROM leaves WHERE wiki_id = %s"
        return set(connection.execute(query, [wiki_id]))


def checked(wiki, path):
    receipt = wiki.get(path)
    receipt_check.check(receipts.as_file(receipt).decode(), [key_of(wiki)], {})
    return receipt


def erase(wiki, **what):
    wiki.post("/erasures", what | {"reason": "A demand."}, (200, 201))


@pytest.mark.parametrize("is_entered_first", [True, False])
def test_after_each_kind_of_erasure_history_still_extends_the_checkpoint(wiki, is_entered_first):
    kept = checkpoint(wiki)
    first, second = logs.fill(wiki)
    wiki.post("/retractions", {"source": "older.md", "reason": f"It contradicts this: {SECRET}"})
    for what in ({"source": "secret.md"}, {"source": "/data/memo.md"}, {"answer": second}, {"user": "u-41"}):
        if is_entered_first:
            kept = checkpoint(wiki)
        erase(wiki, **what)
        # A salt that is left must match the row as it is now, so none is left of anything that was destroyed.
        assert problems(wiki, kept) == []
    assert problems(wiki, checkpoint(wiki)) == problems(wiki, kept) == []
    assert wiki.get(f"/answers/{first}/receipt", 410)


def test_a_sources_erasure_takes_its_quotes_and_leaves_the_rest_provable(wiki):
    first, _ = logs.fill(wiki)
    before, salted = checked(wiki, f"/answers/{first}/receipt"), salted_parts(wiki)
    erase(wiki, source="secret.md")
    after = checked(wiki, f"/answers/{first}/receipt")
    kept, erased = (claim["citations"][0] for claim in after["record"]["claims"])
    assert kept["quote"] == "Gift cards are final." and "quote" not in erased
    assert after["erased"] == [f"quotes {erased['sha256']}"] and after["proof"]["leaf"] == before["proof"]["leaf"]
    not_proved = receipt_check.check(receipts.as_file(after).decode(), [key_of(wiki)], {}).not_proved
    assert [sentence.split()[1] for sentence in not_proved if "Give its file" in sentence] == ["policy.md"]
    assert {part for _, part in salted - salted_parts(wiki)} == {"content", "notes", *after["erased"]}


def test_an_expired_question_is_gone_and_its_answer_is_still_proved(wiki):
    first, _ = logs.fill(wiki)
    logs.rewrite(wiki, "UPDATE revisions SET created_at = created_at - interval '3 days' WHERE {own}")
    with logs.superuser(wiki) as (connection, wiki_id):
        connection.execute("UPDATE revisions r SET seal = revision_seal(r) WHERE wiki_id = %s", [wiki_id])
    kept = checkpoint(wiki)
    wiki.call("PUT", "", 200, json={"policy": {"keep_questions_days": 1}})
    assert expiry.JOB.step(wiki.store, wiki.name)
    receipt = checked(wiki, f"/answers/{first}/receipt")
    assert receipt["erased"] == ["question"] and list(receipt["record"]) == ["about", "content", "claims", "pins"]
    assert problems(wiki, kept) == []


def test_the_log_holds_no_words_and_no_digest_of_an_excerpt(wiki):
    logs.fill(wiki)
    checkpoint(wiki)
    with wiki.sql() as (connection, wiki_id):
        [(stored,)] = connection.execute("SELECT string_agg(l::text, ' ') FROM leaves l WHERE wiki_id = %s", [wiki_id])
    assert not [word for word in ("merger closes", "card final", "u-41", "Mondays", "~excerpt") if word in stored]
