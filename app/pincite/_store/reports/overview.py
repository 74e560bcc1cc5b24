"""The state of a wiki as a whole: its claims by status, its stale pages, its refusals and its audits."""

from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import get_args

from pydantic import BaseModel

from pincite._core.model.errors import NotFound
from pincite._core.model.names import shorten
from pincite._core.model.status import Status
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.reports import audit
from pincite._store.store import Store


class StalePage(BaseModel):
    slug: str
    title: str | None
    citations: int
    sources: list[str]


def claims_by_status(store: Store, wiki: str) -> dict[Status, int]:
    """Of the live pages."""
    counts: dict[Status, int] = dict.fromkeys(get_args(Status), 0)
    with store.database.read() as tx:
        for row in tx.all("overview.statuses", wiki=wikis.find(tx, wiki).id):
            counts[row.status] += row.claims or 0
    return counts


def stale_pages(store: Store, wiki: str, cursor: str | None, limit: int) -> replies.Listing[StalePage]:
    with store.database.read() as tx:
        rows = tx.all(
            "overview.stale_pages", wiki=wikis.find(tx, wiki).id, after=replies.after(cursor), limit=limit + 1
        )
    return replies.listing([StalePage(**row._asdict()) for row in rows], limit, lambda page: page.slug)


def refusals_by_rule(store: Store, wiki: str, days: int) -> dict[str, dict[date, int]]:
    """The writes that each rule refused on each of the last days, in UTC. The busiest rule comes first."""
    since = datetime.now(UTC).date() - timedelta(days - 1)
    rules: dict[str, dict[date, int]] = defaultdict(lambda: {since + timedelta(day): 0 for day in range(days)})
    with store.database.read() as tx:
        for row in tx.all("overview.refusals", wiki=wikis.find(tx, wiki).id, since=since):
            rules[row.rule][row.day] = row.writes
    return dict(sorted(rules.items(), key=lambda rule: (-sum(rule[1].values()), rule[0])))


def audit_questions() -> dict[str, str]:
    return {name: query.partition("\n")[0].removeprefix("-- ") for name, query in audit.stock_audits().items()}


def audit_rows(store: Store, wiki: str, name: str, skip: int = 0, limit: int | None = None) -> audit.Table:
    query = audit.stock_audits().get(name)
    if query is None:
        raise NotFound(f"There is no audit {shorten(name)!r}.")
    part = f"SELECT * FROM ({query}) audit WHERE wiki = %s OFFSET {skip:d} LIMIT {limit or 'ALL'}"
    return audit.run_sql(store, part, [wikis.load(store, wiki).name])
