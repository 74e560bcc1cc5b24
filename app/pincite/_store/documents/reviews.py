"""Listing, approving and rejecting held drafts."""

from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from pincite._core.inputs.structured import PageInput
from pincite._core.model import limits
from pincite._core.model.errors import Conflict
from pincite._core.model.fields import Input, Reason
from pincite._core.model.names import shorten
from pincite._core.rules.overrides import Acceptance
from pincite._core.rules.registry import all_rules
from pincite._core.staleness.lock import Bound, Lock, Recall
from pincite._core.staleness.saved_context import ContextSaver
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Record, Transaction
from pincite._store.documents import pages
from pincite._store.gate import gate, holds
from pincite._store.retraction import retractions
from pincite._store.store import Store

ACCEPTABLE = [rule.name for rule in all_rules().values() if rule.acceptable]


def _acceptable(name: str) -> str:
    if name not in ACCEPTABLE:
        raise ValueError(f"{shorten(name)} cannot be accepted, only {', '.join(ACCEPTABLE)}. The page must be mended")
    return name


class Approval(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{}, {"accept": ["figure-unsupported"], "reason": "It is the sum of table 2."}]}
    )

    accept: list[Annotated[str, AfterValidator(_acceptable)]] = Field(
        default=[], description="Support rules whose findings are accepted. Their claims land `unverified`."
    )
    claims: list[int] | None = Field(
        default=None, max_length=limits.CLAIMS, description="Accept them only on the claims at these positions."
    )
    reason: Reason | None = None

    @model_validator(mode="after")
    def _has_a_reason(self) -> "Approval":
        if self.accept and not self.reason:
            raise ValueError("accepting a finding needs a `reason`")
        return self


class Rejection(Input):
    reason: Reason | None = None


def list_held(
    store: Store, wiki: str, cursor: str | None, limit: int, every: bool = False
) -> replies.Listing[replies.ReviewSummary]:
    """`every` adds those that have been decided."""
    with store.database.read() as tx:
        key = {"wiki": wikis.find(tx, wiki).id, "after": replies.after_number(cursor)}
        rows = tx.all("reviews.list", **key, every=every, limit=limit + 1)
    return replies.listing([replies.ReviewSummary(**row._asdict()) for row in rows], limit, lambda held: str(held.id))


def get(store: Store, wiki: str, number: int) -> replies.Review:
    with store.database.read() as tx:
        return holds.described(holds.find(tx, wikis.find(tx, wiki).id, number))


def get_bytes(store: Store, wiki: str, number: int) -> bytes:
    with store.database.read() as tx:
        return bytes(holds.find(tx, wikis.find(tx, wiki).id, number).bytes)


def _decide(tx: Transaction, wiki: int, number: int, outcome: str, reason: str | None, revision: int | None) -> None:
    decision = {"outcome": outcome, "reason": reason, "revision": revision, "author": tx.author}
    if not tx.first("reviews.decide", wiki=wiki, id=number, **decision):
        raise Conflict(f"Draft {number} has already been {holds.find(tx, wiki, number).state}.")


def approve(store: Store, name: str, number: int, given: Approval, author: str, dry_run: bool = False) -> replies.Page:
    """Runs the gate again, on today's sources and policy. If it refuses, the draft stays held."""
    with store.database.read() as tx:
        wiki = wikis.find(tx, name)
        held = holds.find(tx, wiki.id, number)
        standing = retractions.standing(tx, wiki.id) if held.locked else []
    if held.state != "held":
        raise Conflict(f"Draft {number} has already been {held.state}.")

    def unmoved(page: Record) -> None:
        live = bool(page.current_revision) and page.archived_at is None
        if (page.current_revision, live) != (held.base_revision, held.base_was_live):
            now = f"is now at revision {page.current_revision}" if live else "has been archived"
            raise Conflict(f"The page has moved on since the draft was held: it {now}. Merge the two, or reject this.")

    def also(tx: Transaction, key: dict[str, Any]) -> None:
        _decide(tx, wiki.id, number, "approved", given.reason, key["revision"])

    request = pages.request(
        held.slug, PageInput.model_validate_json(held.bytes) if held.structured else held.bytes, wiki.contract
    )
    request.precondition, request.also, request.imported_from = unmoved, also, held.path
    request.approved = Acceptance(given.accept, None if given.claims is None else set(given.claims), given.reason)
    if held.locked:
        lock = Lock(retractions=standing, pages={held.slug: list(map(Bound.model_validate, held.locked))})
        recall = Recall(lock, ContextSaver(wiki.contract, wiki.policy))
        request.earlier, request.earlier_sources = partial(recall.earlier, held.slug), recall.sources(held.slug)
    return gate.write(store, name, request, author, dry_run).revision.as_page()


def reject(store: Store, name: str, number: int, given: Rejection, author: str) -> replies.Review:
    with store.database.write(author) as tx:
        wiki = wikis.find(tx, name).id
        holds.find(tx, wiki, number)
        _decide(tx, wiki, number, "rejected", given.reason, None)
        return holds.described(holds.find(tx, wiki, number))
