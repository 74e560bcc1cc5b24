"""The queue of answers that cite something retracted or stale, and marking them as handled. See sql/handling.sql."""

from dataclasses import dataclass

from pincite._core.model.errors import Conflict, NotFound
from pincite._core.model.names import shorten
from pincite._core.retraction.erasure import AnswerErased
from pincite._schemas import replies
from pincite._schemas.affected import AffectedAnswer, AffectedFilters, Marked, Marking
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.sources import documents
from pincite._store.store import Store


@dataclass
class _Answer:
    id: str
    document_id: int
    setbacks: list[str]
    etag: str
    is_erased: bool
    handled_note: str | None
    """None unless it is handled now."""


@operation("reviewer")
def list_answers(
    store: Store, caller: Caller, wiki: str, filters: AffectedFilters, cursor: str | None, limit: int
) -> replies.Listing[AffectedAnswer]:
    """List affected answers, oldest first."""
    wanted = {"handled": filters.state == "handled", "after": replies.after(cursor), "limit": limit + 1}
    with store.database.read() as tx:
        stored, source_id = wikis.find(tx, wiki), None
        if filters.source is not None:
            source_id = documents.require(tx, stored.id, stored.name, filters.source).source_id
        found = tx.fetch_all(AffectedAnswer, "affected.list", wiki=stored.id, source=source_id, **wanted)
    return replies.listing(found, limit, lambda answer: answer.id)


@operation("reviewer")
def handle(store: Store, caller: Caller, wiki: str, given: Marking) -> Marked:
    """Take answers out of the queue, all or none. For one that is handled already, a new note replaces the old."""
    with store.database.write(caller.author) as tx:
        wiki_id = wikis.enter(tx, wiki).id
        answers = _answers(tx, wiki_id, given)
        for answer in answers:
            if not answer.setbacks:
                raise Conflict(f"The answer {answer.id} cites nothing that is retracted or stale. Nothing was marked.")
        due = [answer for answer in answers if answer.handled_note != given.note]
        return _record(tx, wiki_id, answers, due, given.note, handled=True)


@operation("reviewer")
def reopen(store: Store, caller: Caller, wiki: str, given: Marking) -> Marked:
    """Put handled answers back in the queue, all or none."""
    with store.database.write(caller.author) as tx:
        wiki_id = wikis.enter(tx, wiki).id
        answers = _answers(tx, wiki_id, given)
        due = [answer for answer in answers if answer.handled_note is not None]
        return _record(tx, wiki_id, answers, due, given.note, handled=False)


def _answers(tx: Transaction, wiki_id: int, given: Marking) -> list[_Answer]:
    """Return each answer that is named, once. Raise if one is missing, erased, or not as the reviewer saw it."""
    ids = list(dict.fromkeys(given.answers))
    found = {row.id: row for row in tx.fetch_all(_Answer, "affected.states", wiki=wiki_id, answers=ids)}
    for answer_id in ids:
        answer = found.get(answer_id)
        if answer is None:
            raise NotFound(f"There is no answer {shorten(answer_id)!r}. Nothing was marked.")
        if answer.is_erased:
            raise AnswerErased(f"The answer {answer_id} was erased, so it takes no note. Nothing was marked.")
        if given.seen.get(answer_id, answer.etag) != answer.etag:
            raise Conflict(f"The sources of {answer_id} have changed since you read it. Nothing was marked.")
    return [found[answer_id] for answer_id in ids]


def _record(
    tx: Transaction, wiki_id: int, answers: list[_Answer], due: list[_Answer], note: str, handled: bool
) -> Marked:
    rows = as_json([{"document_id": answer.document_id, "setbacks": answer.setbacks} for answer in due])
    tx.run("affected.add", wiki=wiki_id, rows=rows, handled=handled, note=note, author=tx.author)
    changed = [answer.id for answer in due]
    return Marked(changed=changed, unchanged=[answer.id for answer in answers if answer.id not in changed])
