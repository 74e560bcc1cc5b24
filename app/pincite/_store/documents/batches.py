"""Sends many pages through the gate, one transaction each, and reports on all of them."""

from collections.abc import Iterable

from pincite._core.model import limits
from pincite._core.model.draft import Draft
from pincite._core.model.errors import InvalidInput
from pincite._core.model.findings import Finding, Refused
from pincite._core.model.names import path_name
from pincite._schemas.folders import Written
from pincite._schemas.reviews import Held
from pincite._store.callers import Caller
from pincite._store.documents import pages
from pincite._store.gate.preconditions import EditedSinceImport
from pincite._store.gate.request import (
    Write,
)
from pincite._store.store import Store


def are_many(drafts: Iterable[Draft]) -> bool:
    """Return whether these pages have too many claims to wait for the judge."""
    return sum(len(draft.claims) for draft in drafts) > limits.CLAIMS_JUDGED_AT_ONCE


def write_all(
    store: Store, caller: Caller, wiki: str, requests: Iterable[Write], report: Written, dry_run: bool = False
) -> None:
    """Add each page's outcome to the report. One that is refused or held does not stop the others."""
    for request in requests:
        slug = request.name
        try:
            path_name(slug, "slug")
            saved = pages.save(store, caller, wiki, request, dry_run)
        except Refused as refusal:
            report.refused.append(slug)
            report.findings += refusal.findings
        except Held as held:
            report.held.append(slug)
            report.findings += held.review.findings
            report.notices.append(f"{slug}: {held}")
        except (EditedSinceImport, InvalidInput) as error:
            rule = "page-conflict" if isinstance(error, EditedSinceImport) else "page-unreadable"
            report.refused.append(slug)
            report.findings.append(Finding(rule, "error", str(error), slug, 1, 1))
        else:
            report.landed.append(slug)
            if not saved.changed:
                report.unchanged.append(slug)
            report.findings += saved.page.findings
            report.notices += [f"{slug}: {notice}" for notice in saved.page.notices]
