"""The state of a wiki as a whole: its claims by status, its stale pages and its refusals."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import get_args

from pincite._core.model.status import Status
from pincite._schemas import replies
from pincite._schemas.wikis import StalePage
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.store import Store


@dataclass
class _StatusCount:
    status: Status
    claims: int | None


@dataclass
class _RefusalCount:
    rule: str
    day: date
    writes: int


@operation("reader")
def claims_by_status(store: Store, caller: Caller, wiki: str) -> dict[Status, int]:
    """Count the claims of the live pages."""
    counts: dict[Status, int] = dict.fromkeys(get_args(Status), 0)
    with store.database.read() as tx:
        for row in tx.fetch_all(_StatusCount, "overview.statuses", wiki=wikis.find(tx, wiki).id):
            counts[row.status] += row.claims or 0
    return counts


@operation("reader")
def stale_pages(store: Store, caller: Caller, wiki: str, cursor: str | None, limit: int) -> replies.Listing[StalePage]:
    with store.database.read() as tx:
        wiki_id, after = wikis.find(tx, wiki).id, replies.after(cursor)
        found = tx.fetch_all(StalePage, "overview.stale_pages", wiki=wiki_id, after=after, limit=limit + 1)
    return replies.listing(found, limit, lambda page: page.slug)


@operation("reader")
def refusals_by_rule(store: Store, caller: Caller, wiki: str, days: int) -> dict[str, dict[date, int]]:
    """Count the writes that each rule refused on each of the last days, in UTC. The busiest rule comes first."""
    since = datetime.now(UTC).date() - timedelta(days - 1)
    rules: dict[str, dict[date, int]] = defaultdict(lambda: {since + timedelta(day): 0 for day in range(days)})
    with store.database.read() as tx:
        for row in tx.fetch_all(_RefusalCount, "overview.refusals", wiki=wikis.find(tx, wiki).id, since=since):
            rules[row.rule][row.day] = row.writes
    return dict(sorted(rules.items(), key=lambda rule: (-sum(rule[1].values()), rule[0])))
