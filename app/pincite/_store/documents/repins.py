"""`repin` on a stored wiki. Each page that changes gets a new revision, through the gate."""

from collections.abc import Callable, Sequence
from functools import partial

from pydantic import Field

from pincite._core.markdown.pages import parse_page
from pincite._core.model.errors import NotFound, PreconditionFailed
from pincite._core.model.evidence import Earlier, Evidence
from pincite._core.model.fields import Input
from pincite._core.model.findings import Refused
from pincite._core.model.names import path_name
from pincite._core.model.text import Text
from pincite._core.model.verdict import Citation
from pincite._core.rules.check import check
from pincite._core.rules.overrides import Acceptance
from pincite._core.staleness.repin import Plan
from pincite._core.staleness.repin_report import Item, Report
from pincite._store import wikis
from pincite._store.database.connections import Record
from pincite._store.documents import reaudit
from pincite._store.gate import gate
from pincite._store.store import Store
from pincite._store.wikis import Wiki


class RepinInput(Input):
    page: str | None = Field(default=None, description="One slug. Every page by default.")
    accept: list[str] = Field(default=[], description="The ids of items whose claim the new text still bears out.")


def repin(
    store: Store, name: str, confirm: Callable[[Item], bool], author: str, dry_run: bool, only: str | None
) -> Report:
    report = Report(dry_run=dry_run)
    with store.database.read() as tx:
        wiki = wikis.find(tx, name)
        slugs = reaudit.live_slugs(tx, wiki)
    if only is not None:
        if (wanted := path_name(only, "slug")) not in slugs:
            raise NotFound(f"There is no page {only!r}.")
        slugs = [wanted]
    for slug in slugs:
        _repin_page(store, wiki, slug, confirm, author, report)
    return report


def _old_text(page: reaudit.Checked, citation: Citation) -> Text | None:
    binding = citation.binding
    version = page.evidence.version(binding.source, binding.version) if binding.span else None
    return version.text if version else None


def _repin_page(
    store: Store, wiki: Wiki, slug: str, confirm: Callable[[Item], bool], author: str, report: Report
) -> None:
    with store.database.read() as tx:
        page = reaudit.recheck(tx, wiki, slug)
        if page is None:
            return
        old_text = partial(_old_text, page)
        plan = Plan(page.draft, page.verdict, page.evidence, wiki.contract, wiki.policy, old_text, lambda _: True)
    # No transaction is open while a person reads and decides.
    items = plan.decide(confirm)
    if not items:
        return
    result = plan.apply({})
    draft = parse_page(slug, result.body.encode(), wiki.contract)
    after = check(draft, page.evidence, wiki.contract, wiki.policy, result.kept)
    seen = {
        version.source: version.number for c in after.citations if (version := page.evidence.version(c.binding.source))
    }

    def unchanged(document: Record) -> None:
        if document.current_revision != page.document.current_revision or document.archived_at:
            raise PreconditionFailed("the page was edited meanwhile")

    def kept(evidence: Evidence) -> Sequence[Earlier]:
        if any((now := evidence.version(source)) and now.number != number for source, number in seen.items()):
            raise PreconditionFailed("a source changed meanwhile")
        return result.kept

    failure = None
    if any(item.settled for item in items) and not result.went_wrong(page.verdict, after):
        request = gate.Write(slug, draft, wiki.contract, precondition=unchanged, earlier=kept, approved=Acceptance())
        try:
            gate.write(store, wiki.name, request, author, report.dry_run)
        except PreconditionFailed as error:
            failure = str(error)
        except Refused as refusal:
            failure = next(finding.message for finding in refusal.findings if finding.severity == "error")
    report.add(slug, items, {}, result, page.verdict, after, failure)
