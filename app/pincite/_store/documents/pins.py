"""Offers the pins that a refused page lacks."""

from pincite._core.contracts.base import Pinnable
from pincite._core.editing.pinning import pinned
from pincite._core.locating.locators import needs
from pincite._core.markdown.pages import parse_page
from pincite._core.model.findings import Finding, Fix
from pincite._core.model.text import BOM, with_lf
from pincite._store import wikis
from pincite._store.store import Store


def offer(store: Store, wiki_name: str, markdown: str, findings: list[Finding]) -> Fix | None:
    """Frontmatter that pins the current version of each source that the page cites."""
    if not any(finding.rule == "pin-missing" for finding in findings):
        return None
    wiki = wikis.load(store, wiki_name)
    draft = parse_page("draft", with_lf(markdown.removeprefix(BOM)).encode(errors="replace"), wiki.contract)
    names = sorted(needs(draft, wiki.contract).sources)
    with store.database.read() as tx:
        rows = tx.all("sources.current", wiki=wiki.id, ids=names)
    live = (row for row in rows if not (row.retracted_at or row.archived_at or row.erased_at))
    cited = (Pinnable(row.source_id, row.sha256, row.git_blob_ids[0], row.url, row.captured_at) for row in live)
    return pinned(draft, wiki.contract, cited)
