"""`pincite verify`: holds what is stored against its digests, and the search index against the rows."""

from collections.abc import Iterator
from itertools import chain, islice

from pydantic import BaseModel

from pincite._store import wikis
from pincite._store.database.connections import Transaction
from pincite._store.reports.verification import history, keyword_index
from pincite._store.reports.verification.checked import Checked, Fault
from pincite._store.store import Store
from pincite._store.wikis import Wiki

MOST_PROBLEMS = 1_000
"""For each wiki. The search for more stops there."""


class Problem(BaseModel):
    wiki: str | None
    place: str
    message: str


class Report(BaseModel):
    wikis: list[str] = []
    checked: Checked = Checked()
    problems: list[Problem] = []
    notices: list[str] = []


def verify(store: Store, wiki: str | None = None) -> Report:
    """One wiki or all. Each is read at one moment and in batches, and no writer is held up."""
    report = Report()
    with store.database.read() as tx:
        if wiki is None:
            names = [row.name for row in tx.all("wikis.list", only=None, after="", limit=None)]
        else:
            names = [wikis.find(tx, wiki).name]
        for row in tx.all("verification.unguarded"):
            message = f"Its trigger {row.tgname} is switched off. `pincite db upgrade` switches it on."
            report.problems.append(Problem(wiki=None, place=f"table {row.relname}", message=message))
    for name in names:
        with store.database.read() as tx:
            if not tx.first("wikis.find", name=name):
                continue  # dropped meanwhile
            found = list(islice(_faults(tx, wikis.find(tx, name), report.checked), MOST_PROBLEMS))
        report.wikis.append(name)
        report.problems += [Problem(wiki=name, place=place, message=message) for place, message in found]
        if len(found) == MOST_PROBLEMS:
            report.notices.append(f"The check of {name} stopped at {MOST_PROBLEMS:,} problems.")
    return report


def _faults(tx: Transaction, wiki: Wiki, checked: Checked) -> Iterator[Fault]:
    return chain(
        history.versions(tx, wiki, checked),
        history.revisions(tx, wiki, checked),
        keyword_index.faults(tx, wiki, checked),
        _between_tables(tx, wiki),
    )


def _between_tables(tx: Transaction, wiki: Wiki) -> Iterator[Fault]:
    keys = tx.all("verification.foreign_keys")
    tx.run("verification.compare_tables")
    for row in tx.all("verification.mismatches", wiki=wiki.id, dimensions=wiki.dimensions, limit=MOST_PROBLEMS):
        yield row.place, row.message
    # A superuser can switch foreign keys off for a session.
    for key in keys:
        for row in tx.run_spliced("verification.orphans", key._asdict(), wiki=wiki.id, limit=MOST_PROBLEMS):
            yield f"table {key.child}, key {row.key}", f"Its row in {key.parent} is gone."
