"""The figures of a stored wiki."""

from pincite._core.evaluation.sample import Sample
from pincite._core.evaluation.tally import Tally
from pincite._folder import layout
from pincite._folder.config import thresholds_in_config
from pincite._store.documents import reaudit
from pincite._store.folders.imports import Progress
from pincite._store.store import Store
from pincite._store.wikis import Wiki


def stored_thresholds(store: Store, wiki: Wiki) -> dict[str, float]:
    """Those of the pincite.toml that was imported with it."""
    with store.database.read() as tx:
        companions = {row.path: row.bytes for row in tx.all("folders.companions", wiki=wiki.id)}
    return thresholds_in_config(companions.get(layout.CONFIG, b""))


def tally_wiki(store: Store, wiki: Wiki, sample: Sample | None, progress: Progress) -> Tally:
    with store.database.read() as tx:
        tally = Tally(wiki.contract, {row.source_id for row in tx.all("evidence.source_ids", wiki=wiki.id)}, sample)
        for page in reaudit.recheck_all(tx, wiki, progress):
            revision = {"document": page.document.document_id, "revision": page.document.current_revision}
            verified = sum(row.status == "verified" for row in tx.all("documents.claims", wiki=wiki.id, **revision))
            tally.add(page.draft, page.verdict, page.evidence, verified)
        tally.add_held({row.slug for row in tx.all("reviews.list", wiki=wiki.id, after=0, every=False, limit=None)})
        tally.close([row.path for row in tx.all("folders.companions", wiki=wiki.id)])
    return tally
