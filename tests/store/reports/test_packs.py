"""An auditor's pack."""

import csv
import hashlib
import io
import zipfile
from datetime import UTC, datetime

import pytest
from lxml import html

from pincite._core.model import limits, media_types
from pincite._schemas.packs import Period
from pincite._store.reports.packs import file_names, records, writer
from tests.support.paths import ROOT
from tests.support.visitors import texts
from tests.support.wikis import POLICY, claim, read_folder

REFUNDS = claim("Refunds take 30 days.", "doc://policy.md#L3")
CARDS = claim("Gift cards are final.", "doc://policy.md#L4")
CHANGED = POLICY.replace("30", "45")


class Pack:
    def __init__(self, wiki, source="policy.md", **period):
        reply = wiki.client.get(wiki.url + "/report", params={"source": source, **period})
        assert (reply.status_code, reply.headers["content-type"]) == (200, "application/zip"), reply.text
        archive = zipfile.ZipFile(io.BytesIO(reply.content))
        self.files = {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}
        self.index = html.fromstring(self.files["index.html"])
        self.text = " ".join(self.index.text_content().split())
        table = self.files["affected-users.csv"]
        assert table.startswith(b"\xef\xbb\xbf")
        self.rows = list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"), newline="")))

    def under(self, folder):
        return sorted(name.removeprefix(folder) for name in self.files if name.startswith(folder))

    def cells(self, *columns):
        return [tuple(row[column] for column in columns) for row in self.rows]

    def history(self, column):
        return texts(self.index, f"//h2[@id='history']/following::table[1]//td[{column}]")


@pytest.fixture
def shop(wiki):
    wiki.source("policy.md", POLICY)
    return wiki


def now(wiki):
    with wiki.sql() as (connection, _):
        return connection.execute("SELECT clock_timestamp()").fetchone()[0].isoformat()


def test_a_pack_has_all_that_rested_on_a_source_and_it_checks(shop, cli, tmp_path):
    copy = POLICY.replace("\n", "\r\n")
    shop.source("copy.md", copy)
    shop.source("other.md", "Orders ship on Mondays.")
    shop.page("a/b", "Refunds take 30 days. ^[policy.md:3]")
    shop.page("a/b", "Gift cards are final. ^[policy.md:4]")
    shop.page("a-b", "Gift cards are final. ^[copy.md:4]")
    shop.post("/edges", {"subject": "refunds", "predicate": "take", "object": "30 days", "support": REFUNDS["support"]})
    excerpt = {
        "answer": "Vouchers last a year. [1]",
        "refs": [{"text": "Vouchers last a year.", "document": "terms.md"}],
    }
    answers = [shop.post("/answers", excerpt)["id"], shop.answer(REFUNDS, user="u-1")["id"]]
    shop.answer(
        claim("Orders ship on Mondays.", "doc://other.md#L1"), user="stranger", retrieved=[{"ref": "doc://policy.md"}]
    )
    shop.source("policy.md", CHANGED)
    shop.post("/renames", {"moves": {"policy.md": "terms.md"}}, (200, 201))
    shop.retract("copy.md")
    shop.reinstate("copy.md")
    shop.source("new.md", "All sales are final.", supersedes="terms.md")
    shop.call("DELETE", "/sources/terms.md", (200, 204))

    pack = Pack(shop)
    stored = ["Version 1 stored", "copy.md: Version 1 stored", "Version 2 stored", "Renamed from policy.md to terms.md"]
    assert pack.history(2) == [*stored, "copy.md: Retracted", "copy.md: Reinstated", "Superseded by new.md", "Archived"]
    assert (pack.history(4)[4:6], all("tests" in who for who in pack.history(3))) == (["withdrawn", "cleared"], True)
    files = {name: pack.files[f"versions/{name}"].decode() for name in pack.under("versions/")}
    assert files == {"v1-terms.md": POLICY, "v2-terms.md": CHANGED, "copy3-copy.md": copy}
    assert [name.removesuffix(".json") for name in pack.under("receipts/")[:2]] == answers
    assert len(pack.under("receipts/")) == 6
    assert "did not cite it, which audit.retrievals lists: 1." in pack.text
    assert not any(b"stranger" in content for content in pack.files.values())
    assert {link for link in pack.index.xpath("//@href") if link[0] != "#"} == pack.files.keys() - {"index.html"}

    made = cli("report", shop.name, "terms.md", "--out", tmp_path / "pack", as_json=True).json
    assert [made[count] for count in ("page_revisions", "edge_revisions", "answers", "receipts")] == [3, 1, 2, 6]
    written = read_folder(tmp_path / "pack")
    manifest = dict(line.split("  ")[::-1] for line in written.pop("SHA256SUMS").decode().splitlines())
    assert manifest == {name: hashlib.sha256(content).hexdigest() for name, content in written.items()}
    receipts, key = (tmp_path / "pack/receipts").iterdir(), written["key.txt"].decode().strip()
    assert cli("verify-receipt", *receipts, "--key", key).status == 0
    assert cli("verify", shop.name, "--checkpoint", tmp_path / "pack/checkpoint.txt").status == 0


