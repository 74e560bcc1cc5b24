"""PostgreSQL as the last line of defence, against hand-written SQL."""

import psycopg
import pytest
from psycopg import errors

from tests.support.wikis import POLICY

HISTORY = ["versions", "revisions", "claims", "citations", "spans", "anchors", "retractions", "retracted_bytes"]
HISTORY += ["reinstatements", "refusals", "changes", "supersessions", "edges", "answers", "retrievals"]
HISTORY += ["idempotency_keys", "notices", "verdicts", "claim_scores", "holds", "decisions", "overrides"]
NEW_REVISION = """
    INSERT INTO revisions (wiki_id, document_id, revision, body, author)
    SELECT wiki_id, document_id, 2, 'forged', 'me' FROM documents WHERE wiki_id = {w};
"""
CITE = """
    INSERT INTO citations (wiki_id, document_id, revision, citation, marker, locator, source_id, version, span_start,
                           span_end, whole, reason)
    SELECT wiki_id, document_id, {revision}, 9, 0, '', {cited} FROM documents WHERE wiki_id = {{w}}
"""
SPAN = "INSERT INTO spans VALUES ({{w}}, 'policy.md', 1, {}, 1, 1, NULL, {})"


@pytest.fixture(autouse=True)
def page(wiki):
    wiki.source("policy.md", POLICY)
    wiki.source("memo.md", "A memo.")
    wiki.page("p", "Refunds take 30 days. ^[policy.md:3]")
    wiki.source("policy.md", POLICY.replace("30", "45"))
    wiki.retract("memo.md")


@pytest.mark.parametrize("as_owner", [False, True])
def test_promise_3_history_cannot_be_changed_or_deleted(wiki, as_owner):
    before = wiki.row_counts()
    statements = [f"UPDATE {table} SET wiki_id = wiki_id" for table in HISTORY]
    for table in (*HISTORY, "wikis", "sources", "documents"):
        statements += [f"DELETE FROM {table}", f"TRUNCATE {table} CASCADE"]
    statements += ["UPDATE sources SET current_version = 0", "UPDATE documents SET name = 'x'"]
    with wiki.sql(as_owner) as (connection, _):
        for statement in statements:
            with pytest.raises(errors.RestrictViolation if as_owner else errors.InsufficientPrivilege):
                connection.execute(statement)
            connection.rollback()
    assert wiki.row_counts() == before


def test_promise_3_nothing_cascades(wiki):
    with wiki.sql() as (connection, _):
        actions = "SELECT DISTINCT confdeltype FROM pg_constraint WHERE contype = 'f'"
        assert connection.execute(actions).fetchall() == [("a",)]


@pytest.mark.parametrize(
    ("statement", "constraint"),
    [
        (SPAN.format("0, 9999, false", "'x'"), "span_is_in_its_version"),
        (SPAN.format("0, 5, true", "NULL"), "span_is_in_its_version"),
        (SPAN.format("5, 2, false", "''"), "span_runs_forward"),
        (SPAN.format("0, 5, false", "'lies!'"), "quote_is_the_text"),
        (
            NEW_REVISION + CITE.format(revision=2, cited="'policy.md', 1, 0, 9999, false, NULL"),
            "citation_span_is_checked",
        ),
        (
            NEW_REVISION + CITE.format(revision=2, cited="'policy.md', 1, NULL, NULL, false, NULL"),
            "citation_has_a_span_or_a_reason",
        ),
        (
            NEW_REVISION + CITE.format(revision=2, cited="'memo.md', 1, NULL, NULL, false, 'x'"),
            "source_is_not_retracted",
        ),
        (CITE.format(revision=1, cited="'policy.md', 1, 10, 31, false, NULL"), "history_does_not_change"),
        (NEW_REVISION.replace(" 2,", " 5,"), "revisions_come_in_order"),
        ("INSERT INTO anchors VALUES ({w}, 'policy.md', 1, 10, 31, false, 2, 10, 31, 3, 3)", "quote_is_the_text"),
        ("UPDATE wikis SET contract = 'external-urls' WHERE wiki_id = {w}", "contract_is_fixed"),
    ],
    ids=lambda value: value[-30:],
)
def test_hand_written_sql_cannot_get_round_the_gate(wiki, statement, constraint):
    with wiki.sql() as (connection, wiki_id), pytest.raises(psycopg.IntegrityError) as refused:
        connection.execute(statement.format(w=wiki_id))
    assert refused.value.diag.constraint_name == constraint


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER TABLE citations DISABLE TRIGGER ALL",
        "SET session_replication_role = replica",
        "DROP VIEW audit.claims",
        "INSERT INTO retractions (wiki_id, source_id, reason, author, created_at) "
        "VALUES ({w}, 'policy.md', 'x', 'me', '2000-01-01')",
        "INSERT INTO retracted_bytes VALUES ({w}, 'x', 1, now())",
    ],
)
def test_the_application_cannot_lift_the_guards_or_backdate(wiki, statement):
    with wiki.sql() as (connection, wiki_id), pytest.raises(errors.InsufficientPrivilege):
        connection.execute(statement.format(w=wiki_id))


def test_an_old_snapshot_cannot_be_used_to_cite(wiki):
    with wiki.sql() as (connection, wiki_id), pytest.raises(errors.InvalidTransactionState):
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        statement = NEW_REVISION + CITE.format(revision=2, cited="'policy.md', 1, 10, 31, false, NULL")
        connection.execute(statement.format(w=wiki_id))


def test_a_hand_written_claim_is_not_verified(wiki):
    claim = "INSERT INTO claims SELECT wiki_id, document_id, 2, 0, 'c_x', 'Lies.' FROM documents WHERE wiki_id = {w}"
    with wiki.sql() as (connection, wiki_id):
        connection.execute((NEW_REVISION + claim).format(w=wiki_id))
    assert wiki.statuses("p") == ["unverified"]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM pincite.tokens",
        "INSERT INTO pincite.wikis (name, contract, policy) VALUES ('x', 'x', '{}')",
        "DELETE FROM pincite.citations",
        "CREATE TABLE audit.x (n integer)",
        "CREATE TABLE public.x (n integer)",
        "DROP VIEW audit.claims",
        "SELECT set_config('role', replace(current_user, 'auditor', 'app'), false)",
    ],
)
def test_the_auditor_cannot_write_even_with_read_only_off(store, statement):
    with psycopg.connect(store.database.auditor_url, autocommit=True) as auditor:
        auditor.execute("SET default_transaction_read_only = off")
        with pytest.raises(errors.InsufficientPrivilege):
            auditor.execute(statement)


def test_pincite_sql_cannot_write(wiki, cli):
    before = wiki.row_counts()
    for query in (
        "DELETE FROM audit.refusals",
        "COMMIT; RESET ROLE; BEGIN READ WRITE; DELETE FROM pincite.entries; COMMIT",
    ):
        assert cli("sql", query).status == 1
    assert wiki.row_counts() == before


def test_every_audit_view_and_column_has_a_comment(wiki):
    with wiki.sql() as (connection, _):
        rows = connection.execute(
            "SELECT relname, attname, obj_description(attrelid), col_description(attrelid, attnum) FROM pg_attribute "
            "JOIN pg_class c ON c.oid = attrelid WHERE relnamespace = 'audit'::regnamespace"
        ).fetchall()
    assert rows
    assert [row[:2] for row in rows if None in row] == []
