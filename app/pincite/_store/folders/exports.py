"""Writes a wiki out as a folder."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from pincite._core.locating.locators import needs
from pincite._core.model.errors import Conflict
from pincite._core.staleness.lock import Described, Lock, bound_markers
from pincite._core.staleness.saved_context import ContextSaver
from pincite._folder import layout
from pincite._folder.config import Config, read_config
from pincite._folder.lockfile import write_lock
from pincite._store import wikis
from pincite._store.database.connections import Transaction
from pincite._store.documents import reaudit
from pincite._store.folders.imports import Progress
from pincite._store.retraction import retractions
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_ROWS_AT_ONCE = 20


class Exported(BaseModel):
    folder: str
    pages: int = 0
    sources: int = 0
    others: int = 0
    skipped: list[str] = []
    """What could not be written, and why."""
    erased: list[str] = []
    """Sources that have no file, because they were erased."""


def export_folder(store: Store, name: str, root: Path, overwrite: bool, progress: Progress) -> Exported:
    """A file that is already there with other bytes is kept and reported, unless `overwrite` is set."""
    report = Exported(folder=str(root))
    with store.database.read() as tx:
        wiki = wikis.find(tx, name)
        try:
            (root / layout.SOURCES).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Conflict(f"The folder {root} cannot be made: {error.strerror}.") from None
        report.erased = [row.source_id for row in tx.all("erasures.sources", wiki=wiki.id)]
        written: set[tuple[int, int]] = set()
        for kind, relative, data in progress(_files(tx, wiki, set(report.erased)), "Files", None):
            problem = _write(root, relative, data, overwrite, written)
            if problem:
                report.skipped.append(f"{relative} {problem}")
            else:
                setattr(report, kind, getattr(report, kind) + 1)
        write_lock(root, _lock(tx, wiki, progress))
    return report


def _lock(tx: Transaction, wiki: Wiki, progress: Progress) -> Lock:
    lock = Lock(retractions=retractions.standing(tx, wiki.id))
    for row in tx.all("folders.described", wiki=wiki.id):
        if (described := Described.model_validate(row.details)) != Described():
            lock.sources[row.source_id] = described
    saver = ContextSaver(wiki.contract, wiki.policy)
    for page in reaudit.recheck_all(tx, wiki, progress):
        if bound := bound_markers(page.draft, page.verdict.citations, page.evidence, saver):
            lock.pages[page.document.name] = bound
        if wiki.contract.is_code:
            kinds = {name: page.evidence.unpinnable(name) for name in needs(page.draft, wiki.contract).sources}
            lock.unpinnable |= {name: kind for name, kind in sorted(kinds.items()) if kind}
    return lock


def _write(root: Path, relative: str, data: bytes, overwrite: bool, written: set[tuple[int, int]]) -> str | None:
    path = root / relative
    try:
        if not path.resolve().is_relative_to(root.resolve()):
            return "would be written through a link, outside the folder."
        if path.is_file() and path.read_bytes() != data:
            # By inode, since on some file systems two ids that differ in case are one file.
            if (path.stat().st_dev, path.stat().st_ino) in written:
                return "is the same file as another that was just exported."
            if not overwrite:
                return "is already there with other content. Pass --overwrite to replace it."
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        written.add((path.stat().st_dev, path.stat().st_ino))
    except OSError as error:
        return f"cannot be written: {error.strerror}."
    return None


def _files(tx: Transaction, wiki: Wiki, erased: set[str]) -> Iterator[tuple[str, str, bytes]]:
    others = {row.path: row.bytes for row in tx.all("folders.companions", wiki=wiki.id)}
    config = Config(contract=wiki.contract.name, reason=wiki.reason, language=wiki.language, policy=wiki.policy)
    if config != read_config(others.get(layout.CONFIG, b"")):
        others[layout.CONFIG] = config.as_toml(replacing=others.get(layout.CONFIG, b""))
    yield from (("others", path, data) for path, data in others.items())

    flat = tx.one("folders.is_flat", wiki=wiki.id).flat
    for kind in ("sources", "pages"):
        last = ""
        while rows := tx.all(f"folders.{kind}", wiki=wiki.id, after=last, limit=_ROWS_AT_ONCE):
            for row in rows:
                if kind == "pages" or row.name not in erased:
                    yield kind, row.path or layout.path_of(row.name, flat), row.bytes
            last = rows[-1].name
