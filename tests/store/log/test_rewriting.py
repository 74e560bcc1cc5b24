"""A superuser rewrites history, and `verify --checkpoint` finds it."""

import pytest

from pincite._core.log.notes import SigningKey
from pincite._store.log.tables import TABLES
from tests.support import logs
from tests.support.logs import checkpoint, make_anew, problems, rewrite

CHANGES = {
    "a question": ["UPDATE revisions SET question = 'Is it?' WHERE {own} AND question IS NOT NULL"],
    "an author": ["UPDATE revisions SET author = 'nobody' WHERE {own}"],
    "a time": ["UPDATE revisions SET created_at = created_at - interval '1 year' WHERE {own}"],
    "a score": ["UPDATE claim_scores SET score = 1 WHERE {own}"],
    "a user": ["UPDATE answers SET user_id = 'u-42' WHERE {own} AND user_id = 'u-41'"],
    "a title": ["UPDATE versions SET title = 'Rules' WHERE {own} AND title = 'Policy'"],
    "a reason": ["UPDATE retractions SET reason = 'a slip' WHERE {own}"],
    "a decision": ["UPDATE claim_decisions SET outcome = 'confirmed' WHERE {own}"],
    "a retrieval": ["DELETE FROM retrievals WHERE {own}"],
    "a chunk's document": ["UPDATE answer_chunks SET document = 'other.md' WHERE {own}"],
    "a page's name": ["UPDATE documents SET name = 'q' WHERE {own} AND kind = 'edge'"],
    "a policy's change": ["UPDATE changes SET detail = '{{}}' WHERE {own}"],
}
REMOVALS = {
    "claim_decisions": ["claim_decisions"],
    "reinstatements": ["reinstatements"],
    "retractions": ["retractions", "retracted_bytes", "retraction_dois", "reinstatements"],
}


@pytest.fixture
def kept(wiki):
    logs.fill(wiki)
    return checkpoint(wiki)


def is_made_again(found):
    return any("are not those of the checkpoint" in problem or "and the checkpoint had" in problem for problem in found)


@pytest.mark.parametrize("change", CHANGES)
def test_promise_7_a_change_is_found_and_still_is_once_every_digest_is_made_anew(wiki, kept, change):
    rewrite(wiki, *CHANGES[change])
    assert any("is not what the log holds" in problem for problem in problems(wiki))
    make_anew(wiki)
    assert not any("log" in problem for problem in problems(wiki))
    assert is_made_again(problems(wiki, kept))


@pytest.mark.parametrize("removal", REMOVALS)
def test_so_is_a_removal(wiki, kept, removal):
    rewrite(wiki, *(f"DELETE FROM {table} WHERE {{own}}" for table in REMOVALS[removal]))
    assert any("The log has it, and it is gone" in problem for problem in problems(wiki))
    make_anew(wiki, where=f"kind <> ALL (ARRAY{REMOVALS[removal]})")
    assert problems(wiki) == []
    assert is_made_again(problems(wiki, kept))


def test_so_is_a_new_order_with_the_very_same_leaves(wiki, kept):
    swap = "UPDATE leaves SET position = {} WHERE {{own}} AND position = {}"
    rewrite(wiki, swap.format(-5, 3), swap.format(3, 4), swap.format(4, -5))
    assert is_made_again(problems(wiki, kept))
    make_anew(wiki)
    assert problems(wiki) == [] and is_made_again(problems(wiki, kept))


def test_so_is_a_log_that_is_cut_back_to_an_honest_earlier_state(wiki, kept):
    wiki.retract("secret.md")
    later = checkpoint(wiki)
    newest = "retraction_id = (SELECT max(retraction_id) FROM retractions WHERE {own})"
    tables = "retracted_bytes", "retraction_dois", "retractions"
    rewrite(wiki, *(f"DELETE FROM {table} WHERE {{own}} AND {newest}" for table in tables))
    rewrite(wiki, f"DELETE FROM leaves WHERE {{own}} AND position >= {kept.split()[1]}")
    assert problems(wiki, kept) == [] and is_made_again(problems(wiki, later))


def test_a_row_that_is_slipped_in_is_found_with_or_without_a_leaf(wiki, kept):
    rewrite(
        wiki,
        "INSERT INTO reinstatements SELECT wiki_id, retraction_id, 'cleared', 'x', now() - interval '1 day' "
        "FROM retractions WHERE {own} AND source_id = 'new.md'",
    )
    assert [problem.rpartition(": ")[2] for problem in problems(wiki, kept)] == ["It is not in the log."]
    rewrite(
        wiki,
        "INSERT INTO log_queue (wiki_id, kind, key) SELECT wiki_id, 'reinstatements', "
        "jsonb_build_object('retraction_id', retraction_id) FROM reinstatements WHERE {own} AND author = 'x'",
    )
    for _ in ("queued", "entered"):
        [problem] = problems(wiki, kept)
        assert "claims to be from before" in problem
        checkpoint(wiki)


