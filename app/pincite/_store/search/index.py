"""Writes the search index, in the transaction that writes what it indexes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from pincite._core.inputs.sources import Upload
from pincite._core.language.terms import terms
from pincite._core.model.draft import Draft
from pincite._core.search.passages import passages
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.search import keywords
from pincite._store.status.citations import span_columns

Entry = dict[str, Any]

_ENTRIES_PER_STATEMENT = 10_000


def searchable(title: str | None, heading: str | None, text: str) -> str:
    return "\n".join(filter(None, (title, heading if heading != title else None, text)))


def claim_entries(document: int, draft: Draft, ids: list[str]) -> Iterator[Entry]:
    for claim, claim_id in zip(draft.claims, ids, strict=True):
        words = {"title": draft.title, "heading": claim.heading, "text": claim.text}
        yield words | {"kind": "claim", "document_id": document, "claim_id": claim_id}


def passage_entries(upload: Upload, version: Record) -> Iterator[Entry]:
    for span in passages(upload.id, upload.text):
        words = {"title": version.title, "heading": None, "text": upload.text[span]}
        yield words | {"kind": "passage", "source_id": upload.id, "version": version.version} | span_columns(span)


def remove(tx: Transaction, wiki: int, document: int | None = None, sources: Sequence[str] = ()) -> None:
    tx.run("index.remove", wiki=wiki, document=document, sources=list(sources))


def add(tx: Transaction, wiki: int, language: str, entries: Iterable[Entry]) -> None:
    remaining = iter(entries)
    while batch := list(islice(remaining, _ENTRIES_PER_STATEMENT)):
        counts = []
        for entry in batch:
            whole = searchable(entry["title"], entry["heading"], entry["text"])
            counts.append(Counter(terms(whole, language)))
            entry.update(length=counts[-1].total(), digest=hashlib.sha256(whole.encode()).hexdigest()[:32])
        ids = [row.entry_id for row in tx.all("index.add", wiki=wiki, rows=as_json(batch))]
        keywords.add(tx, wiki, list(zip(ids, counts, strict=True)))


def rebuild(tx: Transaction, wiki: int, language: str) -> None:
    """For a new stemming language. The wiki must be locked against writers. Vectors go by text, so they stay."""
    tx.run("index.lock_keywords", wiki=wiki)
    last = tx.one("index.clear_keywords", wiki=wiki).last_entry
    while rows := tx.all("index.take", wiki=wiki, last=last, limit=_ENTRIES_PER_STATEMENT):
        add(tx, wiki, language, (row.entry for row in rows))
