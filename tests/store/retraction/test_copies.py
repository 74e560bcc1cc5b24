"""A retraction or an erasure reaches the same text however it was saved."""

import hashlib
import json
from contextlib import closing
from datetime import UTC, datetime

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite._core.retraction.copies import copy_digests
from pincite._store.database import connections, schema
from pincite._store.database.endpoint import Endpoint
from pincite._store.reports.verification import verify
from tests.support.callers import ADMIN
from tests.support.stores import opened, settings_for
from tests.support.wikis import claim, rules_of, write_folder

MEMO = "Furniture carries a levy.\nThe levy is 15% at C:\\café.\n"
CRLF = MEMO.replace("\n", "\r\n")
FORMS = {
    "plain.md": MEMO,
    "crlf.md": CRLF,
    "cr.md": MEMO.replace("\n", "\r"),
    "bom.md": "\ufeff" + MEMO,
    "unended.md": MEMO.rstrip(),
    "all.md": "\ufeff" + CRLF.rstrip(),
    "mixed.md": MEMO.replace("\n", "\r\n", 1) + "\n",
}


def retracted(wiki):
    return sorted(row["source_id"] for row in wiki.audit("sources", where="is_current AND retracted_at IS NOT NULL"))


def erase(wiki, source, expect=201):
    return wiki.post("/erasures", {"source": source, "reason": "Court order 7."}, expect)


@pytest.mark.parametrize("first", ["plain.md", "all.md", "mixed.md"])
def test_a_retraction_covers_copies_stored_before_and_after(wiki, store, first):
    for name, text in FORMS.items():
        wiki.source(name, text)
    wiki.source("other.md", MEMO.replace("\n", " ", 1))
    wiki.page("p", "Furniture carries a levy. ^[crlf.md:1]")
    before = datetime.now(UTC).isoformat()

    reply = wiki.retract(first)
    assert (reply["sources"], reply["pages"]) == (sorted(FORMS), ["p"])
    later = wiki.post("/sources", {"sources": [{"id": f"later/{n}", "text": CRLF + "\n" * n} for n in (1, 2)]})
    assert [source["retracted"] for source in later["sources"]] == [True, True]
    assert [hit["citations"][0]["source_id"] for hit in wiki.search("levy")] == ["other.md"]
    assert wiki.refused("A levy. ^[later/1]") == ["source-retracted"]
    assert (wiki.get("/pages/p")["status"], wiki.get("/pages/p", as_of=before)["status"]) == ("retracted", "verified")
    assert verify(store, ADMIN, wiki.name).problems == []

    wiki.reinstate(first)
    assert retracted(wiki) == []
    assert not wiki.source("last.md", "\ufeff" + CRLF)["retracted"]


def test_a_page_in_html_has_copies_too(wiki):
    page = b"<meta charset=windows-1252>\n<p>Caf\xe9 levy</p>\n"
    wiki.source("a.html", page)
    wiki.retract("a.html")
    assert wiki.source("b.html", page.replace(b"\n", b"\r\n"))["retracted"]


def test_a_copy_is_no_corrected_text_and_a_corrected_text_frees_its_copies(wiki):
    wiki.source("memo.md", MEMO)
    wiki.source("policy.md", "Refunds take 30 days.\n")
    wiki.retract("memo.md")
    wiki.source("memo.md", CRLF, 409, reissue=True)
    assert "policy.md" in wiki.source("memo.md", "Refunds take 30 days.", 409)["detail"]
    assert wiki.source("memo.md", "No levy.\r\n")["retracted"]
    assert wiki.source("early.md", "No levy.\n")["retracted"]

    assert not wiki.source("memo.md", "No levy.", reissue=True)["retracted"]
    assert not wiki.source("late.md", "\ufeffNo levy.")["retracted"]
    assert retracted(wiki) == []


def test_an_erasure_destroys_copies_and_stores_none(wiki, store, cli, tmp_path):
    wiki.source("all.md", FORMS["all.md"])
    wiki.source("cr.md", FORMS["cr.md"])
    assert erase(wiki, "all.md")["versions"] == 2

    write_folder(tmp_path, {**FORMS, "new.md": "Another text."})
    added = cli("add", wiki.name, tmp_path).out
    assert "crlf.md  not stored (erased)" in added
    assert "8 sources: 1 new, 0 changed, 0 unchanged, 7 not stored." in added
    assert {row["text"] for row in wiki.audit("sources")} == {"", "Another text."}
    assert wiki.source("mixed.md", FORMS["mixed.md"])["erased"]
    assert verify(store, ADMIN, wiki.name).problems == []


