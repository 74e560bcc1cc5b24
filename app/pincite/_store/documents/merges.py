"""Merging contributions into a page."""

from collections.abc import Sequence
from contextlib import suppress

from pincite._core.editing.merge import Contribution, merge
from pincite._core.model.errors import Conflict
from pincite._core.model.names import path_name
from pincite._schemas.documents import ANY_PAGE, NO_PAGE, Replacing, SavedPage
from pincite._schemas.folders import Merged
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.documents import batches, pages
from pincite._store.gate import documents, stored_drafts
from pincite._store.gate.preconditions import Allowed, PageMoved, Unmoved
from pincite._store.gate.request import (
    Write,
)
from pincite._store.store import Store

_ATTEMPTS = 50


@operation("editor")
def merge_page(
    store: Store,
    caller: Caller,
    wiki: str,
    slug: str,
    contributions: Sequence[Contribution],
    *,
    leave_out_live: bool = False,
    replacing: Replacing = NO_PAGE,
    dry_run: bool = False,
) -> SavedPage:
    """Merge the live page, if any, with the contributions, and send the result through the gate.

    If the live page changes in between, the merge is made again.
    """
    if replacing == NO_PAGE and not leave_out_live:
        replacing = ANY_PAGE  # a merge that takes in the live page loses nothing of it
    for _ in range(_ATTEMPTS):
        request = _merged(store, wiki, slug, contributions, leave_out_live, Allowed(replacing, dry_run))
        with suppress(PageMoved):
            return pages.save(store, caller, wiki, request, dry_run)
    raise _kept_changing(slug)


@operation("editor")
def merge_and_report(
    store: Store,
    caller: Caller,
    wiki: str,
    slug: str,
    contributions: Sequence[Contribution],
    *,
    leave_out_live: bool = False,
    replacing: Replacing = ANY_PAGE,
    dry_run: bool = False,
) -> Merged:
    """Merge as `merge_page` does. A refusal or a hold is not raised but reported, beside the merged Markdown."""
    for _ in range(_ATTEMPTS):
        request = _merged(store, wiki, slug, contributions, leave_out_live, Allowed(replacing, dry_run))
        report = Merged(markdown=request.draft.body)
        with suppress(PageMoved):
            batches.write_all(store, caller, wiki, [request], report, dry_run)
            if not report.landed:
                report.notices += [f"{request.name}: {notice}" for notice in request.draft.notices]
            return report
    raise _kept_changing(slug)


def _merged(
    store: Store, name: str, slug: str, contributions: Sequence[Contribution], leave_out_live: bool, allowed: Allowed
) -> Write:
    slug = path_name(slug, "slug")
    with store.database.read() as tx:
        wiki = wikis.find(tx, name)
        page = documents.find(tx, wiki.id, "page", slug)
        json_claims = stored_drafts.json_claims(tx, page) if page else []
    if leave_out_live:
        return Write(slug, merge(slug, contributions, wiki.contract), wiki.contract, [allowed])
    if page and page.is_live and page.body:
        contributions = [Contribution("The live page", page.body.encode(), json_claims), *contributions]
    return Write(slug, merge(slug, contributions, wiki.contract), wiki.contract, [allowed, Unmoved.since(page)])


def _kept_changing(slug: str) -> Conflict:
    return Conflict(f"The page {slug!r} changed during each of {_ATTEMPTS} attempts to merge it. Try again.")
