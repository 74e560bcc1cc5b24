"""Scores the claims that landed without a score. Any number of processes may share the queue.

A batch is leased in one transaction, read by the model in none, and settled in another. If its process dies, the lease
runs out, and another takes it.
"""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from pincite._core.judging.pairs import Cited, pair_of
from pincite._core.model.draft import Claim
from pincite._core.model.errors import SetupError
from pincite._core.model.judging import SUPPORTED, Failure, Pair, Scored, sha256_of
from pincite._core.model.policy import Policy
from pincite._core.rules.meaning import claim_unsupported
from pincite._models.judge import Judge
from pincite._schemas.judging import Judged
from pincite._store import wikis
from pincite._store.background import Job
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.judging import score_cache
from pincite._store.progress import Progress
from pincite._store.status.versions import VersionRow, version_of
from pincite._store.store import Store

LEASE_SECONDS = 60
_BATCH = 16
_RETRY_SECONDS = 30
_MOST_OUTAGES = 3  # batches in a row, after which a run gives up
_AUTHOR = "judge"
_NO_TEXT = Failure("what it cites has no text", lasting=True)


@dataclass(frozen=True)
class _Key:
    document_id: int
    revision: int
    claim: int


@dataclass(frozen=True)
class _ClaimRow(_Key):
    text: str
    heading: str | None
    lead_in: str | None
    from_json: bool


@dataclass(frozen=True)
class _CitationRow(_Key):
    source_id: str
    version: int
    span_start: int
    span_end: int
    whole: bool


@dataclass
class _Batch:
    scores: list[int] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.scores) + len(self.failures)

    @property
    def outage(self) -> Failure | None:
        """A failure that may pass, if the judge scored nothing."""
        return None if self.scores else next((failure for failure in self.failures if not failure.lasting), None)


def follow_policy(tx: Transaction, wiki_id: int, before: Policy, after: Policy) -> None:
    """Let a wiki's claims follow when it turns its judge off or on. Call it with the wiki's lock held alone."""
    was_on, is_on = (policy.is_on(claim_unsupported.RULE.name) for policy in (before, after))
    if was_on != is_on:
        tx.run("score_queue.turn_on" if is_on else "score_queue.turn_off", wiki=wiki_id)


def score_once(store: Store, wiki_name: str) -> bool:
    """Take a worker's step, and return whether there was anything to do."""
    batch = _score_batch(store, wiki_name)
    if batch.outage:
        raise SetupError(batch.outage.cause)
    return batch.size > 0


@operation("editor")
def score_waiting(store: Store, caller: Caller, wiki: str, progress: Progress) -> Judged:
    """Score all that waits, and what another judge could not read. It waits for batches that others have taken."""
    judge = _judge_of(store)
    with store.database.write(caller.author) as tx:
        stored = wikis.enter(tx, wiki)
        tx.run("score_queue.retry", wiki=stored.id)
        if stored.policy.is_on(claim_unsupported.RULE.name):
            tx.run("score_queue.requeue_unread", wiki=stored.id, judge=judge.name)
    pending = wikis.describe(store, caller, wiki).pending_scores
    outcomes = list(progress(_drain(store, stored, pending), "Claims", pending))
    scores = [outcome for outcome in outcomes if isinstance(outcome, int)]
    causes = dict.fromkeys(outcome.cause for outcome in outcomes if isinstance(outcome, Failure))
    return Judged(
        judge=judge.name,
        supported=scores.count(SUPPORTED),
        unsupported=len(scores) - scores.count(SUPPORTED),
        failed=len(outcomes) - len(scores),
        pending=wikis.describe(store, caller, wiki).pending_scores,
        notices=[f"Some claims went unjudged, because {cause}." for cause in causes],
    )


def _drain(store: Store, wiki: wikis.Wiki, most: int) -> Iterator[int | Failure]:
    """Yield each claim's outcome. `most` bounds it, since a claim that always fails keeps coming back."""
    outages = 0
    while most > 0 and outages < _MOST_OUTAGES:
        batch = _score_batch(store, wiki.name)
        yield from batch.scores
        yield from batch.failures
        most -= batch.size
        outages = outages + 1 if batch.outage else 0
        if not batch.size:
            with store.database.read() as tx:
                if not tx.finds("score_queue.any_leased", wiki=wiki.id):
                    return
            time.sleep(0.5)


