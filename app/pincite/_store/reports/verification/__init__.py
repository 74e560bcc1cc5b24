"""`pincite verify`: checks what is stored against its digests and its log, and the search index against the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, islice

from psycopg import DataError
from sqlalchemy.exc import DBAPIError

from pincite._core.log.checkpoints import Checkpoint
from pincite._core.log.notes import VerifierKey
from pincite._core.model.errors import Conflict, WrongUsage
from pincite._schemas.verification import Checked, Problem, Report
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.log import keys
from pincite._store.log.checkpoints import origin_of
from pincite._store.reports.verification import history, keyword_index, log
from pincite._store.reports.verification.damage import Damage
from pincite._store.store import Store
from pincite._store.wikis import Wiki

MOST_PROBLEMS = 1_000
"""For each wiki. The search for more stops there."""


@dataclass(slots=True)
class _Trigger:
    relname: str
    tgname: str


@dataclass(slots=True)
class _ForeignKey:
    """Two tables, and the lists of columns that tie them, as SQL."""

    child: str
    parent: str
    own: str
    theirs: str


@dataclass(slots=True)
class _Orphan:
    key: str


@operation("admin")
def verify(
    store: Store, caller: Caller, wiki: str | None = None, note: str | None = None, trusted: Sequence[VerifierKey] = ()
) -> Report:
    """Check one wiki or all. Each is read at one moment and in batches, and no writer is held up.

    `note` is a checkpoint that the wiki must extend. One of `trusted`, or else of the store's keys, must sign it.
    """
    if note is not None and wiki is None:
        raise WrongUsage("A checkpoint is of one wiki. Name it.")
    report = Report()
    with store.database.read() as tx:
        names = tx.fetch_column(str, "verification.wikis") if wiki is None else [wikis.find(tx, wiki).name]
        for row in tx.fetch_all(_Trigger, "verification.unguarded"):
            message = f"Its trigger {row.tgname} is switched off. `pincite db upgrade` switches it on."
            report.problems.append(Problem(wiki=None, place=f"table {row.relname}", message=message))
    for name in names:
        with store.database.read() as tx:
            if not tx.finds("wikis.find", name=name):
                continue  # dropped meanwhile
            stored = wikis.find(tx, name)
            kept = None if note is None else _opened(tx, stored, note, trusted)
            log_check = log.LogCheck(tx, stored, report.checked, kept)
            found = list(islice(_until_unreadable(_all_damage(tx, stored, report.checked, log_check)), MOST_PROBLEMS))
        if kept and not (found or report.problems):
            report.extends = log_check.extension
        if stored.last_outdated_entry:
            report.notices.append(
                f"{name} waits to be indexed again after an upgrade. Its old keywords were not checked."
            )
        report.wikis.append(name)
        report.problems += [Problem(wiki=name, place=damage.place, message=damage.message) for damage in found]
        if len(found) == MOST_PROBLEMS:
            report.notices.append(f"The check of {name} stopped at {MOST_PROBLEMS:,} problems.")
    return report


def _opened(tx: Transaction, wiki: Wiki, note: str, trusted: Sequence[VerifierKey]) -> Checkpoint:
    known = keys.history(tx)
    if not known:
        raise Conflict("This store has no record of any key, so it is not the one that signed the checkpoint.")
    kept = Checkpoint.open(note, trusted or [VerifierKey.read(each.key) for each in known])
    if kept.origin != (origin := origin_of(wiki, known[0])):
        raise Conflict(f"The checkpoint is of the log {kept.origin}, and this wiki's is {origin}.")
    return kept


def _until_unreadable(damage: Iterator[Damage]) -> Iterator[Damage]:
    """A value that pincite never writes can make any check fail. What was found before it is still reported."""
    try:
        yield from damage
    except (DBAPIError, LookupError, TypeError, ValueError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if isinstance(error, DBAPIError) and not isinstance(cause, DataError):
            raise
        yield Damage("a stored value", f"It cannot be read, so the check stopped there: {cause!r:.200}")


def _all_damage(tx: Transaction, wiki: Wiki, checked: Checked, log_check: log.LogCheck) -> Iterator[Damage]:
    return chain(
        log_check.damage(),
        history.versions(tx, wiki, checked),
        history.revisions(tx, wiki, checked),
        keyword_index.damage(tx, wiki, checked),
        _between_tables(tx, wiki),
    )


def _between_tables(tx: Transaction, wiki: Wiki) -> Iterator[Damage]:
    keys = tx.fetch_all(_ForeignKey, "verification.foreign_keys")
    tx.run("verification.compare_tables")
    yield from tx.fetch_all(
        Damage, "verification.mismatches", wiki=wiki.id, dimensions=wiki.dimensions, limit=MOST_PROBLEMS
    )
    yield from log.unlogged(tx, wiki, MOST_PROBLEMS)
    # A superuser can switch foreign keys off for a session.
    for key in keys:
        for orphan in tx.fetch_spliced(_Orphan, "verification.orphans", asdict(key), wiki=wiki.id, limit=MOST_PROBLEMS):
            yield Damage(f"table {key.child}, key {orphan.key}", f"Its row in {key.parent} is gone.")
