"""Writes a wiki out as a folder."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pincite._core.locating.locators import needs
from pincite._core.model.errors import Conflict
from pincite._core.model.json_claims import json_claims_of
from pincite._core.staleness.lock import Described, Lock, bound_markers
from pincite._core.staleness.saved_context import ContextSaver
from pincite._folder import layout
from pincite._folder.config import Config, read_config
from pincite._folder.lockfile import write_lock
from pincite._schemas.folders import Exported
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.documents import reaudit
from pincite._store.progress import Progress
from pincite._store.retraction import retractions
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_ROWS_AT_ONCE = 20


@dataclass
class _FileRow:
    path: str
    bytes: bytes


@dataclass
class _NamedFileRow:
    name: str
    path: str | None
    bytes: bytes


@dataclass
class _DetailsRow:
    source_id: str
    details: dict[str, Any]


@operation("reader")
def export_folder(store: Store, caller: Caller, wiki: str, root: Path, overwrite: bool, progress: Progress) -> Exported:
    """Write a wiki's files and its lock. Without `overwrite`, a file with other bytes is kept and reported."""
    report = Exported(folder=str(root))
    with store.database.read() as tx:
        stored = wikis.find(tx, wiki)
        try:
            (root / layout.SOURCES).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Conflict(f"The folder {root} cannot be made: {error.strerror}.") from None
        report.erased = tx.fetch_column(str, "erasures.sources", wiki=stored.id)
        written: set[tuple[int, int]] = set()
        counts: Counter[str] = Counter()
        for kind, relative, data in progress(_files(tx, stored, set(report.erased)), "Files", None):
            if problem := _write(root, relative, data, overwrite, written):
                report.skipped.append(f"{relative} {problem}")
            else:
                counts[kind] += 1
        write_lock(root, _lock(tx, stored, progress))
    return report.model_copy(update=counts)


def companions(tx: Transaction, wiki: Wiki) -> dict[str, bytes]:
    """Return the other files that were imported with the wiki, such as its index, by path."""
    return {row.path: row.bytes for row in tx.fetch_all(_FileRow, "folders.companions", wiki=wiki.id)}


def _files(tx: Transaction, wiki: Wiki, erased: set[str]) -> Iterator[tuple[str, str, bytes]]:
    """Yield each file's kind, as `Exported` counts it, with its path and bytes."""
    others = companions(tx, wiki)
    config = Config(contract=wiki.contract.name, reason=wiki.reason, language=wiki.language, policy=wiki.policy)
    if config != read_config(others.get(layout.CONFIG, b"")):
        others[layout.CONFIG] = config.as_toml(replacing=others.get(layout.CONFIG, b""))
    yield from (("others", path, data) for path, data in others.items())
    flat = tx.fetch_value(bool, "folders.is_flat", wiki=wiki.id)
    for kind in ("sources", "pages"):
        last = ""
        while rows := tx.fetch_all(_NamedFileRow, f"folders.{kind}", wiki=wiki.id, after=last, limit=_ROWS_AT_ONCE):
            for row in rows:
                if kind == "pages" or row.name not in erased:
                    yield kind, row.path or layout.path_of(row.name, flat), row.bytes
            last = rows[-1].name


def _lock(tx: Transaction, wiki: Wiki, progress: Progress) -> Lock:
    lock = Lock(retractions=retractions.standing(tx, wiki.id))
    for row in tx.fetch_all(_DetailsRow, "folders.described", wiki=wiki.id):
        if (described := Described.model_validate(row.details)) != Described():
            lock.sources[row.source_id] = described
    saver = ContextSaver(wiki.contract, wiki.policy)
    for page in reaudit.recheck_all(tx, wiki, progress):
        if bound := bound_markers(page.draft, page.verdict.citations, page.evidence, saver):
            lock.pages[page.document.name] = bound
        if json_claims := json_claims_of(page.draft):
            lock.json_claims[page.document.name] = json_claims
        if wiki.contract.is_code:
            kinds = {name: page.evidence.unpinnable(name) for name in needs(page.draft, wiki.contract).sources}
            lock.unpinnable |= {name: kind for name, kind in sorted(kinds.items()) if kind}
    return lock


def _write(root: Path, relative: str, data: bytes, overwrite: bool, written: set[tuple[int, int]]) -> str | None:
    """Write one file, or return why not. `written` has the device and inode of each that this export wrote."""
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
