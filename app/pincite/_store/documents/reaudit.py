"""Runs today's rules on stored pages, and writes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from pincite._core.locating.locators import needs
from pincite._core.markdown.pages import parse_page
from pincite._core.model.draft import Draft
from pincite._core.model.verdict import Verdict, claim_ids
from pincite._core.rules.check import check
from pincite._core.rules.registry import rules_run
from pincite._folder.lint import Linted
from pincite._folder.manifest import Page, PageFinder
from pincite._store import wikis
from pincite._store.database.connections import Record, Transaction
from pincite._store.folders.imports import Progress
from pincite._store.gate import gate
from pincite._store.gate.evidence import StoredEvidence, Surroundings
from pincite._store.store import Store
from pincite._store.wikis import Wiki


@dataclass(frozen=True)
class Checked:
    document: Record
    draft: Draft
    evidence: StoredEvidence
    verdict: Verdict


def live_slugs(tx: Transaction, wiki: Wiki) -> list[str]:
    return [row.slug for row in tx.all("documents.list", wiki=wiki.id, kind="page", after="", limit=None)]


def recheck(tx: Transaction, wiki: Wiki, slug: str) -> Checked | None:
    """As if the page were saved again, unchanged."""
    document = tx.first("gate.document", wiki=wiki.id, kind="page", name=slug)
    if document is None or document.archived_at or document.body is None:
        return None
    draft = parse_page(slug, document.body.encode(), wiki.contract)
    evidence = StoredEvidence(tx, wiki, needs(draft, wiki.contract), document, Surroundings(), lock=False)
    verdict = check(draft, evidence, wiki.contract, wiki.policy)
    gate.overrides_of(tx, document, claim_ids(wiki.name, slug, draft, verdict)).apply(verdict)
    return Checked(document, draft, evidence, verdict)


def recheck_all(tx: Transaction, wiki: Wiki, progress: Progress) -> Iterator[Checked]:
    slugs = live_slugs(tx, wiki)
    return filter(None, (recheck(tx, wiki, slug) for slug in progress(slugs, "Pages", len(slugs))))


def lint(store: Store, name: str, progress: Progress) -> Linted:
    with store.database.read() as tx:
        wiki = wikis.find(tx, name)
        linted = Linted([], {}, rules_run(wiki.contract, wiki.policy), wiki.contract.name, wiki.reason)
        for page in recheck_all(tx, wiki, progress):
            linted.findings += page.verdict.findings
            linted.notices += [f"{page.draft.slug}: {notice}" for notice in page.verdict.notices]
            linted.pages += 1
    return linted


def page_finder(store: Store, name: str) -> PageFinder:
    wiki = wikis.load(store, name)

    def find(slug: str) -> Page | None:
        with store.database.read() as tx:
            page = recheck(tx, wiki, slug)
        return (page.draft.body, page.verdict.findings) if page else None

    return find
