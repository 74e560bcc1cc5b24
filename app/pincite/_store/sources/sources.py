"""Storing, reading and archiving sources."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from typing import Any

from pincite._core.inputs.sources import Upload, url_upload
from pincite._core.model import limits
from pincite._core.model.errors import Conflict, InvalidInput, NotFound
from pincite._core.model.refs import read_lines
from pincite._core.model.text import Text
from pincite._core.model.urls import source_name
from pincite._core.retraction.erasure import Erased
from pincite._core.staleness.anchors import Change
from pincite._extract.uploads import Reader
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.search import index
from pincite._store.status.citations import anchor_columns, ref_of, span_columns, span_of
from pincite._store.status.versions import retraction_of, text_of, version_of
from pincite._store.store import Store
from pincite._store.wikis import Wiki

_BATCH_BYTES = 8 * limits.MIB


def batches(uploads: Iterable[Upload]) -> Iterator[list[Upload]]:
    """Small enough that no transaction holds its locks for long."""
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


@contextmanager
def _entered(
    store: Store, wiki_name: str, ids: list[str], author: str, dry_run: bool
) -> Iterator[tuple[Transaction, Wiki]]:
    """A new version of a retracted source is retracted too, which needs the lock of a retraction.

    That is known only under the shared lock, and trading one for the other could deadlock, so it starts again.
    """
    for alone in (False, True):
        with store.database.write(author, keep=not dry_run) as tx:
            wiki = wikis.enter(tx, wiki_name, alone)
            if alone or not tx.one("sources.any_retracted", wiki=wiki.id, ids=ids).retracted:
                yield tx, wiki
                return


def put(
    store: Store,
    wiki_name: str,
    uploads: Sequence[Upload],
    author: str,
    *,
    reissue: bool = False,
    restore: bool = True,
    from_files: bool = False,
    dry_run: bool = False,
) -> list[replies.StoredSource]:
    """All or none. A file carries no DOI or URL, so `from_files` keeps those that the source already has."""
    ids = [upload.id for upload in uploads]
    if repeated := [source for source, count in Counter(ids).items() if count > 1]:
        raise InvalidInput(f"The id {repeated[0]!r} is given more than once.")
    with _entered(store, wiki_name, ids, author, dry_run) as (tx, wiki):
        tx.run("sources.add", wiki=wiki.id, ids=ids)
        tx.run("sources.lock", wiki=wiki.id, ids=ids)
        before = {row.source_id: row for row in tx.all("sources.current", wiki=wiki.id, ids=ids)}

        versions: dict[str, dict[str, Any]] = {}
        indexed: list[Upload] = []
        for upload in uploads:
            old = before.get(upload.id)
            fields = _fields(upload, old if from_files else None)
            same = old and old.sha256 == upload.sha256
            same = same and old and (old.erased_at or all(getattr(old, k) == v for k, v in fields.items()))
            lifts = bool(reissue and old and old.retracted_at)
            same = same and not lifts and not (old and upload.blob_id_from_git and upload.blob_ids != old.git_blob_ids)
            if not same:
                number = old.version + 1 if old else 1
                versions[upload.id] = fields | {"source_id": upload.id, "version": number, "reissue": lifts}
            if not same or (old and old.archived_at and (restore or old.path is None)):
                indexed.append(upload)
        fresh = [upload for upload in uploads if upload.id in versions]
        _add_versions(tx, wiki.id, fresh, versions)
        tx.run("sources.restore", wiki=wiki.id, ids=[upload.id for upload in indexed])
        tx.run("sources.set_paths", wiki=wiki.id, paths=as_json({u.id: u.path for u in uploads if u.path}))
        now = {row.source_id: row for row in tx.all("sources.current", wiki=wiki.id, ids=ids)}
        if reissue and (same_bytes := [row for row in now.values() if row.retracted_at]):
            raise Conflict(
                f"{same_bytes[0].source_id} cannot be reissued with bytes that are retracted. "
                f"Send the corrected text{'' if same_bytes[0].erased_at else ', or reinstate the source'}."
            )
        updated = {upload.id: upload for upload in fresh if upload.id in before and not now[upload.id].erased_at}
        counts = _reanchor(tx, wiki, updated, now) if updated else {}
        # The database has kept a tombstone in place of bytes that were erased.
        stored = (upload for upload in indexed if not now[upload.id].erased_at)
        entries = (entry for u in stored for entry in index.passage_entries(u, now[u.id].version, now[u.id].title))
        index.remove(tx, wiki.id, sources=[upload.id for upload in indexed if upload.id in before])
        index.add(tx, wiki.id, wiki.language, entries)
    return [_stored(now[source], before.get(source), source in versions, counts.get(source, {})) for source in ids]


def _add_versions(tx: Transaction, wiki: int, uploads: list[Upload], rows: dict[str, dict[str, Any]]) -> None:
    def layout(upload: Upload) -> dict[str, Any] | None:
        return asdict(upload.text.layout) | {"title": upload.own_title} if upload.text.layout.extractor else None

    tx.run(
        "sources.add_versions",
        wiki=wiki,
        rows=as_json(
            [rows[upload.id] | {"git_blob_ids": upload.blob_ids, "layout": layout(upload)} for upload in uploads]
        ),
        bytes=[upload.data for upload in uploads],
        texts=[upload.text.value for upload in uploads],
        author=tx.author,
    )


def add_urls(tx: Transaction, wiki: int, urls: set[str]) -> None:
    """A URL becomes a source, with no text, when it is first cited or retracted."""
    new = [url_upload(row.source_id) for row in tx.all("sources.add", wiki=wiki, ids=sorted(urls))] if urls else []
    if new:
        first = {"version": 1, "reissue": False}
        _add_versions(tx, wiki, new, {url.id: _fields(url, None) | first | {"source_id": url.id} for url in new})


def reader(store: Store, wiki: Wiki) -> Reader:
    """Text is extracted once: the same bytes again get the text that is stored."""

    def known(sha256: str, media_type: str) -> tuple[Text, str | None] | None:
        with store.database.read() as tx:
            row = tx.first("sources.extracted", wiki=wiki.id, sha256=sha256, media_type=media_type)
        return (text_of(row), row.layout.get("title")) if row else None

    return Reader(wiki.contract, known)


def _fields(upload: Upload, inherited: Record | None) -> dict[str, Any]:
    fields = upload.details.model_dump(include={"url", "doi", "captured_at", "published_at", "supersedes"})
    fields |= {"title": upload.title, "metadata": upload.metadata, "media_type": upload.media_type}
    if inherited is None:
        return fields
    if inherited.sha256 == upload.sha256:
        fields |= {"title": upload.details.title, "media_type": None}
    return {name: value or getattr(inherited, name) for name, value in fields.items()}


def _stored(row: Record, old: Record | None, changed: bool, counts: dict[str, int]) -> replies.StoredSource:
    notices = []
    if row.erased_at:
        notices.append(f"{row.source_id} has bytes that were erased on {row.erased_at:%Y-%m-%d}, and are not stored.")
    elif retraction := retraction_of(row):
        notices.append(f"{row.source_id} {retraction} Uploading does not lift that; a corrected text needs reissue.")
    if row.supersedes_nothing:
        notices.append(f"{row.source_id} supersedes {row.supersedes_nothing[0]}, which is not in this wiki.")
    if row.textless and row.extracted:
        notices.append(
            f"{row.source_id} has no text, as in a scan. It can be pinned, but its quotes cannot be checked."
        )
    if old and old.archived_at:
        state = "stays archived" if row.archived_at else "was archived, and is live again"
        notices.append(f"{row.source_id} {state}.")
    return replies.StoredSource(
        id=row.source_id,
        version=row.version,
        sha256=row.sha256,
        changed=changed,
        retracted=row.retracted_at is not None,
        notices=notices,
        **counts,
    )


def _reanchor(
    tx: Transaction, wiki: Wiki, updated: dict[str, Upload], now: dict[str, Record]
) -> dict[str, dict[str, int]]:
    """Looks for each distinct cited span in the new version, starting from the version that was cited."""
    anchors = []
    cited = tx.all("sources.cited_spans", wiki=wiki.id, ids=list(updated))
    for (source, version), rows in groupby(cited, lambda row: (row.source_id, row.version)):
        old = tx.one("sources.version", wiki=wiki.id, id=source, version=version, raw=False)
        if old.erased_at:
            continue
        change = Change.between(version_of(old), updated[source].as_version(), wiki.contract, wiki.policy)
        for row in rows:
            span = span_of(row)
            if span and (moved := change.anchor(span, row.whole)):
                target = {"source_id": source, "version": version, "whole": row.whole} | span_columns(span)
                anchors.append(target | anchor_columns(now[source].version, moved))
    tx.run("gate.add_anchors", wiki=wiki.id, rows=as_json(anchors))
    counted = tx.all("sources.count_citations", wiki=wiki.id, ids=list(updated))
    return {row.source_id: {"reanchored": row.reanchored, "stale": row.stale} for row in counted}


def _version(tx: Transaction, wiki: int, source_id: str, number: int | None, raw: bool) -> Record:
    source_id = source_name(source_id)
    row = tx.first("sources.version", wiki=wiki, id=source_id, version=number, raw=raw)
    if row is None:
        raise NotFound(f"There is no source {source_id!r}" + (f" with a version {number}." if number else "."))
    if row.erased_at:
        raise Erased(
            f"Version {row.version} of {source_id!r} was erased on {row.erased_at:%Y-%m-%d}, and its text is gone. "
            "`pincite audit erasures` says why."
        )
    if row.archived_at and number is None:
        raise NotFound(f"The source {source_id!r} is archived. Name a version to read it: ?v={row.version}.")
    return row


def get(
    store: Store, wiki: str, source_id: str, version: int | None = None, lines: str | None = None
) -> replies.Source:
    with store.database.read() as tx:
        wiki_id = wikis.find(tx, wiki).id
        row = _version(tx, wiki_id, source_id, version, raw=False)
        notices = [notice._asdict() for notice in tx.all("notices.of_sources", wiki=wiki_id, ids=[row.source_id])]
    text = text_of(row)
    span = text.whole()
    if lines is not None:
        asked = read_lines(lines)
        if not asked or not 1 <= asked[0] <= asked[1] <= text.line_count:
            raise InvalidInput(
                f"lines must be a line or a range within 1-{text.line_count}, such as 1-{text.line_count}."
            )
        span = text.lines(*asked)
    state = "old" if row.version != row.current_version else "superseded" if row.superseded_by else "live"
    status = "retracted" if row.retracted_at else "archived" if row.archived_at else state
    ref = ref_of(row.source_id, row.version, span, whole=lines is None)
    shown = {"id": row.source_id, "text": text[span], "span": span, "ref": ref, "line_count": text.line_count}
    shown |= asdict(text.layout) | {"git_blob_id": row.git_blob_ids[0], "journal_notices": notices}
    return replies.Source.model_validate(row._asdict() | shown | {"status": status})


def get_bytes(store: Store, wiki: str, source_id: str, version: int | None = None) -> tuple[bytes, str]:
    with store.database.read() as tx:
        row = _version(tx, wikis.find(tx, wiki).id, source_id, version, raw=True)
    return row.bytes, row.media_type


def list_sources(store: Store, wiki: str, cursor: str | None, limit: int) -> replies.Listing[replies.SourceSummary]:
    with store.database.read() as tx:
        rows = tx.all("sources.list", wiki=wikis.find(tx, wiki).id, after=replies.after(cursor), limit=limit + 1)
    return replies.listing([replies.SourceSummary(**row._asdict()) for row in rows], limit, lambda source: source.id)


def archive(store: Store, wiki_name: str, source_id: str, author: str, pruned: bool = False) -> None:
    source_id = source_name(source_id)
    with store.database.write(author) as tx:
        wiki = wikis.enter(tx, wiki_name)
        if not tx.first("sources.archive", wiki=wiki.id, id=source_id, pruned=pruned):
            raise NotFound(f"There is no source {source_id!r}.")
        index.remove(tx, wiki.id, sources=[source_id])
