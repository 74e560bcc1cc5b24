"""Stores uploads as new sources or new versions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pincite._core.inputs.sources import SourceDetails, Upload
from pincite._core.model import limits
from pincite._core.model.batches import each_item
from pincite._core.model.errors import Conflict
from pincite._extract.uploads import Reader
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.search import index
from pincite._store.sources import addressing, attachments, dois, reanchoring, renames, sources, successors, versions
from pincite._store.sources.addressing import Addressed
from pincite._store.sources.reanchoring import CitationCounts
from pincite._store.sources.versions import CurrentVersion, NewVersion
from pincite._store.status.versions import retraction_of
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

    def known(upload: Upload) -> Upload | None:
        key = {"id": upload.id, "sha256": upload.sha256, "media_type": upload.media_type, "charset": upload.charset}
        with store.database.read() as tx:
            row = tx.fetch_first(_Extracted, "sources.extracted", wiki=wiki.id, **key)
        return successors.with_text(upload, row.text, row.layout) if row else None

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
    take_name: bool = False,
    dry_run: bool = False,
) -> replies.StoredSource:
    """Extract one file's text, and store it as `put` does."""
    upload = reader(store, wikis.load(store, wiki)).read(source_id, data, media_type, details)
    taking = [upload.id] if take_name else []
    [stored] = put(store, caller, wiki, [upload], reissue=reissue, take_names=taking, dry_run=dry_run)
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
    locked: Collection[str] = (),
    take_names: Collection[str] = (),
    dry_run: bool = False,
) -> list[replies.StoredSource]:
    """Store all of the uploads, or none.

    `reissue` says that they are corrected texts of retracted sources. Without `restore`, a source that somebody
    archived stays so unless it has changed. `locked` names the retracted sources of the lock that came with them.
    That lists all that it retracts, so a DOI of theirs retracts no more of these.

    An upload to a source's old name is a new version of that source, unless the name is among `take_names`.
    An e-mail's attachments are stored after it, and those that its new version lacks are archived.
    """
    put_all = partial(_put, store, caller, wiki, reissue=reissue, restore=restore, locked=locked, dry_run=dry_run)
    stored = put_all(uploads, take_names)
    given = {source.id for source in stored}
    for upload, email in zip(uploads, stored, strict=True):
        if email.erased or not attachments.may_have_any(upload.media_type):
            continue
        attached = _attachments_under(email.id, upload)
        for batch in batches(one for one in attached if one.id not in given):
            email.attachments += put_all(batch, [one.id for one in batch if not one.is_reread])
        email.notices += [notice for one in email.attachments for notice in one.notices]
        # An earlier upload of these bytes may have been killed before it archived them.
        if email.version > 1 and (email.changed or restore) and not dry_run:
            email.notices += _archive_others(store, caller, wiki, email.id, {one.id for one in attached})
    return stored


def _attachments_under(name: str, email: Upload) -> list[Upload]:
    """Return its attachments below the name that it has now, since it may have been sent under an old one."""
    return [
        replace(one, id=name + one.id.removeprefix(email.id), is_reread=email.is_reread) for one in email.attachments
    ]


def _archive_others(store: Store, caller: Caller, wiki: str, email: str, kept: set[str]) -> list[str]:
    with store.database.read() as tx:
        wiki_id = wikis.find(tx, wiki).id
        earlier = attachments.of(tx, wiki_id, [renames.id_of(tx, wiki_id, email)])
    gone = [one.source_name for one in earlier if one.is_live and one.source_name not in kept]
    for name in gone:
        sources.archive(store, caller, wiki, name)
    return [f"{name} is no longer attached to {email}, and is archived." for name in gone]


def _put(
    store: Store,
    caller: Caller,
    wiki: str,
    uploads: Sequence[Upload],
    take_names: Collection[str],
    *,
    reissue: bool,
    restore: bool,
    locked: Collection[str],
    dry_run: bool,
) -> list[replies.StoredSource]:
    with _locked(store, caller, wiki, uploads, take_names, dry_run) as (tx, stored_wiki, addressed):
        uploads, ids = addressed.uploads, addressed.ids
        before = versions.current(tx, stored_wiki.id, ids)
        made = (successors.next_version(tx, stored_wiki.id, one, before.get(one.id), reissue) for one in uploads)
        new = {version.upload.id: version for version in made if version}
        going_live = list(_going_live(tx, stored_wiki.id, uploads, new, before, restore))

        warnings = dois.retract_uploads(tx, stored_wiki.id, ids, new.values(), before, reissue, locked)
        versions.add(tx, stored_wiki.id, list(new.values()))
        tx.run("sources.restore", wiki=stored_wiki.id, ids=[upload.id for upload in going_live])
        paths = {upload.id: upload.path for upload in uploads if upload.path}
        tx.run("sources.set_paths", wiki=stored_wiki.id, paths=as_json(paths))
        after = versions.current(tx, stored_wiki.id, ids)
        if reissue:
            each_item(_refuse_retracted_bytes, [after[source] for source in ids])

        updated = [version for source, version in new.items() if source in before and not after[source].erased_at]
        counts = reanchoring.reanchor(tx, stored_wiki, updated)
        _index(tx, stored_wiki, going_live, before, after)
    stored = {
        one.id: _reply(one, before.get(one.id), after[one.id], one.id in new, counts.get(one.id), warnings.get(one.id))
        for one in uploads
    }
    if stored_wiki.has_judge and counts and not dry_run:
        reanchoring.read_additions(store, stored_wiki, {source: stored[source] for source in counts})
    for source, notice in addressed.notices.items():
        stored[source].notices.append(notice)
    return list(stored.values())


