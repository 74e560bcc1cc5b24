"""Stores uploads as new sources or new versions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pincite._core.inputs.sources import SourceDetails, Upload
from pincite._core.model import limits
from pincite._core.model.errors import Conflict, InvalidInput
from pincite._core.model.text import Text
from pincite._extract.uploads import Reader
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.search import index
from pincite._store.sources import reanchoring, versions
from pincite._store.sources.reanchoring import CitationCounts
from pincite._store.sources.versions import CurrentVersion, Description, NewVersion
from pincite._store.status.versions import retraction_of, text_of
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_BATCH_BYTES = 8 * limits.MIB


def batches(uploads: Iterable[Upload]) -> Iterator[list[Upload]]:
    """Group uploads into batches so small that no transaction holds its locks for long."""
    batch: list[Upload] = []
    size = 0
    for upload in uploads:
        if batch and (len(batch) == limits.SOURCES_PER_BATCH or size + len(upload.data) > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(upload)
        size += len(upload.data)
    if batch:
        yield batch


@dataclass
class _Extracted:
    text: str
    layout: dict[str, Any]


def reader(store: Store, wiki: Wiki) -> Reader:
    """Return a reader that extracts text only once: the same bytes again get the text that is stored."""

    def known(sha256: str, media_type: str) -> tuple[Text, str | None] | None:
        with store.database.read() as tx:
            row = tx.fetch_first(_Extracted, "sources.extracted", wiki=wiki.id, sha256=sha256, media_type=media_type)
        return (text_of(row), row.layout.get("title")) if row else None

    return Reader(wiki.contract, known)


@operation("editor")
def put_file(
    store: Store,
    caller: Caller,
    wiki: str,
    source_id: str,
    data: bytes,
    media_type: str,
    details: SourceDetails,
    *,
    reissue: bool = False,
    keep_details: bool = False,
    dry_run: bool = False,
) -> replies.StoredSource:
    """Extract one file's text, and store it as `put` does."""
    upload = reader(store, wikis.load(store, wiki)).read(source_id, data, media_type, details)
    [stored] = put(store, caller, wiki, [upload], reissue=reissue, keep_details=keep_details, dry_run=dry_run)
    return stored


@operation("editor")
def put(
    store: Store,
    caller: Caller,
    wiki: str,
    uploads: Sequence[Upload],
    *,
    reissue: bool = False,
    restore: bool = True,
    keep_details: bool = False,
    dry_run: bool = False,
) -> list[replies.StoredSource]:
    """Store all of the uploads, or none.

    `reissue` says that they are corrected texts of retracted sources. Without `restore`, a source that somebody
    archived stays so unless it has changed. `keep_details` keeps a DOI, URL and the like that a source already has,
    since a file cannot carry them.
    """
    ids = [upload.id for upload in uploads]
    if repeated := [source for source, count in Counter(ids).items() if count > 1]:
        raise InvalidInput(f"The id {repeated[0]!r} is given more than once.")
    with _locked(store, caller, wiki, ids, dry_run) as (tx, stored_wiki):
        before = versions.current(tx, stored_wiki.id, ids)
        new = _new_versions(uploads, before, reissue, keep_details)
        going_live = [upload for upload in uploads if upload.id in new or _comes_back(before[upload.id], restore)]

        versions.add(tx, stored_wiki.id, list(new.values()))
        tx.run("sources.restore", wiki=stored_wiki.id, ids=[upload.id for upload in going_live])
        paths = {upload.id: upload.path for upload in uploads if upload.path}
        tx.run("sources.set_paths", wiki=stored_wiki.id, paths=as_json(paths))
        after = versions.current(tx, stored_wiki.id, ids)
        if reissue:
            _refuse_retracted_bytes(after.values())

        updated = [version for source, version in new.items() if source in before and not after[source].erased_at]
        counts = reanchoring.reanchor(tx, stored_wiki, updated)
        _index(tx, stored_wiki, going_live, before, after)
    return [_reply(before.get(source), after[source], source in new, counts.get(source)) for source in ids]