def test_the_csv_says_whom_to_tell_of_what(shop):
    first = shop.answer(REFUNDS, CARDS, user="u-1", question="=1+1 “días”?\nOr; not")["id"]
    shop.answer(REFUNDS)
    shop.answer(CARDS, user="unharmed")
    shop.source("policy.md", CHANGED)
    shop.post("/affected/handle", {"answers": [first], "note": "@Told."}, 200)
    pack = Pack(shop)
    assert pack.cells("user", "question", "status", "handled", "handled_note") == [
        ("u-1", "'=1+1 “días”?\nOr; not", "stale", "yes", "'@Told."),
        ("", "", "stale", "no", ""),
    ]
    assert set(pack.cells("old_text", "new_text")) == {("Refunds take 30 days.", "Refunds take 45 days.")}
    shop.retract("policy.md")
    assert set(Pack(shop).cells("new_text", "reason", "handled")) == {("", "policy.md was retracted: withdrawn", "no")}
    shop.source("policy.md", POLICY.replace("30", "60"), reissue=True)
    assert Pack(shop).cells("new_text")[:2] == [
        ("Refunds take 60 days.\n\nGift cards are final.",),
        ("Refunds take 60 days.",),
    ]


def test_the_new_text_of_a_superseded_source_is_its_successors(shop):
    shop.answer(REFUNDS)
    shop.source("2027.md", CHANGED, supersedes="policy.md")
    assert Pack(shop).cells("new_text", "reason") == [("Refunds take 45 days.", "policy.md was superseded by 2027.md.")]
    shop.source("2028.md", POLICY.replace("30", "60"), supersedes="2027.md")
    assert Pack(shop).cells("new_text") == [("Refunds take 60 days.",)]


def test_the_reason_names_the_copy_that_was_retracted(shop):
    shop.answer(REFUNDS)
    shop.source("copy.md", POLICY)
    shop.retract("copy.md")
    [(reason,)] = Pack(shop).cells("reason")
    assert reason == "The cited version of policy.md is a copy of copy.md, which was retracted: withdrawn"


def test_a_long_cell_is_cut_and_a_file_is_read_in_parts(shop, monkeypatch):
    monkeypatch.setattr(limits, "CELL_CHARS", 100)
    monkeypatch.setattr(records, "_BYTES_AT_ONCE", 7)
    monkeypatch.setattr(records, "_RECORDS_AT_ONCE", 1)
    shop.answer(REFUNDS, question="😀" * 51)
    shop.answer(REFUNDS, question="😀" * 50)
    shop.retract("policy.md")
    pack = Pack(shop)
    assert [question[50:55] for (question,) in pack.cells("question")] == [" [Cut", ""]
    assert ("cut to fit a spreadsheet: 1." in pack.text, pack.files["versions/v1-policy.md"]) == (True, POLICY.encode())


def test_a_period_has_what_an_auditor_expects(wiki):
    wiki.source("policy.md", "A draft.")
    wiki.source("policy.md", POLICY)
    for text in ("Refunds take 30 days. ^[policy.md:3]", "Gift cards are final. ^[policy.md:4]"):
        wiki.page("p", text)
    wiki.answer(CARDS, user="before")
    wiki.answer(REFUNDS, user="hit within")
    since = now(wiki)
    wiki.source("policy.md", CHANGED)
    wiki.source("policy.md", POLICY)
    wiki.answer(CARDS, user="within")
    until = now(wiki)
    wiki.answer(CARDS, user="after")
    wiki.source("policy.md", POLICY + "\nMore.\n")
    wiki.source("policy.md", POLICY + "\nYet more.\n")
    last_days = now(wiki)
    wiki.retract("policy.md")

    pack = Pack(wiki, since=since, until=until)
    assert pack.cells("user", "status") == [("hit within", "retracted"), ("within", "retracted")]
    assert [name[:2] for name in pack.under("versions/")] == ["v2", "v3", "v4", "v6"]
    assert [name[-7:] for name in pack.under("receipts/page")] == ["r2.json"]
    assert (pack.history(2)[-1], pack.history(1)[-1].endswith("After the period")) == ("Retracted", True)
    assert "outside the period, and are left out: 3." in pack.text
    assert len(Pack(wiki, since=last_days).rows) == 4
    assert Pack(wiki, since=now(wiki)).rows == []


def test_an_earlier_answer_belongs_to_the_period_in_which_its_source_was_superseded(shop):
    shop.answer(REFUNDS)
    since = now(shop)
    shop.source("2027.md", CHANGED, supersedes="policy.md")
    assert (len(Pack(shop, since=since).rows), Pack(shop, since=now(shop)).rows) == (1, [])


