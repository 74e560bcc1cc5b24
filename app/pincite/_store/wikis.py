"""Finding, locking and describing wikis."""

from dataclasses import dataclass
from typing import Any

from pincite._core.contracts import Contract, contract_named
from pincite._core.model.errors import NotFound
from pincite._core.model.names import wiki_name
from pincite._core.model.policy import Policy
from pincite._core.rules.meaning import claim_unsupported
from pincite._schemas import replies
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.store import Store


@dataclass(frozen=True)
class Wiki:
    id: int
    name: str
    contract: Contract
    reason: str | None
    policy: Policy
    language: str
    embedder: str | None
    embedder_sha256: str | None
    dimensions: int | None
    vector_index: str | None
    last_outdated_entry: int | None

    @property
    def has_judge(self) -> bool:
        return self.policy.is_on(claim_unsupported.RULE.name)


@dataclass
class _WikiRow:
    wiki_id: int
    name: str
    contract: str
    reason: str | None
    policy: dict[str, Any]
    language: str
    embedder: str | None
    embedder_sha256: str | None
    dimensions: int | None
    vector_index: str | None
    last_outdated_entry: int | None


class _DescriptionRow(replies.WikiSummary, replies.Counts):
    embedder: str | None
    pending_embeddings: int
    failed_embeddings: int
    embedding_error: str | None
    pending_scores: int


def _wiki(row: _WikiRow | None, name: str) -> Wiki:
    if row is None:
        raise NotFound(f"There is no wiki {name!r}. Create it with `pincite init {name}` or PUT /v1/wikis/{name}.")
    contract, policy = contract_named(row.contract), Policy.model_validate(row.policy)
    search = row.embedder, row.embedder_sha256, row.dimensions, row.vector_index, row.last_outdated_entry
    return Wiki(row.wiki_id, row.name, contract, row.reason, policy, row.language, *search)


def find(tx: Transaction, name: str) -> Wiki:
    return _wiki(tx.fetch_first(_WikiRow, "wikis.find", name=wiki_name(name)), name)


def enter(tx: Transaction, name: str, alone: bool = False) -> Wiki:
    """Take the wiki's lock, which is the first of every write: see sql/locks.sql. `alone` shuts other writers out."""
    with tx.turn(wiki_name(name)):
        return _wiki(tx.fetch_first(_WikiRow, "wikis.enter", name=wiki_name(name), alone=alone), name)


def load(store: Store, name: str) -> Wiki:
    """Find a wiki in a transaction of its own."""
    with store.database.read() as tx:
        return find(tx, name)


@operation("reader")
def get(store: Store, caller: Caller, wiki: str) -> Wiki:
    """Return a wiki's settings."""
    return load(store, wiki)


@operation("reader")
def describe(store: Store, caller: Caller, wiki: str) -> replies.Wiki:
    """Return a wiki's settings with its counts."""
    embeds = store.embedder.settings is not None
    with store.database.read() as tx:
        row = tx.fetch_one(_DescriptionRow, "wikis.describe", wiki=find(tx, wiki).id, embeds=embeds)
    described = replies.Wiki(**dict(row), counts=replies.Counts(**dict(row)))
    if row.embedding_error:
        described.notices.append(f"Some texts could not be embedded: {row.embedding_error}.")
    return described


@operation("reader")
def list_wikis(store: Store, caller: Caller, cursor: str | None, limit: int) -> replies.Listing[replies.WikiSummary]:
    """List the wikis that the caller reaches."""
    with store.database.read() as tx:
        found = tx.fetch_all(
            replies.WikiSummary, "wikis.list", only=caller.reach("reader"), after=replies.after(cursor), limit=limit + 1
        )
    return replies.listing(found, limit, lambda wiki: wiki.name)
