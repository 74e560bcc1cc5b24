"""Records an export's notices, and retracts or reinstates by them, all in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path

from pydantic import BaseModel, Field

from pincite._core.model import limits
from pincite._core.model.names import shorten
from pincite._core.retraction.journal_notices import REINSTATEMENT, RETRACTION, Notice, in_force
from pincite._folder.retraction_watch import read_export
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.retraction import retractions
from pincite._store.retraction.papers import Papers, confirmation
from pincite._store.store import Store


class Matched(BaseModel):
    source: str
    record_id: str
    nature: str
    title: str
    doi: str | None
    notice_doi: str | None
    issued_on: date | None
    reason: str


class MatchedByTitle(Matched):
    source_dois: list[str]
    confirm: str = Field(description="Pass it to `--confirm`.")


class Report(BaseModel):
    rows: int
    matched: int = Field(description="Notices about the wiki's sources, new or not.")
    recorded: list[Matched] = Field(default=[], description="The new ones.")
    retracted: list[replies.Affected] = []
    reinstated: list[replies.Affected] = []
    title_matches: list[MatchedByTitle] = Field(default=[], description="Not recorded, and not acted on.")
    dry_run: bool
    notices: replies.Notices = []


def apply_export(
    store: Store, wiki_name: str, path: Path, confirmed: Sequence[str], author: str, dry_run: bool = False
) -> Report:
    # The file is read to its end before the wiki is locked.
    with store.database.read() as tx:
        papers = Papers(tx, wikis.find(tx, wiki_name).id)
    export = read_export(path, papers.may_match)
    certain, by_title = papers.match(export.notices, confirmed)
    report = Report(rows=export.rows, matched=len(certain), dry_run=dry_run, notices=export.skipped)
    for source, notice in by_title:
        dois, confirm = sorted(papers.dois[source]), confirmation((source, notice))
        report.title_matches.append(MatchedByTitle(source=source, source_dois=dois, confirm=confirm, **asdict(notice)))
    if not papers.has_dois:
        report.notices.append(f"No source of {wiki_name} has a DOI, so only titles were compared.")
    given: dict[str, list[Notice]] = defaultdict(list)
    for source, notice in certain:
        given[source].append(notice)

    with store.database.write(author, keep=not dry_run) as tx:
        wiki = wikis.enter(tx, wiki_name, alone=bool(given)).id
        recorded: dict[str, list[Record]] = defaultdict(list)
        for row in tx.all("notices.of_sources", wiki=wiki, ids=list(given)):
            recorded[row.source_id].append(row)
        for source, notices in given.items():
            _Source(tx, wiki, source, recorded[source], papers, report).follow(notices)
        rows = [new.model_dump(mode="json") | {"source_id": new.source} for new in report.recorded]
        tx.run("notices.add", wiki=wiki, author=author, rows=as_json(rows))
    return report


class _Source:
    """Only a notice that is new here retracts, so that what was decided since an earlier run stays decided."""

    def __init__(
        self, tx: Transaction, wiki: int, source: str, recorded: list[Record], papers: Papers, report: Report
    ) -> None:
        self._tx, self._id, self._recorded, self._papers, self._report = tx, source, recorded, papers, report
        self._key = {"wiki": wiki, "source": source}
        self._history = tx.all("notices.history", **self._key)
        self._standing = [row for row in self._history if not row.reinstated_at]

    def follow(self, given: list[Notice]) -> None:
        old = [Notice(r.record_id, r.nature, r.doi, r.notice_doi, r.issued_on, r.reason or "") for r in self._recorded]
        known = {(notice.record_id, notice.nature) for notice in old}
        new = [notice for notice in given if (notice.record_id, notice.nature) not in known]
        self._report.recorded += [Matched(source=self._id, **asdict(notice)) for notice in new]
        retracting = in_force(old + new)
        if reinstatements := [notice for notice in new if notice.nature == REINSTATEMENT]:
            self._reinstate(reinstatements[-1], retracting)
        if any(row.covers_uploads for row in self._standing):
            if any(notice in new for notice in retracting):
                self._say("was already retracted.")
            return
        excuses = {notice: self._reissued(notice) or self._overruled(notice) for notice in retracting}
        if due := [notice for notice in retracting if notice in new and not excuses[notice]]:
            record = self._tx.one("retractions.add", **self._key, **self._grounds("Retracted", due[0]))
            self._report.retracted.append(retractions.affected(self._tx, record, self._report.dry_run, []))
        elif retracting:
            why = excuses[retracting[-1]] or "it was reinstated or reissued here since"
            self._say(f"is retracted by its journal (record {retracting[-1].record_id}), and is left as it is: {why}.")

    def _reinstate(self, notice: Notice, retracting: list[Notice]) -> None:
        current = [other for other in retracting if not self._reissued(other)]
        for row in list(self._standing):
            if current if row.covers_uploads else retracting:
                continue
            if not retractions.is_from_watch(row.author):
                self._say(f"was reinstated by its journal, but the retraction by {row.author} stands.")
                continue
            grounds = self._grounds("Reinstated", notice)
            record = self._tx.one("retractions.reinstate", **self._key, retraction=row.retraction_id, **grounds)
            self._report.reinstated.append(retractions.affected(self._tx, record, self._report.dry_run, []))
            self._standing.remove(row)
        if current and notice.date_is_unknown:
            self._say(f"has a reinstatement of unknown date (record {notice.record_id}), which undoes nothing.")

    def _reissued(self, notice: Notice) -> str | None:
        """Says so if the notice is about a text that a corrected one has replaced."""
        when = max((row.reissued_at for row in self._history if row.reissued_at), default=None)
        now, before = self._papers.dois[self._id], self._papers.replaced_dois[self._id]
        has_its_own_doi = notice.doi in now and before and notice.doi not in before
        if not when or has_its_own_doi or (notice.day > when.date() and (notice.doi in now or not now)):
            return None
        return f"a corrected text was issued on {when:%Y-%m-%d}"

    def _overruled(self, notice: Notice) -> str | None:
        """Says so if a person reinstated the source after the notice, and with the paper's retraction on record."""
        seen = [row.created_at for row in self._recorded if (row.nature, row.doi) == (RETRACTION, notice.doi)]
        for row in reversed(self._history):
            if not row.reinstated_at or retractions.is_from_watch(row.reinstated_by):
                continue
            # A retraction that came in a lock brings no notices with it.
            knew = (
                min(seen) < row.reinstated_at if seen else not self._recorded and retractions.is_from_watch(row.author)
            )
            if knew and notice.day <= row.reinstated_at.date():
                return f"{row.reinstated_by} reinstated it on {row.reinstated_at:%Y-%m-%d}"
        return None

    def _grounds(self, verb: str, notice: Notice) -> dict[str, str]:
        when = "" if notice.date_is_unknown else f" on {notice.issued_on}"
        where = f"Retraction Watch record {notice.record_id}" + f", notice {notice.notice_doi}" * bool(
            notice.notice_doi
        )
        reason = f"{verb} by its journal{when} ({where})" + (f": {notice.reason}" if notice.reason else ".")
        return {"reason": shorten(reason, limits.REASON_CHARS), "author": retractions.WATCH + self._tx.author}

    def _say(self, what: str) -> None:
        self._report.notices.append(f"{self._id} {what}")