def test_a_destroyed_salt_is_no_excuse_without_an_erasure(wiki, kept):
    rewrite(
        wiki,
        "UPDATE revisions SET question = NULL WHERE {own}",
        "UPDATE revisions r SET seal = revision_seal(r) WHERE {own}",
        "UPDATE leaves SET salts = salts - 'question' WHERE {own}",
    )
    assert any("in: question." in problem for problem in problems(wiki, kept))


def test_nor_is_an_erasure_of_a_kind_that_could_not_have_done_it(wiki, kept):
    wiki.post("/erasures", {"user": "u-41", "reason": "A demand."}, (200, 201))
    rewrite(
        wiki,
        "UPDATE retractions SET reason = '[erased]' WHERE {own}",
        "UPDATE leaves SET salts = salts - 'reason' WHERE {own} AND kind = 'retractions'",
    )
    assert any("in: reason." in problem for problem in problems(wiki, kept))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE documents SET archived_at = now() WHERE {own} AND kind = 'edge'", "Whether it is archived"),
        ("UPDATE documents SET archived_at = '2020-01-01' WHERE {own} AND archived_at IS NOT NULL", "since when"),
        ("UPDATE versions SET erased_at = '2020-01-01' WHERE {own} AND erased_at IS NOT NULL", "at the time"),
        ("UPDATE wikis SET policy = '{{}}' WHERE {own}", "last recorded change"),
        ("DELETE FROM supersessions WHERE {own}", "What it supersedes"),
    ],
)
def test_what_is_worked_out_from_history_must_agree_with_it(wiki, kept, statement, message):
    wiki.post("/erasures", {"source": "secret.md", "reason": "A demand."}, (200, 201))
    rewrite(wiki, statement)
    assert any(message in problem for problem in problems(wiki, kept))


@pytest.mark.parametrize(
    "change", ["leaves SET salts = 'null'", "leaves SET key = '[1]'", "retractions SET created_at = 'infinity'"]
)
def test_a_value_that_cannot_be_read_is_a_problem_and_no_crash(wiki, kept, change):
    rewrite(wiki, f"UPDATE {change} WHERE {{own}}")
    assert "It cannot be read" in problems(wiki, kept)[-1]


def test_no_receipt_is_signed_for_what_was_altered(wiki, kept):
    rewrite(wiki, "UPDATE claim_scores SET score = 1 WHERE {own}")
    assert "nothing was signed" in wiki.get("/receipts/p", 409)["detail"]


def test_the_command_says_what_has_happened_since_and_checks_the_signature(wiki, make_wiki, kept, cli, tmp_path):
    saved = tmp_path / "checkpoint.txt"
    saved.write_bytes(kept.replace("\n", "\r\n").encode("utf-16"))
    wiki.source("more.md", "More.\n")
    ran = cli("verify", wiki.name, "--checkpoint", saved, "--key", logs.key_of(wiki))
    assert ran.status == 0 and "extends the checkpoint" in ran.out and "Added since: 1 version." in ran.out
    assert cli("verify", "--checkpoint", saved).status == 2
    assert (
        "and not by other+"
        in cli("verify", wiki.name, "--checkpoint", saved, "--key", SigningKey("other").verifier).err
    )
    other = cli("verify", make_wiki().name, "--checkpoint", saved)
    assert other.status == 1 and "is of the log" in other.err
    saved.write_text(kept.replace(f"\n{kept.split()[1]}\n", "\n1\n"))
    assert "changed after it was signed" in cli("verify", wiki.name, "--checkpoint", saved).err


def test_every_table_of_history_is_logged_or_known_not_to_be(wiki):
    in_a_revision = {"spans", "claims", "citations", "claim_scores", "edges", "answers", "retrievals", "answer_chunks"}
    worked_out = {"anchors", "lapsed_anchors", "supersessions", "verdicts", "repeats", "idempotency_keys"}
    others = {"refusals", "dropped_wikis", "wikis", "sources", "documents", "leaves", "verifier_keys", "logged_tables"}
    others.add("events")
    with wiki.sql() as (connection, _):
        query = "SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = %s"
        guarded, queued = (
            {name for (name,) in connection.execute(query, [trigger])}
            for trigger in ("history_does_not_change", "a_leaf_is_queued")
        )
    assert queued == set(TABLES) == guarded - in_a_revision - worked_out - others
