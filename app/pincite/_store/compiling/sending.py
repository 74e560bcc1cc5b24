"""Sends one compiled page through the gate, and reports what became of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pincite._core.model.errors import Conflict, InvalidInput, PreconditionFailed
from pincite._core.model.findings import Finding, Refused
from pincite._schemas.reviews import Held
from pincite._store.compiling.running import Running
from pincite._store.documents import pages
from pincite._store.gate.documents import Document
from pincite._store.gate.evidence import Surroundings
from pincite._store.gate.preconditions import Unmoved
from pincite._store.gate.request import Compiling

Outcome = Literal["landed", "unchanged", "held", "rejected", "refused"]
CHANGED_MEANWHILE = "It was changed meanwhile. Compile again."


@dataclass
class Change:
    slug: str
    document: Document | None
    """The page as it was read."""
    markdown: str
    compiling: Compiling
    seen: Mapping[str, int] = field(default_factory=dict)

    @property
    def base(self) -> int:
        return self.document.current_revision if self.document else 0


def send(run: Running, change: Change, landing_too: set[str]) -> Outcome:
    """`landing_too` has the link keys of the pages that land along with it. What was rejected is not sent again."""
    report, key = run.report, {"wiki": run.wiki.id, "slug": change.slug}
    with run.write() as tx:
        if tx.finds("compiling.was_rejected", **key, base=change.base, markdown=change.markdown):
            report.unchanged.append(change.slug)
            return "rejected"
    try:
        request = replace(
            pages.request_for(change.slug, change.markdown.encode(), run.wiki.contract),
            preconditions=[Unmoved.since(change.document)],
            around=Surroundings(landing_too),
            seen=change.seen,
            compiling=change.compiling,
        )
        saved = pages.save(run.store, run.caller, run.wiki.name, request, dry_run=False)
    except Held as held:
        with run.write() as tx:
            tx.run("compiling.replace_held", **key, author=tx.author, kept=held.review.id)
        report.held.append(change.slug)
        return "held"
    except Refused as refusal:
        report.refused.append(change.slug)
        report.findings += [replace(each, page=change.slug) for each in refusal.findings if each.severity == "error"]
        return "refused"
    except PreconditionFailed:
        return refuse(run, change.slug, CHANGED_MEANWHILE)
    except (Conflict, InvalidInput) as error:
        return refuse(run, change.slug, str(error))
    if not saved.changed:
        report.unchanged.append(change.slug)
        return "unchanged"
    has_same_text = change.document is not None and change.document.is_live and change.document.body == change.markdown
    (report.unchanged if has_same_text else report.landed).append(change.slug)
    return "landed"


def refuse(run: Running, slug: str, why: str) -> Outcome:
    run.report.refused.append(slug)
    run.report.findings.append(Finding("page-conflict", "error", why, page=slug))
    return "refused"
