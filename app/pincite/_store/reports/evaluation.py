"""The metrics of a stored wiki."""

from pincite._core.evaluation.report import Report, report, support
from pincite._core.evaluation.sample import Sample
from pincite._core.evaluation.tally import Tally
from pincite._folder import layout
from pincite._folder.config import thresholds_in_config
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.documents import reaudit
from pincite._store.folders.exports import companions
from pincite._store.judging import score_cache
from pincite._store.progress import Progress
from pincite._store.status.revisions import ClaimRow
from pincite._store.store import Store
from pincite._store.wikis import Wiki


@operation("reader")
def evaluate(
    store: Store,
    caller: Caller,
    wiki: str,
    sample: Sample | None,
    thresholds: dict[str, float] | None,
    progress: Progress,
) -> Report:
    """Measure a wiki, and have the judge score a sample of its claims if one is given.

    The thresholds are by default those of the pincite.toml that was imported with it.
    """
    with store.database.read() as tx:
        stored = wikis.find(tx, wiki)
        files = companions(tx, stored)
        if thresholds is None:
            thresholds = thresholds_in_config(files.get(layout.CONFIG, b""))
        tally = _tally(tx, stored, sample, progress)
    tally.close(list(files))
    judged = None
    if sample and store.judge:
        scored = score_cache.scores(store, stored.id, [drawn.pair for drawn in sample.drawn], progress=progress)
        judged = support(sample, store.judge.name, scored)
    return report(tally, thresholds, judged)


def _tally(tx: Transaction, wiki: Wiki, sample: Sample | None, progress: Progress) -> Tally:
    tally = Tally(wiki.contract, set(tx.fetch_column(str, "evidence.source_ids", wiki=wiki.id)), sample)
    for page in reaudit.recheck_all(tx, wiki, progress):
        claims = tx.fetch_all(ClaimRow, "revisions.claims", **page.document.key(), moment=None)
        tally.add(page.draft, page.verdict, page.evidence, sum(claim.status == "verified" for claim in claims))
    held = tx.fetch_all(replies.ReviewSummary, "reviews.list", wiki=wiki.id, after=0, every=False, limit=None)
    tally.add_held({draft.slug for draft in held})
    return tally
