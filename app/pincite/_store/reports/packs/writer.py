"""Writes a pack's files into an empty folder, all from one transaction."""

import hashlib
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import jinja2

from pincite._core.log import receipts
from pincite._schemas import cells
from pincite._schemas.packs import Pack, Period
from pincite._store.log.checkpoints import Signed
from pincite._store.progress import Progress
from pincite._store.receipts import issuing
from pincite._store.reports.packs import file_names
from pincite._store.reports.packs.affected_users import COLUMNS, AffectedUsers
from pincite._store.reports.packs.records import Record, Records
from pincite._store.sources import documents, dois, renames

_MANIFEST = "SHA256SUMS"
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}"


_templates.filters.update(moment=_moment, number="{:,}".format, shell=shlex.quote)


class Writer:
    def __init__(self, checkpoint: Signed, source: str, period: Period, folder: Path) -> None:
        self._checkpoint, self._period, self._folder = checkpoint, period, folder
        tx, wiki = checkpoint.tx, checkpoint.wiki
        found = documents.require(tx, wiki.id, wiki.name, source)
        self._key = str(checkpoint.signer.verifier)
        self._source_id = found.source_id
        self._records = Records(tx, wiki.id, found.source_id, period)
        self._users = AffectedUsers(tx, wiki.id)
        self._pack = Pack(source_id=found.source_name)
        self._cited: set[tuple[str, int]] = set()
        self._files: dict[tuple[str, int], str] = {}
        """The path of each version that has one."""

    def write(self, progress: Progress) -> Pack:
        (self._folder / "checkpoint.txt").write_bytes(self._checkpoint.note.encode())
        (self._folder / "key.txt").write_bytes(f"{self._key}\n".encode())
        # Without the BOM, Excel reads the file in the system's old code page.
        with (self._folder / "affected-users.csv").open("w", encoding="utf-8-sig", newline="") as table:
            cells.write_csv(table, [COLUMNS])
            everything = self._records.of_kind("page", "edge", "answer")
            for record in progress(everything, "Receipts", len(self._records)):
                self._count(record)
                self._write_receipt(record)
                if record.is_affected:
                    cells.write_csv(table, [self._users.row(record, self._receipt_of(record))])
        self._write_versions()
        self._pack.notices = list(self._notices())
        self._write_index()
        self._write_manifest()
        return self._pack

    def _count(self, record: Record) -> None:
        self._cited.update((citation.source_id, citation.version) for citation in record.citations)
        self._pack.page_revisions += record.kind == "page"
        self._pack.edge_revisions += record.kind == "edge"
        self._pack.answers += record.kind == "answer"
        self._pack.affected_answers += record.is_affected
        self._pack.handled_answers += record.is_affected and record.handled_at is not None

    def _write_receipt(self, record: Record) -> None:
        if receipt := issuing.issue(self._checkpoint, record.document_id, record.revision):
            self._new_file(_receipt_path(record)).write_bytes(receipts.as_file(receipt))
            self._pack.receipts += 1

    def _receipt_of(self, record: Record) -> str | None:
        path = _receipt_path(record)
        return path if (self._folder / path).exists() else None

    def _write_versions(self) -> None:
        for place, version in enumerate(self._records.versions, 1):
            key = version.source_id, version.version
            is_wanted = key in self._cited or (not version.is_copy and (version.was_in_force or version.is_latest))
            if version.erased_at or not is_wanted:
                continue
            label = f"copy{place}" if version.is_copy else f"v{version.version}"
            self._files[key] = f"versions/{label}-{file_names.of_file(version.source_name, version.media_type)}"
            with self._new_file(self._files[key]).open("wb") as file:
                file.writelines(self._records.bytes_of(version))
        self._pack.files = len(self._files)

    def _new_file(self, path: str) -> Path:
        file = self._folder / path
        file.parent.mkdir(exist_ok=True)
        return file

    def _notices(self) -> Iterator[str]:
        """Say what a reader might look for and not find."""
        records, tx, wiki_id = self._records, self._checkpoint.tx, self._checkpoint.wiki.id
        counts = {
            "Versions that were erased, and so have no file": sum(bool(each.erased_at) for each in records.versions),
            "Revisions and answers that rested on it outside the period, and are left out": records.outside_period,
            "Revisions and answers that have no receipt": len(records) - self._pack.receipts,
            "Answers that retrieved it and did not cite it, which audit.retrievals lists": records.only_retrieved,
            "Cells of the CSV that were cut to fit a spreadsheet": self._users.cells_cut,
        }
        yield from (f"{what}: {number:,}." for what, number in counts.items() if number)
        listed = {self._source_id, *(version.source_id for version in records.versions)}
        for other in dois.sources_with(tx, wiki_id, dois.of_source(tx, wiki_id, self._source_id)):
            if other not in listed:
                yield f"{renames.name_of(tx, wiki_id, other)} has the same DOI and another text. It has its own pack."

    def _write_index(self) -> None:
        known = {
            "pack": self._pack,
            "wiki": self._checkpoint.wiki.name,
            "period": self._period,
            "records": self._records,
        }
        proof = {"key": self._key, "receipt_of": self._receipt_of}
        with (self._folder / "index.html").open("w", encoding="utf-8") as index:
            page = _templates.get_template("index.html")
            index.writelines(page.generate(**known, **proof, files=self._files))

    def _write_manifest(self) -> None:
        """List each file's SHA-256, as `sha256sum` does."""
        paths = sorted(path.relative_to(self._folder).as_posix() for path in self._folder.rglob("*") if path.is_file())
        with (self._folder / _MANIFEST).open("w", encoding="utf-8") as manifest:
            for path in paths:
                with (self._folder / path).open("rb") as file:
                    manifest.write(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path}\n")


def _receipt_path(record: Record) -> str:
    if record.kind == "answer":
        return f"receipts/{record.name}.json"
    # Two slugs may have one safe name, or differ only in case.
    digest = hashlib.sha256(record.name.encode()).hexdigest()[:12]
    return f"receipts/{record.kind}-{file_names.safe(record.name)}-{digest}-r{record.revision}.json"
