"""What cites a superseded source."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.visitors import Visitor, texts
from tests.support.wikis import claim, rules_of

OLD, NEW = "Staff get 25 days of leave.", "Staff get 28 days of leave."
PAGE = f"{OLD} ^[old.md:1]"


@pytest.fixture(autouse=True)
def claim_id(wiki):
    wiki.source("old.md", OLD)
    return wiki.page("p", PAGE)["claims"][0]["claim_id"]


def served(wiki, **options):
    return sorted((hit["kind"], hit["text"], hit["status"]) for hit in wiki.search("leave", **options))


def decide(wiki, claim_id, verb="confirm"):
    return wiki.post(f"/claims/{claim_id}/{verb}", {"reason": "It is about 2025."}, (200, 201))


def test_it_is_stale(wiki):
    before = datetime.now(UTC).isoformat()
    wiki.source("new.md", NEW, supersedes="old.md")
    assert wiki.get("/pages/p")["claims"][0]["citations"][0]["cause"] == "superseded"
    assert wiki.get("/pages/p", as_of=before)["status"] == "verified"
    assert wiki.audit("stale_claims", "cause") == [{"cause": "superseded"}]
    assert "p" in texts(Visitor(wiki, "reviewer").get("/stale"), "//td")[0]
    for landed in (wiki.answer(claim(OLD, "doc://old.md#L1")), wiki.page("p", PAGE + "\n\n## End")):
        assert (landed["status"], rules_of(landed["findings"], "warning")) == ("stale", ["source-superseded"])
    assert served(wiki) == [("passage", NEW, "verified")]
    assert ("claim", OLD, "stale") in served(wiki, include=["superseded"])
    wiki.retract("new.md")
    assert wiki.statuses("p") == ["verified"]


@pytest.mark.parametrize(
    ("dates", "status"),
    [
        ({"published_at": "2099-07"}, "verified"),
        ({"published_at": "2020", "effective_at": "2099-07-01T09:00:00+02:00"}, "verified"),
        ({"published_at": "2099", "effective_at": "2020-01-01"}, "stale"),
    ],
)
def test_from_the_date_of_the_replacement(wiki, dates, status):
    wiki.source("new.md", NEW, supersedes="old.md", **dates)
    assert wiki.statuses("p") == [status]
    assert (("passage", OLD, "verified") in served(wiki)) == (status == "verified")
    assert wiki.get("/pages/p", as_of="2099-07-01T07:00:00Z")["status"] == "stale"


@pytest.mark.parametrize(
    "take_away", [lambda w: w.retract("mid.md"), lambda w: w.call("DELETE", "/sources/mid.md", 204)]
)
def test_the_middle_of_a_chain_counts_while_its_end_does(wiki, take_away):
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    wiki.source("mid.md", "Staff get 26 days of leave.", supersedes="old.md")
    take_away(wiki)
    wiki.source("new.md", NEW, supersedes="mid.md", effective_at=tomorrow)
    assert (wiki.statuses("p"), wiki.get("/pages/p", as_of=tomorrow)["status"]) == (["verified"], "stale")


def test_a_reviewer_confirms_a_claim_about_the_past(wiki, claim_id):
    decide(wiki, claim_id)  # which says only that the source says it
    wiki.source("new.md", NEW, supersedes="old.md")
    assert [each["claim_id"] for each in wiki.get("/claims", state="superseded")["items"]] == [claim_id]
    assert decide(wiki, claim_id)["status"] == "verified"
    assert (wiki.audit("stale_claims"), wiki.get("/claims", state="superseded")["items"]) == ([], [])
    assert ("claim", OLD, "verified") in served(wiki)
    saved = wiki.page("p", PAGE + "\n\nThere are 25 days. ^[old.md:1]")
    assert ([each["status"] for each in saved["claims"]], len(saved["findings"])) == (["verified", "stale"], 1)
    assert decide(wiki, claim_id, "withdraw")["status"] == "stale"


def test_a_folder_agrees_and_a_confirmation_travels(wiki, claim_id, cli, make_wiki, tmp_path):
    wiki.source("mid.md", "Staff get 26 days of leave.", supersedes="old.md")
    wiki.source("new.md", NEW, supersedes="mid.md", effective_at="2020")
    wiki.source("next.md", "Staff get 30 days of leave.", supersedes="new.md", effective_at="2099")
    wiki.retract("mid.md")
    wiki.page("q", f"There are 25 days. ^[old.md:1]\n\n{NEW} ^[new.md:1]")
    decide(wiki, claim_id)
    cli("export", wiki.name, tmp_path)
    assert rules_of(cli("lint", tmp_path, as_json=True).json["findings"]) == ["source-superseded"] * 2
    copy = make_wiki()
    cli("import", tmp_path, "--wiki", copy.name)
    assert (copy.statuses("p"), copy.statuses("q")) == (["verified"], ["stale", "verified"])


def test_an_upload_does_not_read_the_other_supersessions(wiki):
    others = [{"id": f"n{n}.md", "text": f"Text {n}.", "supersedes": [f"o{n}.md"]} for n in range(200)]
    wiki.post("/sources", {"sources": others}, (200, 201))
    columns = "wiki_id, source_id, bytes, git_blob_ids, text, media_type, supersedes, author"
    read = "SELECT pg_stat_get_xact_tuples_returned('supersessions_pkey'::regclass)"
    with wiki.sql(as_owner=True) as (connection, wiki_id):
        connection.execute("SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off")
        connection.execute(
            f"INSERT INTO versions (version, {columns}) "
            f"SELECT 2, {columns} FROM versions WHERE (wiki_id, source_id) = (%s, 'n1.md')",
            [wiki_id],
        )
        assert connection.execute(read).fetchone()[0] < 20
        connection.rollback()
