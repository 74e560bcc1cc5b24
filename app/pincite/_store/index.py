"""Writes the search index, in the transaction that writes what it indexes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from pincite._core.draft import Draft
from pincite._core.passages import passages
from pincite._core.sources import Upload
from pincite._core.terms import terms
from pincite._store.rows import span_columns
from pincite._store.server.database import Record, Transaction, as_json

Entry = dict[str, Any]

_ENTRIES_PER_STATEMENT = 10_000


def searchable(title: str | None, text: str) -> str:
    return f"{title}\n{text}" if title else text


def _entry(kind: str, title: str | None, text: str) -> Entry:
    whole = searchable(title, text)
    counts = Counter(terms(whole))
    return {
        "kind": kind,
        "title": title,
        "text": text,
        "digest": hashlib.sha256(whole.encode()).hexdigest()[:32],
        "length": counts.total(),
        "terms": list(counts),
        "frequencies": list(counts.values()),
    }


def claim_entries(document: int, draft: Draft, ids: list[str]) -> Iterator[Entry]:
    for claim, claim_id in zip(draft.claims, ids, strict=True):
        yield _entry("claim", draft.title, claim.text) | {"document_id": document, "claim_id": claim_id}


def passage_entries(upload: Upload, version: Record) -> Iterator[Entry]:
    text = upload.text
    for span in passages(upload.id, text):
        place = {"source_id": upload.id, "version": version.version} | span_columns(span)
        yield _entry("passage", version.title, text[span]) | place


def replace(
    tx: Transaction, wiki: int, entries: Iterable[Entry], document: int | None = None, sources: Sequence[str] = ()
) -> None:
    """Puts `entries` in place of those of the document or the sources."""
    tx.run("index.remove", wiki=wiki, document=document, sources=list(sources))
    remaining = iter(entries)
    while batch := list(islice(remaining, _ENTRIES_PER_STATEMENT)):
        tx.run("index.add", wiki=wiki, rows=as_json(batch))