@contextmanager
def _locked(
    store: Store, caller: Caller, name: str, ids: list[str], dry_run: bool
) -> Iterator[tuple[Transaction, Wiki]]:
    """Open a transaction that holds the locks of the wiki and of these sources.

    A new version of a retracted source is retracted too, which needs the lock of a retraction. That is known only
    under the shared lock, and trading one for the other could deadlock, so it starts again.
    """
    for alone in (False, True):
        with store.database.write(caller.author, keep=not dry_run) as tx:
            wiki = wikis.enter(tx, name, alone)
            if alone or not tx.fetch_value(bool, "sources.any_retracted", wiki=wiki.id, ids=ids):
                tx.run("sources.add", wiki=wiki.id, ids=ids)
                tx.run("sources.lock", wiki=wiki.id, ids=ids)
                yield tx, wiki
                return


def _new_versions(
    uploads: Sequence[Upload], before: dict[str, CurrentVersion], reissue: bool, keep_details: bool
) -> dict[str, NewVersion]:
    """Return a version for each upload that changes something, by id."""
    new = {}
    for upload in uploads:
        old = before.get(upload.id)
        if old is None:
            new[upload.id] = NewVersion(upload, 1, Description.of(upload))
            continue
        description = _inheriting(upload, old) if keep_details else Description.of(upload)
        lifts_retraction = reissue and old.retracted_at is not None
        if lifts_retraction or _differs(upload, description, old):
            new[upload.id] = NewVersion(upload, old.version + 1, description, lifts_retraction)
    return new


def _inheriting(upload: Upload, old: CurrentVersion) -> Description:
    """Describe an upload, taking what it does not say from the current version."""
    given = Description.of(upload)
    if old.sha256 == upload.sha256:
        # What can be read from the same bytes must not replace what somebody gave before.
        given = replace(given, title=upload.details.title, media_type=old.media_type)
    return Description(**{name: value or getattr(old, name) for name, value in vars(given).items()})


def _differs(upload: Upload, description: Description, old: CurrentVersion) -> bool:
    if old.sha256 != upload.sha256:
        return True
    if upload.blob_id_from_git and upload.blob_ids != old.git_blob_ids:
        return True
    if old.erased_at:
        return False  # a tombstone has no description to compare
    return any(getattr(old, name) != value for name, value in vars(description).items())


def _comes_back(old: CurrentVersion, restore: bool) -> bool:
    """Return whether an unchanged upload brings its source out of the archive. One that was pruned always does."""
    return old.archived_at is not None and (restore or old.path is None)


def _refuse_retracted_bytes(reissued: Iterable[CurrentVersion]) -> None:
    for row in reissued:
        if row.retracted_at:
            mend = "Send the corrected text" if row.erased_at else "Send the corrected text, or reinstate the source"
            raise Conflict(f"{row.source_id} cannot be reissued with bytes that are retracted. {mend}.")


def _index(
    tx: Transaction,
    wiki: Wiki,
    uploads: list[Upload],
    before: dict[str, CurrentVersion],
    after: dict[str, CurrentVersion],
) -> None:
    index.remove(tx, wiki.id, sources=[upload.id for upload in uploads if upload.id in before])
    # The database has kept a tombstone in place of bytes that were erased.
    kept = ((upload, after[upload.id]) for upload in uploads if not after[upload.id].erased_at)
    entries = (entry for upload, row in kept for entry in index.passage_entries(upload, row.version, row.title))
    index.add(tx, wiki.id, wiki.language, entries)


def _reply(
    old: CurrentVersion | None, now: CurrentVersion, changed: bool, counts: CitationCounts | None
) -> replies.StoredSource:
    counts = counts or CitationCounts(now.source_id)
    return replies.StoredSource(
        id=now.source_id,
        version=now.version,
        sha256=now.sha256,
        changed=changed,
        retracted=now.retracted_at is not None,
        reanchored=counts.reanchored,
        stale=counts.stale,
        notices=[f"{now.source_id} {notice}" for notice in _notices(old, now)],
    )


def _notices(old: CurrentVersion | None, now: CurrentVersion) -> Iterator[str]:
    """Yield what the uploader should know, each to follow the source's id."""
    if now.erased_at:
        yield f"has bytes that were erased on {now.erased_at:%Y-%m-%d}, and are not stored."
    elif retraction := retraction_of(now):
        yield f"{retraction} Uploading does not lift that; a corrected text needs reissue."
    if now.supersedes_nothing:
        yield f"supersedes {now.supersedes_nothing[0]}, which is not in this wiki."
    if now.textless and now.extracted:
        yield "has no text, as in a scan. It can be pinned, but its quotes cannot be checked."
    if old and old.archived_at:
        yield "stays archived." if now.archived_at else "was archived, and is live again."
