"""Recording and reading answers."""

import hashlib
import json
import secrets
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from pincite._core.inputs.answers import AnswerInput, Retrieved
from pincite._core.model.errors import Conflict, InvalidInput
from pincite._core.model.findings import Refused
from pincite._core.model.names import path_name, shorten
from pincite._core.model.refs import read_ref
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Transaction, as_json
from pincite._store.documents import rendering
from pincite._store.gate import gate
from pincite._store.status import revisions
from pincite._store.store import Store


@dataclass(frozen=True)
class Retry:
    """An idempotency key, which is its writer's own, and the request that it came with."""

    key: bytes
    request: bytes

    @classmethod
    def of(cls, key: str | None, author: str, request: BaseModel) -> "Retry | None":
        if not key:
            return None
        parts = [author, key], request.model_dump(mode="json", exclude_defaults=True)
        return cls(*(hashlib.sha256(json.dumps(part, sort_keys=True).encode()).digest() for part in parts))


class _KeyTaken(Exception):
    pass


def recorded(store: Store, wiki: str, retry: Retry | None) -> replies.Answer | None:
    """The answer that an earlier try of the same request recorded."""
    if retry is None:
        return None
    with store.database.read() as tx:
        row = tx.first("answers.by_key", wiki=wikis.find(tx, wiki).id, key=retry.key)
    if row is None:
        return None
    if row.request != retry.request:
        raise Conflict(f"This Idempotency-Key recorded {row.answer}, from another request. Use a new key for each.")
    answer = get(store, wiki, row.answer)
    answer.notices.append("An earlier request with this Idempotency-Key recorded the answer. Nothing more was kept.")
    return answer


def record(
    store: Store, wiki: str, answer: AnswerInput, author: str, dry_run: bool = False, retry: Retry | None = None
) -> replies.Answer:
    retry = None if dry_run else retry
    if earlier := recorded(store, wiki, retry):
        return earlier
    # The time comes first, so that answers list in the order in which they were made.
    name = f"a_{time.time_ns() // 1_000_000:012x}{secrets.token_hex(6)}"
    draft, rows = answer.draft(), as_json(_retrievals(answer))
    unknown: list[str] = []

    def also(tx: Transaction, key: dict[str, Any]) -> None:
        if retry and not tx.first("answers.take_key", **key, **vars(retry), answer=name):
            raise _KeyTaken
        added = tx.all("answers.add", **key, model=answer.model, numbered=not draft.structured, rows=rows)
        unknown[:] = (row.ref for row in added)

    try:
        landed = gate.write(store, wiki, gate.Write(name, draft, metadata=answer.metadata, also=also), author, dry_run)
    except (_KeyTaken, Refused):
        # The first try was still under way.
        if earlier := recorded(store, wiki, retry):
            return earlier
        raise
    reply = landed.revision.as_answer()
    if unknown:
        reply.notices.append(
            f"{len(unknown):,} of what was retrieved is not in this wiki, such as {shorten(unknown[0])}."
        )
    return reply


def _retrievals(answer: AnswerInput) -> list[dict[str, Any]]:
    retrieved, field = answer.retrieved, "retrieved"
    if retrieved is None:
        refs = (ref if isinstance(ref, str) else ref.ref for ref in answer.refs or ())
        retrieved, field = [Retrieved.model_construct(ref=ref) for ref in refs], "refs"
    rows = []
    for rank, item in enumerate(retrieved, 1):
        try:
            locator = read_ref(item.ref)
            source = path_name(locator.source, "source id") if not locator.is_url else locator.source
        except InvalidInput as error:
            if field == "refs":
                continue  # where the answer cites it, the gate says what is wrong
            raise InvalidInput(f"retrieved.{rank - 1}: {error}") from None
        rows.append(item.model_dump(mode="json") | {"rank": rank, "source_id": source, "version": locator.version})
    return rows


def _read(store: Store, wiki: str, answer_id: str, as_of: datetime | None) -> revisions.Revision:
    with store.database.read() as tx:
        return revisions.read(tx, store, wikis.find(tx, wiki), "answer", path_name(answer_id, "answer id"), as_of=as_of)


def get(store: Store, wiki: str, answer_id: str, as_of: datetime | None = None) -> replies.Answer:
    return _read(store, wiki, answer_id, as_of).as_answer()


def render(
    store: Store,
    wiki: str,
    answer_id: str,
    format: Literal["markdown", "html"],
    shorten: int | None = None,
    as_of: datetime | None = None,
) -> str:
    """`shorten` is the most characters of a quote to show."""
    revision = _read(store, wiki, answer_id, as_of)
    receipt = rendering.Receipt(revision.as_answer(), revision.fields["numbered"], shorten)
    return receipt.as_html() if format == "html" else receipt.as_markdown()


def list_answers(store: Store, wiki: str, cursor: str | None, limit: int) -> replies.Listing[replies.AnswerSummary]:
    with store.database.read() as tx:
        found = wikis.find(tx, wiki)
        rows = tx.all("documents.list", wiki=found.id, kind="answer", after=replies.after(cursor), limit=limit + 1)
    return replies.listing([replies.AnswerSummary(**row._asdict()) for row in rows], limit, lambda answer: answer.id)
