"""Listing, approving and rejecting held drafts."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from pincite._core.inputs.pages import PageInput
from pincite._core.locating.locators import needs
from pincite._core.model.errors import Conflict
from pincite._core.model.findings import has_errors
from pincite._core.model.names import nfc
from pincite._schemas import replies
from pincite._schemas.reviews import Approval, Rejection
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.documents import pages, repins
from pincite._store.gate import holds
from pincite._store.gate.preconditions import PageMoved, Unmoved
from pincite._store.gate.request import (
    Approving,
    Compiling,
    FromFolder,
    Write,
)
from pincite._store.retraction import retractions
from pincite._store.sources import renames
from pincite._store.store import Store
from pincite._store.wikis import Wiki

Rejected = Literal["all", "own", "unanswered"]
_REJECTIONS_SHOWN = 20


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
def list_rejected(
    store: Store, caller: Caller, wiki: str, slug: str | None, which: Rejected
) -> list[replies.ReviewSummary]:
    """List the latest rejected drafts of a page, or of any, newest first.

    `unanswered` are those of the caller's own since whose rejection it has not written the page again.
    """
    wanted = {
        "slug": None if slug is None else nfc(slug),
        "authors": None if which == "all" else caller.own_authors,
        "unanswered": which == "unanswered",
        "limit": _REJECTIONS_SHOWN,
    }
    with store.database.read() as tx:
        return tx.fetch_all(replies.ReviewSummary, "reviews.rejected", wiki=wikis.find(tx, wiki).id, **wanted)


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
    """Run the gate again, on today's sources and policy. If it refuses, the draft stays held.

    Each marker binds to the text that its writer saw. If a repin has moved the page's markers since, the draft lands
    as it was written and is then repinned too.
    """
    while True:
        with store.database.read() as tx:
            stored = wikis.find(tx, wiki)
            held = holds.find(tx, stored.id, number)
            _check_approvable(held)
            request = _request_for(tx, stored, held, number, given)
        # The next try finds whether that was an edit, or only a repin.
        with suppress(PageMoved):
            page = pages.save(store, caller, wiki, request, dry_run).page
            break
    if dry_run or not held.was_repinned:
        return page
    return _repinned(store, caller, wiki, page)


def _check_approvable(held: holds.HeldDraft) -> None:
    if held.state != "held":
        raise Conflict(f"Draft {held.id} has already been {held.state}.")
    if held.outdated:
        was_revised = held.current_revision != held.base_revision
        now = f"is now at revision {held.current_revision}" if was_revised else "has been archived"
        raise Conflict(f"The page has moved on since the draft was held: it {now}. Merge the two, or reject this.")


def _request_for(tx: Transaction, wiki: Wiki, held: holds.HeldDraft, number: int, given: Approval) -> Write:
    page = PageInput.model_validate_json(held.bytes) if held.structured else held.bytes
    standing = retractions.standing(tx, wiki.id) if held.locked else []
    seen = held.seen
    if seen is None:
        seen = tx.fetch_value(dict[str, int], "reviews.versions_then", wiki=wiki.id, moment=held.created_at)
    acceptance = replace(given.acceptance(held.findings), may_be_stale=_waits_for_a_repin(wiki, held))
    request = pages.request_for(held.slug, page, wiki.contract, held.json_claims or ())
    if taken := renames.taken_since(tx, wiki.id, needs(request.draft, wiki.contract).sources, held.created_at):
        raise Conflict(f"{taken[0]} has become the name of another source since the draft was held. Send it again.")
    return replace(
        request,
        preconditions=[Unmoved(held.current_revision, held.base_was_live)],
        seen=seen,
        compiling=Compiling(held.model) if held.is_compiled else None,
        folder=FromFolder(held.path, held.locked or (), standing) if held.path else None,
        approving=Approving(number, acceptance, held.base_revision, held.base_markdown),
    )


def _waits_for_a_repin(wiki: Wiki, held: holds.HeldDraft) -> bool:
    """Return whether a draft that passed the rules may be stale merely because it missed the page's repin."""
    any_change_is_stale = wiki.contract.is_code or wiki.policy.on_source_change == "file"
    return any_change_is_stale and held.was_repinned and not has_errors(held.findings)


def _repinned(store: Store, caller: Caller, wiki: str, landed: replies.Page) -> replies.Page:
    """Move the markers of a draft that has just landed, and return the page as it then is."""
    report = repins.repin(store, caller, wiki, landed.slug)
    page = pages.get(store, caller, wiki, landed.slug)
    page.notices = landed.notices + report.notices
    if page.revision != landed.revision:
        moved = f"The page was repinned while the draft was held. The draft is revision {landed.revision}"
        page.notices.append(f"{moved}, and revision {page.revision} moves its markers in the same way.")
    return page


@operation("reviewer")
def reject(store: Store, caller: Caller, wiki: str, number: int, given: Rejection) -> replies.Review:
    with store.database.write(caller.author) as tx:
        wiki_id = wikis.find(tx, wiki).id
        holds.find(tx, wiki_id, number)  # to say so if there is none
        holds.decide(tx, wiki_id, number, "rejected", given.reason)
        return holds.find(tx, wiki_id, number).as_reply()