def _judge_of(store: Store) -> Judge:
    if store.judge is None:
        raise SetupError("No claim can be scored, because PINCITE_JUDGE is none.")
    return store.judge


def _score_batch(store: Store, wiki_name: str) -> _Batch:
    judge = _judge_of(store)
    with store.database.write(_AUTHOR) as tx:
        wiki = wikis.enter(tx, wiki_name)
        rows = tx.fetch_all(_ClaimRow, "score_queue.lease", wiki=wiki.id, seconds=LEASE_SECONDS, limit=_BATCH)
    if not rows:
        return _Batch()
    # Three failures in a row end an attempt, so claims that always fail must not always come first.
    random.shuffle(rows)
    with store.database.read() as tx:
        asked = _pairs(tx, wiki.id, rows)
    scored = score_cache.scores(store, wiki.id, filter(None, asked.values()))
    outcomes = {key: _outcome(pair, scored) for key, pair in asked.items()}
    with store.database.write(_AUTHOR) as tx:
        wikis.enter(tx, wiki_name)
        return _settle(tx, wiki.id, judge, outcomes)


def _key_of(row: _Key) -> _Key:
    return _Key(row.document_id, row.revision, row.claim)


def _pairs(tx: Transaction, wiki_id: int, rows: list[_ClaimRow]) -> dict[_Key, Pair | None]:
    """Pair each claim with the versions that it cites, whatever has become of their sources."""
    citations = tx.fetch_all(
        _CitationRow, "score_queue.citations", wiki=wiki_id, claims=as_json(list(map(_key_of, rows)))
    )
    wanted = as_json(sorted({(citation.source_id, citation.version) for citation in citations}))
    stored = tx.fetch_all(VersionRow, "evidence.versions", wiki=wiki_id, wanted=wanted, most=2**62)
    versions = {(row.source_id, row.version): version_of(row) for row in stored}
    cited: dict[_Key, list[Cited]] = defaultdict(list)
    for citation in citations:
        version = versions[citation.source_id, citation.version]
        if version.text.value:  # an erased one has none
            span = None if citation.whole else version.text.span(citation.span_start, citation.span_end)
            cited[_key_of(citation)].append((version, span))
    hashed, found = cache(sha256_of), {}
    for row in rows:
        claim = Claim(row.text, heading=row.heading, lead_in=row.lead_in, from_json=row.from_json)
        found[_key_of(row)] = pair_of(claim, cited[_key_of(row)], hashed)
    return found


def _outcome(pair: Pair | None, scored: Scored) -> int | Failure:
    if pair is None:
        return _NO_TEXT
    return scored.failures.get(pair.digest) or scored.scores[pair.digest]


def _settle(tx: Transaction, wiki_id: int, judge: Judge, outcomes: dict[_Key, int | Failure]) -> _Batch:
    """Record each score and each lasting failure. The other claims stay in the queue, for a later try."""
    batch, settled, put_off = _Batch(), [], []
    for key, outcome in outcomes.items():
        if isinstance(outcome, int):
            batch.scores.append(outcome)
            reason = None if outcome == SUPPORTED else claim_unsupported.RULE.name
            settled.append(vars(key) | {"score": outcome, "reason": reason})
            continue
        batch.failures.append(outcome)
        if outcome.lasting:
            settled.append(vars(key) | {"reason": outcome.reason})
        else:
            put_off.append(key)
    tx.run("score_queue.lock", wiki=wiki_id, claims=as_json(list(outcomes)))
    tx.run("score_queue.settle", wiki=wiki_id, judge=judge.name, claims=as_json(settled))
    tx.run("score_queue.put_off", wiki=wiki_id, seconds=_RETRY_SECONDS, claims=as_json(put_off))
    return batch


def jobs(store: Store) -> list[Job]:
    return [Job("score_queue.waiting_wikis", score_once)] if store.judge else []
