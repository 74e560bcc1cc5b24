"""Recording and reading answers."""

import secrets
import time
from datetime import datetime

from pincite._core.names import path_name
from pincite._core.structured import AnswerInput
from pincite._store import documents, gate, replies, wikis
from pincite._store.store import Store


def record(store: Store, wiki: str, answer: AnswerInput, author: str, dry_run: bool = False) -> replies.Answer:
    # The time comes first, so that answers list in the order in which they were made.
    name = f"a_{time.time_ns() // 1_000_000:012x}{secrets.token_hex(6)}"
    request = gate.Write(name, answer.draft(), question=answer.question, metadata=answer.metadata)
    return gate.write(store, wiki, request, author, dry_run).revision.as_answer()


def get(store: Store, wiki: str, answer_id: str, as_of: datetime | None = None) -> replies.Answer:
    with store.database.read() as tx:
        return documents.read(
            tx, store, wikis.find(tx, wiki), "answer", path_name(answer_id, "answer id"), as_of=as_of
        ).as_answer()


def list_answers(store: Store, wiki: str, cursor: str | None, limit: int) -> replies.Listing[replies.AnswerSummary]:
    with store.database.read() as tx:
        found = wikis.find(tx, wiki)
        rows = tx.all("documents.list", wiki=found.id, kind="answer", after=replies.after(cursor), limit=limit + 1)
    return replies.listing([replies.AnswerSummary(**row._asdict()) for row in rows], limit, lambda answer: answer.id)
