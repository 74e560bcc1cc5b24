"""Creating, finding and describing wikis."""

from dataclasses import dataclass

from pydantic import ConfigDict, Field

from pincite._core import contracts
from pincite._core.contracts import Contract, contract_named
from pincite._core.language.terms import Language
from pincite._core.model.errors import NotFound
from pincite._core.model.fields import Input, Reason
from pincite._core.model.names import wiki_name
from pincite._core.model.policy import Policy
from pincite._core.rules.registry import CheckedPolicy
from pincite._schemas import replies
from pincite._store.database.connections import Record, Transaction
from pincite._store.search import index
from pincite._store.store import Store


class WikiInput(Input):
    """A field that is left out keeps its value, or for a new wiki takes its default."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"contract": "source-files", "policy": {"strict": True}}]}
    )

    contract: str | None = Field(default=None, description="`source-files` by default. Fixed once there are pages.")
    reason: Reason | None = None
    policy: CheckedPolicy | None = None
    language: Language | None = Field(default=None, description="For stemming. Changing it rebuilds the keyword index.")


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


def _wiki(row: Record | None, name: str) -> Wiki:
    if row is None:
        raise NotFound(f"There is no wiki {name!r}. Create it with `pincite init {name}` or PUT /v1/wikis/{name}.")
    contract, policy = contract_named(row.contract), Policy.model_validate(row.policy)
    vectors = row.embedder, row.embedder_sha256, row.dimensions, row.vector_index
    return Wiki(row.wiki_id, row.name, contract, row.reason, policy, row.language, *vectors)


def find(tx: Transaction, name: str) -> Wiki:
    return _wiki(tx.first("wikis.find", name=wiki_name(name)), name)


def enter(tx: Transaction, name: str, alone: bool = False) -> Wiki:
    """Takes the wiki's lock, which is the first of every write: see sql/locks.sql."""
    return _wiki(tx.first("wikis.enter", name=wiki_name(name), alone=alone), name)


def load(store: Store, name: str) -> Wiki:
    with store.database.read() as tx:
        return find(tx, name)


def put(store: Store, name: str, given: WikiInput, author: str) -> tuple[replies.Wiki, bool]:
    """Also says whether the wiki is new."""
    name = wiki_name(name)
    contract = contract_named(contracts.DEFAULT if given.contract is None else given.contract)
    with store.database.write(author) as tx:
        policy = (given.policy or Policy()).model_dump_json(exclude_defaults=True)
        created = bool(tx.first("wikis.create", name=name, contract=contract.name, reason=given.reason, policy=policy))
        wiki = enter(tx, name, alone=True)
        (contract if given.contract else wiki.contract).check_reason(given.reason or wiki.reason)
        if not created:
            changed = policy if given.policy else None
            tx.run("wikis.change", wiki=wiki.id, contract=given.contract, reason=given.reason, policy=changed)
        if given.language not in (None, wiki.language):
            tx.run("wikis.set_language", wiki=wiki.id, language=given.language)
            index.rebuild(tx, wiki.id, given.language or wiki.language)
    return describe(store, name), created


def describe(store: Store, name: str) -> replies.Wiki:
    with store.database.read() as tx:
        wiki = find(tx, name)
        row = tx.one("wikis.describe", wiki=wiki.id)._asdict()
    row["pending_embeddings"] *= store.embedder.settings is not None
    failed = [f"Some texts could not be embedded: {row['embedding_error']}."] if row["embedding_error"] else []
    return replies.Wiki(**row, counts=replies.Counts(**row), notices=failed)


def list_wikis(store: Store, only: str | None, cursor: str | None, limit: int) -> replies.Listing[replies.WikiSummary]:
    with store.database.read() as tx:
        rows = tx.all("wikis.list", only=only, after=replies.after(cursor), limit=limit + 1)
    return replies.listing([replies.WikiSummary(**row._asdict()) for row in rows], limit, lambda wiki: wiki.name)
