"""The queue of drafts that wait for a reviewer: which are held, and their rows."""

from dataclasses import dataclass
from typing import Literal

from pincite._core.model import limits
from pincite._core.model.errors import Conflict, NotFound
from pincite._core.model.evidence import Evidence
from pincite._core.model.findings import Finding, has_errors
from pincite._core.model.json_claims import JsonClaim, json_claims_of
from pincite._core.rules.holding import held_for
from pincite._core.staleness.lock import Bound
from pincite._folder import files
from pincite._schemas import replies
from pincite._store.callers import Caller
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.gate.checking import Checked
from pincite._store.gate.documents import Document
from pincite._store.gate.request import OnDisk, Write
from pincite._store.store import Store
from pincite._store.wikis import Wiki


@dataclass(eq=False)
class MustHold(Exception):
    """Ends the gate's transaction, so that nothing of a held draft is left in it."""

    why: dict[str, str]
    findings: list[Finding]
    page: Document
    seen: dict[str, int]


class HeldDraft(replies.ReviewSummary):
    bytes: bytes
    structured: bool
    findings: list[Finding]
    base_markdown: str | None
    base_was_live: bool
    is_compiled: bool
    current_revision: int
    """The page's, now."""
    seen: dict[str, int] | None
    """By source, the version that its writer saw. None if an earlier release held it."""
    path: str | None
    """For a page of an import, with the next two: what its lock had, to send it through the gate as before."""
    locked: list[Bound] | None
    json_claims: list[JsonClaim] | None

    @property
    def was_repinned(self) -> bool:
        """Return whether the page has new revisions, all of which only move markers."""
        return self.current_revision != self.base_revision and not self.outdated

    def as_reply(self) -> replies.Review:
        return replies.Review(**dict(self), text=self.bytes.decode(errors="replace"))


def reasons_to_hold(wiki: Wiki, request: Write, checked: Checked) -> dict[str, str]:
    """Return each mode that holds the draft, and why. Empty if it is not held."""
    from_reviewer = request.approving or request.repinning
    has_news = checked.is_edit or has_errors(checked.verdict.findings)
    if request.draft.kind != "page" or from_reviewer or not has_news:
        return {}
    released = request.folder and request.folder.reviews and request.folder.reviews.released
    if released and not has_errors(checked.verdict.findings):
        return {}
    modes = held_for(request.draft, checked.verdict.findings, {*wiki.policy.hold, *request.hold})
    why = {str(mode): reason for mode, reason in modes.items()}
    if request.compiling and request.compiling.is_over_edits:
        why["edited"] = "`compile` would change a page that somebody has edited."
    return why


def versions_seen(request: Write, checked: Checked, evidence: Evidence) -> dict[str, int]:
    """Return the version that the writer saw of each source in which the draft found text to cite."""
    cited = {citation.binding.source for citation in checked.verdict.citations if citation.binding.span}
    current = filter(None, map(evidence.version, sorted(cited)))
    return {
        version.source: min(version.number, request.seen.get(version.source, version.number)) for version in current
    }


def add(store: Store, caller: Caller, request: Write, hold: MustHold, dry_run: bool) -> replies.Review:
    """Put a draft in the queue. The same draft of the same revision and sources is held once."""
    page, folder = hold.page, request.folder
    json_claims = [] if request.draft.structured else json_claims_of(request.draft)
    row = {
        "wiki": page.wiki_id,
        "slug": page.name,
        "revision": page.current_revision,
        "live": page.is_live,
        "bytes": _as_sent(request),
        "structured": request.draft.structured,
        "path": folder.path if folder else None,
        "locked": as_json(list(folder.bound)) if folder and folder.bound else None,
        "json_claims": as_json(json_claims) if json_claims else None,
        "seen": as_json(hold.seen),
        "modes": list(hold.why),
        "why": list(hold.why.values()),
        "findings": as_json(hold.findings),
        "author": caller.author,
        "is_compiled": bool(request.compiling),
        "model": request.compiling and request.compiling.model,
    }
    with store.database.write(caller.author, keep=not dry_run) as tx:
        tx.run("reviews.lock_queue", wiki=page.wiki_id)
        if same := tx.fetch_column(int, "reviews.same", **row):
            hold_id = same[0]
        else:
            tx.run("reviews.replace_imported", **row)
            hold_id = tx.fetch_value(int, "reviews.add", **row)
        review = find(tx, page.wiki_id, hold_id).as_reply()
    review.findings, review.notices = hold.findings, request.draft.notices
    if dry_run:
        review.id, review.dry_run = None, True
    return review


def _as_sent(request: Write) -> bytes:
    if request.draft.readable or request.original is None:
        return request.draft.body.encode()
    if isinstance(request.original, OnDisk):
        return files.read(request.original.path, limits.SOURCE_BYTES, request.original.inside)
    return request.original


def find(tx: Transaction, wiki_id: int, hold_id: int) -> HeldDraft:
    if held := tx.fetch_first(HeldDraft, "reviews.find", wiki=wiki_id, id=hold_id):
        return held
    raise NotFound(f"There is no draft {hold_id} in the review queue. `pincite review list` shows the ids.")


def decide(
    tx: Transaction,
    wiki_id: int,
    hold_id: int,
    outcome: Literal["approved", "rejected"],
    reason: str | None,
    revision: int | None = None,
) -> None:
    """Record a reviewer's decision. A draft is decided once."""
    decision = {"outcome": outcome, "reason": reason, "revision": revision, "author": tx.author}
    if not tx.finds("reviews.decide", wiki=wiki_id, id=hold_id, **decision):
        raise Conflict(f"Draft {hold_id} has already been {find(tx, wiki_id, hold_id).state}.")
