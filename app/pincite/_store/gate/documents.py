"""The row of a page, answer or edge. Its lock is what puts the writers of one document in order."""

from dataclasses import dataclass
from datetime import datetime

from pincite._core.model.draft import Kind
from pincite._store.database.transactions import Transaction


@dataclass
class Document:
    wiki_id: int
    document_id: int
    kind: Kind
    name: str
    current_revision: int
    """0 until its first revision lands."""
    body: str | None
    """That of the current revision."""
    archived_at: datetime | None
    path: str | None
    """Where an import found it. Null if it was pruned, or never came from a folder."""
    imported_revision: int | None
    has_json_claims: bool

    @property
    def is_live(self) -> bool:
        return self.current_revision > 0 and self.archived_at is None

    def key(self, revision: int | None = None) -> dict[str, int]:
        """Return the parameters by which a statement names a revision, or the current one."""
        return {"wiki": self.wiki_id, "document": self.document_id, "revision": revision or self.current_revision}


def find(tx: Transaction, wiki_id: int, kind: Kind, name: str) -> Document | None:
    return tx.fetch_first(Document, "gate.document", wiki=wiki_id, kind=kind, name=name)


def lock(tx: Transaction, wiki_id: int, kind: Kind, name: str) -> Document | None:
    tx.run("gate.lock_document", wiki=wiki_id, kind=kind, name=name)
    return find(tx, wiki_id, kind, name)


def add_or_lock(tx: Transaction, wiki_id: int, kind: Kind, name: str) -> Document:
    added = tx.fetch_first(Document, "gate.add_document", wiki=wiki_id, kind=kind, name=name)
    document = added or lock(tx, wiki_id, kind, name)
    assert document is not None  # nothing deletes one while the wiki's lock is held
    return document