@pytest.mark.parametrize("as_released", [False, True])
def test_lint_and_import_agree_with_the_store(wiki, make_wiki, cli, tmp_path, as_released):
    wiki.source("memo.md", FORMS["all.md"])
    wiki.retract("memo.md")
    cli("export", wiki.name, tmp_path)
    if as_released:  # such a lock has only the digest of the bytes
        lock = json.loads((tmp_path / "pincite.lock").read_text())
        lock["retractions"][0]["sha256"] = [hashlib.sha256(FORMS["all.md"].encode()).hexdigest()]
        (tmp_path / "pincite.lock").write_text(json.dumps(lock))
    write_folder(tmp_path, {f"sources/{name}": text for name, text in FORMS.items()})
    write_folder(tmp_path, {f"pages/{name}": f"Furniture carries a levy. ^[{name}:1]\n" for name in FORMS})

    linted = cli("lint", tmp_path, as_json=True).json["findings"]
    other = make_wiki()
    other.source("here.md", CRLF)
    imported = cli("import", tmp_path, "--wiki", other.name, as_json=True).json["findings"]
    assert rules_of(linted, "error") == rules_of(imported, "error") == ["source-retracted"] * len(FORMS)
    assert retracted(other) == sorted([*FORMS, "here.md", "memo.md"])


def test_the_store_and_a_folder_know_the_same_copies(wiki):
    pieces = st.sampled_from([b"\r", b"\n", b"\xef\xbb\xbf", b"%PDF-", b"\\", b"\\015", b"\0", b"\xff", b"a"])
    with wiki.sql(as_owner=True) as (connection, _):

        @given(st.lists(pieces, max_size=8).map(b"".join))
        def agree(data):
            query = "SELECT copy_digests(plain), encode(sha256(plain), 'hex') FROM plain_form(%s) plain"
            digests, plain = connection.execute(query, [data]).fetchone()
            assert sorted(digests) == sorted(copy_digests(data))
            assert plain in digests

        agree()


AS_RELEASED = """
INSERT INTO wikis (name, contract, policy) VALUES ('old', 'source-files', '{}');
INSERT INTO changes (wiki_id, event, subject, detail, author)
SELECT 1, 'wiki-created', name, to_jsonb(w), 'me' FROM wikis w;
INSERT INTO sources (wiki_id, source_id, current_version) SELECT 1, id, 1 FROM given;
INSERT INTO versions (wiki_id, source_id, version, bytes, sha256, git_blob_ids, text, media_type, doi, author, seal)
SELECT 1, id, 1, bytes, encode(sha256(bytes), 'hex'), '{x}', text, 'text/plain', doi, 'me', ''
FROM given, convert_to(text, 'UTF8') bytes;
INSERT INTO retractions (wiki_id, source_id, version, reason, author)
SELECT 1, id, 1, 'Wrong.', 'me' FROM given WHERE id ~ 'retracted|erased';
INSERT INTO retracted_bytes
SELECT wiki_id, sha256, retraction_id, r.created_at FROM retractions r JOIN versions USING (wiki_id, source_id);
INSERT INTO erasures SELECT wiki_id, retraction_id FROM retractions WHERE source_id ~ 'erased';
UPDATE versions SET bytes = '', text = '', erased_at = created_at WHERE source_id ~ 'erased';
UPDATE versions v SET seal = version_seal(v);
INSERT INTO notices (wiki_id, source_id, record_id, nature, doi, author)
VALUES (1, 'erased-alone', '1', 'correction', '10.1234/secret', 'me');
"""


def test_an_upgrade_extends_earlier_retractions_and_erasures(empty_database):
    sources = [
        ("retracted", CRLF, "doi:10.1234/X"),
        ("copy", MEMO.rstrip(), None),
        ("same-doi", "Garlic cures colds.", "https://doi.org/10.1234/x"),
        ("erased", "One secret.\r\nTwo.", None),
        ("survivor", "One secret.\nTwo.\n", None),
        ("erased-alone", "\ufeffAnother\rsecret.\r", None),
        ("sound", "Refunds take 30 days.", "10.1234/y"),
    ]
    with closing(Endpoint(empty_database)) as endpoint, endpoint.engine.begin() as connection:
        schema.migrate(connection, "0004")
        connection.exec_driver_sql("CREATE TEMP TABLE given (id text, text text, doi text)")
        connection.exec_driver_sql("INSERT INTO given VALUES (%s, %s, %s)", sources)
        connection.exec_driver_sql(AS_RELEASED, execution_options={"no_parameters": True})
    before = datetime.now(UTC)
    connections.upgrade(empty_database)

    with psycopg.connect(empty_database, options="-c search_path=pincite") as connection:
        then = "SELECT source_id FROM version_status_as_of(%s) WHERE retracted_at IS NOT NULL ORDER BY 1"
        assert [row[0] for row in connection.execute(then, [before])] == ["erased", "erased-alone", "retracted"]
    with opened(settings_for(empty_database), "old") as wiki:
        assert retracted(wiki) == sorted(name for name, _, _ in sources[:-1])
        assert [problem for problem in verify(wiki.store, ADMIN).problems if "index" not in problem.message] == []
        assert wiki.source("later", "\ufeff" + MEMO)["retracted"]
        assert wiki.source("later-doi", "Other words.", doi="10.1234/x")["retracted"]
        assert wiki.source("later-erased", "Another\nsecret.")["erased"]
        wiki.answer(claim("Refunds take 30 days.", "doc://sound#L1"))

        # Erasing again destroys what the earlier release left.
        assert erase(wiki, "erased")["versions"] == 1
        erase(wiki, "erased-alone", 200)
        assert "secret" not in str(wiki.audit("sources") + wiki.audit("notices"))
        wiki.reinstate("retracted")
        assert retracted(wiki) == ["erased", "erased-alone", "later-erased", "survivor"]
