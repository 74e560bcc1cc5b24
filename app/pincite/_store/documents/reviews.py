"""Listing, approving and rejecting held drafts."""

from dataclasses import replace

from pincite._core.inputs.pages import PageInput
from pincite._core.model.errors import Conflict
from pincite._core.rules.overrides import Acceptance
from pincite._schemas import replies
from pincite._schemas.reviews import Approval, Rejection
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.documents import pages
from pincite._store.gate import holds
from pincite._store.gate.preconditions import PageMoved, Unmoved
from pincite._store.gate.request import (
    Approving,
    FromFolder,
)
from pincite._store.retraction import retractions
from pincite._store.store import Store


@operation("editor")
def list_held(
    store: Store, caller: Caller, wiki: str, cursor: str | None, limit: int, every: bool = False
) -> replies.Listing[replies.ReviewSummary]:
    """List the held drafts, oldest first. `every` adds those that have been decided."""
    with store.database.read() as tx:
        wanted = {"wiki": wikis.find(tx, wiki).id, "after": replies.after_number(cursor), "every": every}
        found = tx.fetch_all(replies.ReviewSummary, "reviews.list", **wanted, limit=limit + 1)
    return replies.listing(found, limit, lambda held: str(held.id))


@operation("editor")
def get(store: Store, caller: Caller, wiki: str, number: int) -> replies.Review:
    with store.database.read() as tx:
        return holds.find(tx, wikis.find(tx, wiki).id, number).as_reply()


@operation("editor")
def get_bytes(store: Store, caller: Caller, wiki: str, number: int) -> bytes:
    with store.database.read() as tx:
        return holds.find(tx, wikis.find(tx, wiki).id, number).bytes


@operation("reviewer")
def approve(
    store: Store, caller: Caller, wiki: str, number: int, given: Approval, dry_run: bool = False
) -> replies.Page:
    """Run the gate again, on today's sources and policy. If it refuses, the draft stays held."""
    with store.database.read() as tx:
        stored = wikis.find(tx, wiki)
        held = holds.find(tx, stored.id, number)
        standing = retractions.standing(tx, stored.id) if held.locked else []
    if held.state != "held":
        raise Conflict(f"Draft {number} has already been {held.state}.")
    page = PageInput.model_validate_json(held.bytes) if held.structured else held.bytes
    acceptance = Acceptance(given.accept, None if given.claims is None else set(given.claims), given.reason)
    request = replace(
        pages.request_for(held.slug, page, stored.contract, held.json_claims or ()),
        preconditions=[Unmoved(held.base_revision, held.base_was_live)],
        folder=FromFolder(held.path, held.locked or (), standing) if held.path else None,
        approving=Approving(number, acceptance),
    )
    try:
        return pages.save(store, caller, wiki, request, dry_run).page
    except PageMoved as moved:
        now = f"is now at revision {moved.page.current_revision}" if moved.page.is_live else "has been archived"
        message = f"The page has moved on since the draft was held: it {now}. Merge the two, or reject this."
        raise Conflict(message) from None


@operation("reviewer")
def reject(store: Store, caller: Caller, wiki: str, number: int, given: Rejection) -> replies.Review:
    with store.database.write(caller.author) as tx:
        wiki_id = wikis.find(tx, wiki).id
        holds.find(tx, wiki_id, number)  # to say so if there is none
        holds.decide(tx, wiki_id, number, "rejected", given.reason)
        return holds.find(tx, wiki_id, number).as_reply()
