"""Sends files and whole wiki folders through the gate, one transaction a page."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import BaseModel, Field

from pincite._core import limits, rules
from pincite._core.errors import Conflict, InvalidInput, NotFound
from pincite._core.findings import Finding, Refused
from pincite._core.names import path_name
from pincite._folder import files
from pincite._folder.folder import Folder, PageFile
from pincite._store import gate, replies, sources, wikis
from pincite._store.server.database import Record
from pincite._store.store import Store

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


class Imported(Written):
    wiki: str
    sources: list[replies.StoredSource] = []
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
        except (_Edited, InvalidInput) as error:
            rule = rules.PAGE_CONFLICT if isinstance(error, _Edited) else rules.PAGE_UNREADABLE
            report.refused.append(slug)
            report.findings.append(Finding(rule.name, "error", str(error), slug, 1, 1))
        else:
            page = landed.revision.as_page()
            report.landed.append(slug)
            report.unchanged += [] if landed.changed else [slug]
            report.findings += page.findings
            report.notices += [f"{slug}: {notice}" for notice in page.notices]


def _unless_edited(page: PageFile) -> Callable[[Record], None]:
    def precondition(stored: Record) -> None:
        edited = stored.current_revision not in (0, stored.imported_revision) and stored.body != page.draft.body
        if edited or stored.archived_at:
            raise _Edited(
                f"The stored page was {'archived' if stored.archived_at else 'edited'} since the last import, and is "
                "kept. Export the wiki to get it, or import with --overwrite."
            )

    return precondition


def _open_wiki(store: Store, folder: Folder, name: str, report: Imported, author: str) -> wikis.Wiki:
    config = folder.config
    declared = wikis.WikiInput(contract=folder.contract.name, reason=config.reason, policy=config.policy)
    try:
        wiki = wikis.load(store, name)
    except NotFound:
        wikis.put(store, name, declared, author)
        report.notices.append(f"Created the wiki {name} with the contract {folder.contract.name}.")
        return wikis.load(store, name)
    if folder.declared and folder.contract is not wiki.contract:
        raise Conflict(f"The folder's contract is {folder.contract.name}, but {name} has {wiki.contract.name}.")
    if folder.declared and config.policy != wiki.policy:
        report.notices.append(f"pincite.toml has another policy than {name}. The wiki's own was used.")
    folder.contract = wiki.contract
    return wiki


def import_folder(store: Store, root: Path, name: str, author: str, overwrite: bool, progress: Progress) -> Imported:
    folder = Folder(root)
    report = Imported(wiki=name)
    wiki = _open_wiki(store, folder, name, report, author)

    readable = (upload for _, upload in folder.sources(wiki.policy, report.findings))
    for batch in sources.batches(progress(readable, "Sources", len(folder.source_paths))):
        report.sources += sources.put(store, name, batch, author, restore=overwrite, from_files=True)
    report.notices += [notice for source in report.sources for notice in source.notices]

    for path in folder.companion_paths:
        try:
            data = files.read(path, limits.SOURCE_BYTES, root)
        except InvalidInput as error:
            report.notices.append(f"{folder.relative(path)} was left out. {error}")
            continue
        with store.database.write(author) as tx:
            tx.run("folders.put_companion", wiki=wiki.id, path=folder.relative(path), bytes=data)

    pages = list(folder.pages())
    report.paths = {page.slug: page.path for page in pages}
    link_keys = folder.link_keys(pages)
    requests = (
        gate.Write(
            page.slug,
            page.draft,
            wiki.contract,
            precondition=None if overwrite else _unless_edited(page),
            other_pages=link_keys,
            imported_from=page.path,
        )
        for page in pages
    )
    write_pages(store, name, progress(requests, "Pages", len(pages)), report, author)
    return report
