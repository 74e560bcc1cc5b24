"""Puts a draft in the review queue, and reads it from there."""

from dataclasses import dataclass
from typing import Any

from pincite._core.model.errors import NotFound, PinciteError
from pincite._core.model.findings import Finding
from pincite._core.model.policy import HoldMode
from pincite._schemas import replies
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.store import Store


class Held(PinciteError):
    def __init__(self, review: replies.Review) -> None:
        queued = "would be held for review" if review.id is None else f"is held for review, as draft {review.id}"
        super().__init__(f"The page {queued}. {' '.join(review.why)}")
        self.review = review


@dataclass(eq=False)
class Hold(Exception):
    """Ends the gate's transaction, so that nothing of a held draft is left in it."""

    why: dict[HoldMode, str]
    findings: list[Finding]
    page: Record


def add(store: Store, hold: Hold, draft: dict[str, Any], author: str, dry_run: bool) -> replies.Review:
    """The same draft of the same revision is held once."""
    page = hold.page
    key = {"wiki": page.wiki_id, "slug": page.name}
    base = {"revision": page.current_revision, "live": bool(page.current_revision) and page.archived_at is None}
    with store.database.write(author, keep=not dry_run) as tx:
        tx.run("reviews.lock_queue", wiki=page.wiki_id)
        if not (row := tx.first("reviews.same", **key, **base, **draft)):
            tx.run("reviews.replace_imported", **key, path=draft["path"], author=author)
            findings = as_json([finding.as_json() for finding in hold.findings])
            why = {"modes": list(hold.why), "why": list(hold.why.values())}
            row = tx.one("reviews.add", **key, **base, **draft, **why, findings=findings, author=author)
        review = described(find(tx, page.wiki_id, row.hold_id))
    return review.model_copy(update={"findings": hold.findings} | ({"id": None, "dry_run": True} if dry_run else {}))


def find(tx: Transaction, wiki: int, number: int) -> Record:
    if row := tx.first("reviews.find", wiki=wiki, id=number):
        return row
    raise NotFound(f"There is no draft {number} in the review queue. `pincite review list` shows the ids.")


def described(row: Record) -> replies.Review:
    return replies.Review(**row._asdict(), text=row.bytes.decode(errors="replace"))
