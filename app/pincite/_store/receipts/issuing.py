"""Makes receipts. `_core/log/receipts.py` has their format."""

from dataclasses import dataclass

from pincite._core.log import merkle, receipts
from pincite._core.log.receipts import Json
from pincite._core.model.draft import Kind
from pincite._core.model.errors import NotFound
from pincite._core.model.names import path_name
from pincite._store import wikis
from pincite._store.access import privacy
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.log import checkpoints, records, trees
from pincite._store.log.checkpoints import Signed
from pincite._store.log.trees import Altered, StoredLeaf
from pincite._store.retraction import answer_erasures
from pincite._store.store import Store


@dataclass(slots=True)
class _Revision:
    document_id: int
    revision: int


@operation("app")
def for_answer(store: Store, caller: Caller, wiki: str, answer_id: str, revision: int | None = None) -> Json:
    answer_id = path_name(answer_id, "answer id")
    with store.database.read() as tx:
        wiki_id = wikis.find(tx, wiki).id
        privacy.require_readable(tx, wiki_id, caller, answer_id)
        answer_erasures.require_kept(tx, wiki_id, answer_id)
        found = _find(tx, wiki_id, "answer", answer_id, revision)
    return _issue_one(store, caller, wiki, found)


@operation("reader")
def for_page(store: Store, caller: Caller, wiki: str, slug: str, revision: int | None = None) -> Json:
    """Return the receipt of a page's revision: by default its last."""
    with store.database.read() as tx:
        found = _find(tx, wikis.find(tx, wiki).id, "page", path_name(slug, "slug"), revision)
    return _issue_one(store, caller, wiki, found)


def _find(tx: Transaction, wiki: int, kind: Kind, name: str, revision: int | None) -> _Revision:
    found = tx.fetch_first(_Revision, "issuing.revision", wiki=wiki, kind=kind, name=name, revision=revision)
    if found is None:
        which = f" at revision {revision}" if revision else ""
        raise NotFound(f"There is no {kind} {name!r}{which}.")
    return found


def _issue_one(store: Store, caller: Caller, wiki: str, found: _Revision) -> Json:
    with checkpoints.signed(store, caller, wiki) as checkpoint:
        receipt = issue(checkpoint, found.document_id, found.revision)
    if receipt is None:
        raise Altered("The log has no leaf for it")
    return receipt


def issue(checkpoint: Signed, document_id: int, revision: int) -> Json | None:
    """Return a revision's receipt, or None if it is not in the log as of the checkpoint."""
    tx, wiki, head = checkpoint.tx, checkpoint.wiki, checkpoint.head
    key = as_json({"document_id": document_id, "revision": revision})
    stored = tx.fetch_first(StoredLeaf, "log.leaf_of", wiki=wiki.id, kind="revisions", key=key)
    if stored is None:
        return None
    [(_, record)] = records.read(tx, wiki.id, [stored])
    path = trees.inclusion_proof(tx, wiki.id, stored.position, head.size)
    is_included = merkle.is_included(stored.leaf.hash, stored.position, head.size, path, head.root)
    if stored.differing_parts(record.parts, record.erased) or not is_included:
        raise Altered(f"The {record.place}, is not what the log holds")

    shown = _without_erased(record)
    proof = {
        "leaf": vars(stored.leaf),
        "salts": {name: stored.salts[name] for name in receipts.parts_of(shown)},
        "index": stored.position,
        "path": [node.hex() for node in path],
        "checkpoint": checkpoint.note,
    }
    erased = sorted(filter(receipts.is_shown, record.erased))
    statuses = tx.fetch_value(dict, "issuing.statuses", wiki=wiki.id, document=document_id, revision=revision)
    receipt = {"format": receipts.FORMAT, "wiki": wiki.name, "record": shown, "erased": erased, "statuses": statuses}
    return receipts.signed(receipt | {"proof": proof}, checkpoint.signer)


def _without_erased(record: records.Record) -> Json:
    kept = {name: part for name, part in record.shown.items() if name not in record.erased}
    for citation in receipts.citations_in(kept):
        if receipts.QUOTES + citation["sha256"] in record.erased:
            del citation["quote"]
    return kept