@pytest.mark.parametrize(
    ("until", "end"),
    [
        ("2026-02-28", (2026, 3, 1)),
        ("2026-12", (2027, 1, 1)),
        ("2026", (2027, 1, 1)),
        ("2026-03-01 00:00", (2026, 3, 1)),
        ("2026-03-01T09:30+02:00", (2026, 3, 1, 7, 30)),
    ],
)
def test_a_period_includes_its_last_day(until, end):
    assert Period(until=until).end == datetime(*end, tzinfo=UTC)


def test_bad_input_is_refused(shop):
    for period in ({"since": "March"}, {"since": "2026-03-02", "until": "2026-03-01"}, {"until": "0000"}):
        shop.get("/report", 422, source="policy.md", **period)
    shop.get("/report", 404, source="missing.md")
    assert Pack(shop, since="0001", until="9999-12-31").under("versions/") == ["v1-policy.md"]


def test_what_was_erased_is_said_to_be_and_is_not_there(shop):
    shop.answer(claim("A refund takes 30 days.", "doc://policy.md#L3"), user="u-1", question="How long?")
    shop.answer(claim("A refund takes 30 days.", "doc://policy.md#L3"), user="u-17", question="And in Zanzibar?")
    shop.post("/erasures", {"user": "u-17", "reason": "Request 204."})
    shop.post("/erasures", {"source": "policy.md", "reason": "By order."})
    shop.source("policy.md", "Nothing is refunded.", reissue=True)
    pack = Pack(shop)
    assert pack.cells("user", "question", "old_text") == [
        ("u-1", "How long?", "[erased]"),
        ("", "[erased]", "[erased]"),
    ]
    assert (pack.under("versions/"), "Its file no longer exists" in pack.text) == (["v2-policy.md"], True)
    assert (pack.history(2)[1], pack.history(4)[1]) == ("Erased", "By order.")
    assert not any(gone in b"".join(pack.files.values()) for gone in (b"Refunds take", b"Zanzibar", b"u-17"))


def test_a_document_that_only_an_app_has_and_text_that_is_markup(wiki):
    url, markup = "https://example.org/help", "<script>alert(1)</script><img src=x>"
    refs = [{"text": "Vouchers last a year.", "document": url}]
    answer = wiki.post(
        "/answers", {"answer": "Vouchers last a year. [1]", "refs": refs, "question": markup, "user": markup}
    )
    wiki.post("/retractions", {"source": url, "reason": markup})
    wiki.post("/affected/handle", {"answers": [answer["id"]], "note": markup}, 200)
    pack = Pack(wiki, url)
    assert (pack.cells("old_text"), pack.under("versions/")) == ([("Vouchers last a year.",)], [])
    assert (pack.text.count(markup), pack.index.xpath("//script | //*[@src] | //link")) == (4, [])


def test_a_file_keeps_its_bytes_and_gains_its_suffix(wiki):
    pdf = (ROOT / "tests/store/sources/documents/table.pdf").read_bytes()
    wiki.source("papers/Q1: rates?", pdf)
    assert Pack(wiki, "papers/Q1: rates?").files["versions/v1-Q1-rates.pdf"] == pdf


@pytest.mark.parametrize(
    ("name", "media_type", "expected"),
    [
        ("a/..\\..\\run.bat", "text/plain", "run.bat.txt"),
        ("Résumé 2.PDF", media_types.PDF, "Résumé-2.PDF"),
        ("page.pdf", "text/html", "page.pdf.html"),
        ("rates.xlsm", media_types.XLSX, "rates.xlsm"),
        ("scan", "image/jpeg", "scan.jpg"),
        ("???", "text/markdown", "source.md"),
        ("語" * 300 + ".md", "text/markdown", "語" * 32 + ".md"),
    ],
)
def test_file_names(name, media_type, expected):
    assert file_names.of_file(name, media_type) == expected


def test_a_folder_appears_whole_or_not_at_all(shop, cli, tmp_path, monkeypatch):
    def report(out):
        return cli("report", shop.name, "policy.md", "--out", out).status

    def full_disk(self):
        raise OSError(28, "No space left on device")

    (tmp_path / "mine.txt").write_text("Mine.")
    (tmp_path / "empty").mkdir()
    assert (report(tmp_path), report(tmp_path / "mine.txt")) == (2, 2)
    with monkeypatch.context() as patch:
        patch.setattr(writer.Writer, "_write_manifest", full_disk)
        assert (report(tmp_path / "new"), report(tmp_path / "empty")) == (2, 2)
        shop.get("/report", 503, source="policy.md")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["empty", "mine.txt"]
    assert (report(tmp_path / "empty"), (tmp_path / "empty/index.html").exists()) == (0, True)
