"""Sends a whole wiki folder through the gate, one transaction a page."""

from dataclasses import dataclass
from pathlib import Path

from pincite._core.model import limits
from pincite._core.model.errors import Conflict, InvalidInput, NotFound
from pincite._core.model.policy import HoldMode
from pincite._folder import files
from pincite._folder.folder import Folder
from pincite._folder.sources import FolderSources
from pincite._schemas.folders import Gone, Imported
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin, wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import as_json
from pincite._store.documents import batches, pages
from pincite._store.gate.evidence import Surroundings
from pincite._store.gate.preconditions import AsImported
from pincite._store.gate.request import (
    FromFolder,
    OnDisk,
    Write,
)
from pincite._store.progress import Progress
from pincite._store.retraction import retractions
from pincite._store.sources import sources, uploads
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_WOULD_BE_REFUSED: tuple[HoldMode, ...] = ("provenance-violating", "schema-violating")


@dataclass
class _ImportedRow:
    kind: str
    name: str


@operation("admin")
def import_folder(
    store: Store,
    caller: Caller,
    wiki: str,
    root: Path,
    progress: Progress,
    overwrite: bool = False,
    prune: bool = False,
    hold: bool = False,
) -> Imported:
    """Store a folder's retractions, sources and pages, creating the wiki if need be.

    `overwrite` replaces what was edited or archived since the last import, `prune` archives what is gone from the
    folder, and `hold` holds the pages that the gate would refuse.
    """
    report = Imported(wiki=wiki)
    stored, folder = _open_wiki(store, caller, wiki, root, report)
    old_pages, old_sources = _imported_before(store, stored)
    found = FolderSources(folder, uploads.reader(store, stored), also=old_sources)
    report.reason, report.paths = stored.reason, {page.slug: page.path for page in folder.pages}
    report.gone = Gone(
        pages=sorted(old_pages - report.paths.keys()), sources=sorted(old_sources - set(found.ids)), pruned=prune
    )

    # Retractions go first, so that what they cover is never served.
    standing = retractions.adopt(store, caller, wiki, folder.lock.retractions, report.notices)
    readable = progress(found.readable(stored.policy, report.findings), "Sources", len(found.ids))
    for batch in uploads.batches(readable):
        report.sources += uploads.put(store, caller, wiki, batch, restore=overwrite, keep_details=True)
    report.notices += [notice for source in report.sources for notice in source.notices]
    _store_companions(store, caller, stored, folder, found, report)
    if prune:
        _archive(store, caller, wiki, report.gone)

    around = Surroundings(folder.link_keys, found.unpinnable)
    defer_judge = batches.are_many(page.draft for page in folder.pages)
    requests = (
        Write(
            page.slug,
            page.draft,
            stored.contract,
            preconditions=[] if overwrite else [AsImported(page.draft.body)],
            around=around,
            hold=_WOULD_BE_REFUSED if hold else (),
            original=OnDisk(root / page.path, inside=root),
            defer_judge=defer_judge,
            folder=FromFolder(page.path, folder.lock.pages.get(page.slug, ()), standing),
        )
        for page in folder.pages
    )
    batches.write_all(store, caller, wiki, progress(requests, "Pages", len(folder.pages)), report)
    report.findings += folder.check_container()
    report.paths |= {index.slug: index.path for index in folder.indexes}
    return report


def _open_wiki(store: Store, caller: Caller, name: str, root: Path, report: Imported) -> tuple[Wiki, Folder]:
    try:
        wiki = wikis.load(store, name)
    except NotFound:
        folder = Folder(root)
        wiki_admin.put(store, caller, name, WikiInput(**dict(folder.config)))
        report.notices.append(f"Created the wiki {name} with the contract {folder.config.contract}.")
        return wikis.load(store, name), folder
    folder = Folder(root, wiki.contract.name, wiki.reason)
    if folder.declared and folder.config.contract != wiki.contract.name:
        raise Conflict(f"The folder's contract is {folder.config.contract}, but {name} has {wiki.contract.name}.")
    if folder.declared and folder.config.policy != wiki.policy:
        report.notices.append(f"pincite.toml has another policy than {name}. The wiki's own was used.")
    return wiki, folder


def _imported_before(store: Store, wiki: Wiki) -> tuple[set[str], set[str]]:
    """Return the live pages and sources that an earlier import stored."""
    with store.database.read() as tx:
        rows = tx.fetch_all(_ImportedRow, "folders.imported", wiki=wiki.id)
    return {row.name for row in rows if row.kind == "page"}, {row.name for row in rows if row.kind == "source"}


def _store_companions(
    store: Store, caller: Caller, wiki: Wiki, folder: Folder, found: FolderSources, report: Imported
) -> None:
    """Keep the folder's other files, such as its index, and what git says of the paths that are no sources."""
    with store.database.write(caller.author) as tx:
        kept = []
        for path in folder.companion_paths:
            try:
                data = files.read(path, limits.SOURCE_BYTES, folder.root)
            except InvalidInput as error:
                report.notices.append(f"{folder.relative(path)} was left out. {error}")
            else:
                tx.run("folders.put_companion", wiki=wiki.id, path=folder.relative(path), bytes=data)
            kept.append(folder.relative(path))
        if report.gone.pruned:
            tx.run("folders.prune_companions", wiki=wiki.id, kept=kept)
        paths = {path: kind for path, kind in found.unpinnable.items() if kind != "absent"}
        tx.run("folders.put_unpinnable", wiki=wiki.id, paths=as_json(paths), sources=found.ids)


def _archive(store: Store, caller: Caller, wiki: str, gone: Gone) -> None:
    for slug in gone.pages:
        pages.archive(store, caller, wiki, slug, pruned=True)
    for source in gone.sources:
        sources.archive(store, caller, wiki, source, pruned=True)