@contextmanager
def _locked(
    store: Store, caller: Caller, name: str, uploads: Sequence[Upload], take_names: Collection[str], dry_run: bool
) -> Iterator[tuple[Transaction, Wiki, Addressed]]:
    """Open a transaction that holds the locks of the wiki and of these sources.

    An upload to a retracted source, or with a retracted DOI, needs the lock of a retraction, and so does one that takes
    an old name. That is known only under the shared lock, and trading one for the other could deadlock, so it starts
    again.
    """
    given = {doi for one in uploads for doi in dois.digests(one.details.doi, one.details.url, one.metadata)}
    for alone in (False, True):
        with store.database.write(caller.author, keep=not dry_run) as tx:
            wiki = wikis.enter(tx, name, alone)
            addressed = addressing.address(tx, wiki.id, uploads, take_names, alone)
            if addressed is None:
                continue
            ids = addressed.ids
            if alone or not (
                tx.fetch_value(bool, "sources.any_retracted", wiki=wiki.id, ids=ids)
                or dois.retracted(tx, wiki.id, given)
            ):
                tx.run("sources.add", wiki=wiki.id, ids=ids)
                # An answer that is citing a source as it is superseded must land first, to be in the event.
                superseded = [old for upload in addressed.uploads for old in upload.details.supersedes]
                tx.run("sources.lock", wiki=wiki.id, ids=ids + superseded)
                yield tx, wiki, addressed
                return


def _going_live(
    tx: Transaction,
    wiki_id: int,
    uploads: Sequence[Upload],
    new: dict[str, NewVersion],
    before: dict[str, CurrentVersion],
    restore: bool,
) -> Iterator[Upload]:
    """Yield each upload that is a new version or comes out of the archive, with the text that will be served."""
    for upload in uploads:
        if upload.id in new:
            yield new[upload.id].upload
        elif not upload.is_reread and _comes_back(before[upload.id], restore):
            yield successors.as_stored(tx, wiki_id, upload)


def _comes_back(old: CurrentVersion, restore: bool) -> bool:
    """Return whether an unchanged upload brings its source out of the archive. One that was pruned always does."""
    return old.archived_at is not None and (restore or old.path is None)


def _refuse_retracted_bytes(row: CurrentVersion) -> None:
    if row.retracted_at:
        mend = "Send the corrected text" if row.erased_at else "Send the corrected text, or reinstate the source"
        raise Conflict(f"{row.source_name} cannot be reissued with a text that is retracted. {mend}.")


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
    typed = ((replace(upload, media_type=row.media_type), row) for upload, row in kept)
    entries = (entry for upload, row in typed for entry in index.passage_entries(upload, row.version, row.title))
    index.add(tx, wiki.id, wiki.language, entries)


def _reply(
    upload: Upload,
    old: CurrentVersion | None,
    now: CurrentVersion,
    changed: bool,
    counts: CitationCounts | None,
    warning: str | None,
) -> replies.StoredSource:
    counts = counts or CitationCounts(now.source_id)
    of_reading = () if now.erased_at else upload.text.layout.notices
    return replies.StoredSource(
        id=now.source_name,
        version=now.version,
        sha256=now.sha256,
        changed=changed,
        retracted=now.retracted_at is not None,
        erased=now.erased_at is not None,
        reanchored=counts.reanchored,
        stale=counts.stale,
        notices=[f"{now.source_name} {notice}" for notice in (*of_reading, *_notices(old, now), warning) if notice],
    )


def _notices(old: CurrentVersion | None, now: CurrentVersion) -> Iterator[str]:
    """Yield what the uploader should know, each to follow the source's id."""
    if now.erased_at:
        yield f"has bytes that were erased on {now.erased_at:%Y-%m-%d}, and are not stored."
    elif retraction := retraction_of(now):
        yield f"{retraction} Uploading does not lift that; a corrected text needs reissue."
    if old and old.captured_at and old.sha256 != now.sha256 and not (now.captured_at or now.erased_at):
        yield f"has no date of capture now: {old.captured_at} was that of its earlier bytes."
    if now.supersedes_nothing:
        yield f"supersedes {now.supersedes_nothing[0]}, which is not in this wiki."
    if now.textless and now.extracted:
        yield "has no text. It can be pinned, but its quotes cannot be checked."
    if old and old.archived_at:
        yield "stays archived." if now.archived_at else "was archived, and is live again."
