"""Writes the search index, in the transaction that writes what it indexes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from pincite._core.inputs.sources import Upload
from pincite._core.language.terms import terms
from pincite._core.model.draft import Draft
from pincite._core.search.passages import passages
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.search import keywords
from pincite._store.status.citations import span_columns

_ENTRIES_PER_STATEMENT = 10_000


@dataclass
class Entry:
    """What a search can find: a page's claim, or a source's passage. The other kind's columns are null."""

    kind: Literal["claim", "passage"]
    title: str | None
    heading: str | None
    text: str
    document_id: int | None = None
    claim_id: str | None = None
    source_id: str | None = None
    version: int | None = None
    span_start: int | None = None
    span_end: int | None = None
    start_line: int | None = None
    end_line: int | None = None
    page: int | None = None


def searchable(title: str | None, heading: str | None, text: str) -> str:
    """Return the text that an entry's terms and vector are made from."""
    return "\n".join(filter(None, (title, heading if heading != title else None, text)))


def claim_entries(document: int, draft: Draft, ids: list[str]) -> Iterator[Entry]:
    for claim, claim_id in zip(draft.claims, ids, strict=True):
        yield Entry("claim", draft.title, claim.heading, claim.text, document_id=document, claim_id=claim_id)


def passage_entries(upload: Upload, version: int, title: str | None) -> Iterator[Entry]:
    for span in passages(upload.id, upload.text):
        yield Entry(
            "passage", title, None, upload.text[span], source_id=upload.id, version=version, **span_columns(span)
        )


def remove(tx: Transaction, wiki: int, document: int | None = None, sources: Sequence[str] = ()) -> None:
    tx.run("index.remove", wiki=wiki, document=document, sources=list(sources))


def add(tx: Transaction, wiki: int, language: str, entries: Iterable[Entry]) -> None:
    remaining = iter(entries)
    while batch := list(islice(remaining, _ENTRIES_PER_STATEMENT)):
        rows, counts = [], []
        for entry in batch:
            whole = searchable(entry.title, entry.heading, entry.text)
            counts.append(Counter(terms(whole, language)))
            digest = hashlib.sha256(whole.encode()).hexdigest()[:32]
            rows.append(vars(entry) | {"length": counts[-1].total(), "digest": digest})
        ids = tx.fetch_column(int, "index.add", wiki=wiki, rows=as_json(rows))
        keywords.add(tx, wiki, list(zip(ids, counts, strict=True)))


def rebuild(tx: Transaction, wiki: int, language: str) -> None:
    """Index every entry again, for a new stemming language.

    The wiki must be locked against writers. Vectors are keyed by text, so they stay.
    """
    tx.run("index.lock_keywords", wiki=wiki)
    last = tx.fetch_value(int, "index.clear_keywords", wiki=wiki)
    while entries := tx.fetch_all(Entry, "index.take", wiki=wiki, last=last, limit=_ENTRIES_PER_STATEMENT):
        add(tx, wiki, language, entries)
