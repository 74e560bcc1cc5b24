"""When a write may replace a page. The gate checks these against the page once it is locked."""

from collections.abc import Sequence
from dataclasses import dataclass

from pincite._core.model.errors import Conflict, PreconditionFailed, PreconditionRequired
from pincite._core.model.json_claims import JsonClaim
from pincite._schemas.documents import Replacing
from pincite._store.gate.documents import Document


@dataclass(frozen=True)
class Allowed:
    """The page is one that its writer agreed to replace."""

    replacing: Replacing
    dry_run: bool = False

    def check(self, page: Document) -> None:
        if self.replacing.anything:
            return
        if self.replacing.revisions is None:
            # A dry run replaces nothing, so it need not say what it would replace.
            if page.is_live and not self.dry_run:
                raise PreconditionRequired(
                    "The page exists. Send If-Match with its ETag, or If-Match: * to overwrite it."
                )
        elif not page.is_live or page.current_revision not in self.replacing.revisions:
            now = f"is now at revision {page.current_revision}" if page.is_live else "does not exist, or is archived"
            raise PreconditionFailed(f"The page {now}. Read it again and repeat your edit.")


class PageMoved(PreconditionFailed):
    def __init__(self, page: Document) -> None:
        super().__init__("the page was edited meanwhile")
        self.page = page


@dataclass(frozen=True)
class Unmoved:
    """The page is as it was when a merge, a repin or a held draft was made from it."""

    revision: int
    is_live: bool

    @classmethod
    def since(cls, page: Document | None) -> "Unmoved":
        return cls(page.current_revision, page.is_live) if page else cls(0, False)

    def check(self, page: Document) -> None:
        if self != Unmoved.since(page):
            raise PageMoved(page)


class EditedSinceImport(Conflict):
    def __init__(self, how: str) -> None:
        super().__init__(
            f"The stored page was {how} since the last import, and is kept. "
            "Export the wiki to get it, or import with --overwrite."
        )


@dataclass(frozen=True)
class AsImported:
    """Nobody has edited or archived the page since the last import."""

    body: str
    """What the folder has now. An edit that came to the same text loses nothing."""

    def check(self, page: Document) -> None:
        edited = page.current_revision not in (0, page.imported_revision) and page.body != self.body
        was_pruned = page.imported_revision and page.path is None
        if edited or (page.archived_at and not was_pruned):
            raise EditedSinceImport("edited" if edited else "archived")

    def check_json_claims(self, page: Document, stored: Sequence[JsonClaim], locked: Sequence[JsonClaim]) -> None:
        """Notice an edit that the page's Markdown does not show. `locked` are the claims of the folder's lock."""
        differ = locked and [claim.substance for claim in locked] != [claim.substance for claim in stored]
        if differ and page.current_revision != page.imported_revision:
            raise EditedSinceImport("edited")


Precondition = Allowed | Unmoved | AsImported
