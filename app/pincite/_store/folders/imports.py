"""Sends files and whole wiki folders through the gate, one transaction a page."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import BaseModel, Field

from pincite._core.model import limits
from pincite._core.model.draft import PageFile
from pincite._core.model.errors import Conflict, InvalidInput, NotFound
from pincite._core.model.findings import Finding, Refused
from pincite._core.model.names import path_name
from pincite._core.staleness.lock import Lock, Recall
from pincite._core.staleness.saved_context import ContextSaver
from pincite._folder import files
from pincite._folder.folder import Folder
from pincite._folder.sources import FolderSources
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Record, as_json
from pincite._store.documents import pages
from pincite._store.gate import gate
from pincite._store.gate.evidence import Surroundings
from pincite._store.retraction import retractions
from pincite._store.sources import sources
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_Item = TypeVar("_Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[_Item], label: str, total: int | None) -> Iterable[_Item]: ...


class Written(BaseModel):
    landed: list[str] = []
    refused: list[str] = []
    held: list[str] = []
    findings: list[Finding] = []
    unchanged: list[str] = []
    """Landed pages that made no new revision."""
    notices: list[str] = []


class Gone(BaseModel):
    """What an earlier import stored, and the folder no longer has."""

    pages: list[str] = []
    sources: list[str] = []
    pruned: bool = False


class Imported(Written):
    wiki: str
    reason: str | None = None
    sources: list[replies.StoredSource] = []
    gone: Gone = Gone()
    paths: dict[str, str] = Field(default={}, exclude=True)


class _Edited(Conflict):
    pass


def write_pages(
    store: Store, wiki: str, requests: Iterable[gate.Write], report: Written, author: str, dry_run: bool = False
) -> None:
    for request in requests:
        slug = request.name
        try:
            path_name(slug, "slug")
            landed = gate.write(store, wiki, request, author, dry_run)
        except Refused as refusal:
            report.refused.append(slug)
            report.findings += refusal.findings
        except gate.Held as held:
            report.held.append(slug)
            report.findings += held.review.findings
            report.notices.append(f"{slug}: {held}")
        except (_Edited, InvalidInput) as error:
            rule = "page-conflict" if isinstance(error, _Edited) else "page-unreadable"
            report.refused.append(slug)
            report.findings.append(Finding(rule, "error", str(error), slug, 1, 1))
        else:
            page = landed.revision.as_page()
            report.landed.append(slug)
            report.unchanged += [] if landed.changed else [slug]
            report.findings += page.findings
            report.notices += [f"{slug}: {notice}" for notice in page.notices]


def _unless_edited(page: PageFile) -> Callable[[Record], None]:
    def precondition(stored: Record) -> None:
        edited = stored.current_revision not in (0, stored.imported_revision) and stored.body != page.draft.body
        was_pruned = stored.imported_revision and stored.path is None
        if edited or (stored.archived_at and not was_pruned):
            raise _Edited(
                f"The stored page was {'edited' if edited else 'archived'} since the last import, and is kept. "
                "Export the wiki to get it, or import with --overwrite."
            )

    return precondition


def _open_wiki(store: Store, root: Path, name: str, report: Imported, author: str) -> tuple[Wiki, Folder]:
    try:
        wiki = wikis.load(store, name)
    except NotFound:
        folder = Folder(root)
        config = folder.config
        wikis.put(store, name, wikis.WikiInput(**dict(config)), author)
        report.notices.append(f"Created the wiki {name} with the contract {config.contract}.")
        return wikis.load(store, name), folder
    folder = Folder(root, wiki.contract.name, wiki.reason)
    if folder.declared and folder.config.contract != wiki.contract.name:
        raise Conflict(f"The folder's contract is {folder.config.contract}, but {name} has {wiki.contract.name}.")
    if folder.declared and folder.config.policy != wiki.policy:
        report.notices.append(f"pincite.toml has another policy than {name}. The wiki's own was used.")
    return wiki, folder


def _store_companions(
    store: Store, wiki: Wiki, folder: Folder, found: FolderSources, report: Imported, author: str
) -> None:
    with store.database.write(author) as tx:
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


def import_folder(
    store: Store,
    root: Path,
    name: str,
    author: str,
    progress: Progress,
    overwrite: bool = False,
    prune: bool = False,
    hold: bool = False,
) -> Imported:
    """With `hold`, a page that the gate would refuse is held."""
    report = Imported(wiki=name)
    wiki, folder = _open_wiki(store, root, name, report, author)
    with store.database.read() as tx:
        imported = tx.all("folders.imported", wiki=wiki.id)
    had = {kind: {row.name for row in imported if row.kind == kind} for kind in ("page", "source")}
    found = FolderSources(folder, sources.reader(store, wiki), also=had["source"])
    report.reason, report.paths = wiki.reason, {page.slug: page.path for page in folder.pages}
    report.gone = Gone(
        pages=sorted(had["page"] - report.paths.keys()), sources=sorted(had["source"] - set(found.ids)), pruned=prune
    )

    # Retractions go first, so that what they cover is never served.
    standing = retractions.adopt(store, wiki.name, folder.lock.retractions, author, report.notices)
    readable = progress(found.readable(wiki.policy, report.findings), "Sources", len(found.ids))
    for batch in sources.batches(readable):
        report.sources += sources.put(store, name, batch, author, restore=overwrite, from_files=True)
    report.notices += [notice for source in report.sources for notice in source.notices]
    _store_companions(store, wiki, folder, found, report, author)
    for slug in report.gone.pages if prune else ():
        pages.archive(store, name, slug, author, pruned=True)
    for source in report.gone.sources if prune else ():
        sources.archive(store, name, source, author, pruned=True)

    recall = Recall(Lock(retractions=standing, pages=folder.lock.pages), ContextSaver(wiki.contract, wiki.policy))
    around = Surroundings(folder.link_keys, found.unpinnable)
    requests = (
        gate.Write(
            page.slug,
            page.draft,
            wiki.contract,
            precondition=None if overwrite else _unless_edited(page),
            around=around,
            imported_from=page.path,
            earlier=partial(recall.earlier, page.slug),
            earlier_sources=recall.sources(page.slug),
            hold=("provenance-violating", "schema-violating") if hold else (),
            original=partial(files.read, root / page.path, limits.SOURCE_BYTES, root),
            locked=folder.lock.pages.get(page.slug, ()),
        )
        for page in folder.pages
    )
    write_pages(store, name, progress(requests, "Pages", len(folder.pages)), report, author)
    report.findings += folder.check_container()
    report.paths |= {index.slug: index.path for index in folder.indexes}
    return report
