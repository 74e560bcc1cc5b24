"""The steps of a run, in order."""

from collections.abc import Sequence
from functools import partial

from pincite._core.model.judging import JUDGE_OFF
from pincite._models.chat import Chat
from pincite._store.compiling import indexing, joining, landing, planning, reading, writing
from pincite._store.compiling.calls import Calls
from pincite._store.compiling.planning import Source, Work
from pincite._store.compiling.running import Running
from pincite._store.judging import additions

NO_JUDGE = f"{JUDGE_OFF} So compiled claims pass only the rules, and no disagreement between sources is found."


def compile_all(run: Running, chat: Chat) -> None:
    """Fill in the run's report. Raises `Stopped` if it cannot go on."""
    calls, report = Calls(run, chat), run.report
    if not run.wiki.has_judge:
        report.notices.append(NO_JUDGE)
    # A claim must not stay beside a new sentence that contradicts it, only because nobody has read that yet.
    elif unread := additions.read_waiting(run.store, run.wiki):
        raise run.stop(f"The judge must first read what sources have gained, and {unread}.")
    with run.store.database.read() as tx:
        sources = planning.sources(tx, run.wiki.id, run.options.again)
    reading.read_all(run, calls, [source for source in sources if not source.is_read])
    report.notices += skipped(sources)
    # Pages are written from all their sources or not at all, so that it does not matter where a run stopped.
    run.raise_if_stopped()
    joining.join_all(run, calls, sources)

    with run.store.database.read() as tx:
        works = planning.all_work(tx, run.wiki.id, sources)
    write = partial(writing.write, run, calls, sources={source.id: source for source in sources})
    drafts = list(run.at_once("Writing pages", write, _needing_work(run, works, sources)))
    landing.Landing(run, sources).land_all(sorted(drafts, key=lambda written: written.work.slug), works)
    if report.uncited:
        report.notices.append(
            f"Sentences that the model was offered for a page, and no claim cites: {report.uncited:,}."
        )
    indexing.remove_dead_links(run)
    indexing.update_index(run)
    for slugs in (report.landed, report.held, report.refused):
        slugs[:] = sorted(set(slugs))
    report.unchanged = sorted(set(report.unchanged).difference(report.landed, report.held, report.refused))


def skipped(sources: Sequence[Source]) -> list[str]:
    reasons = ((source.name, source.reading and source.is_read and source.reading.skipped) for source in sources)
    return [f"{name} was left out, since no page can pin it under this contract. {why}" for name, why in reasons if why]


def _needing_work(run: Running, works: Sequence[Work], sources: Sequence[Source]) -> list[Work]:
    """Return those, and report the others."""
    unread, needing = {source.id: source.name for source in sources if not source.is_read}, []
    for work in works:
        state = work.state
        awaited = sorted(unread[source] for source in unread.keys() & {*state.given, *(state.draft_given or ())})
        if awaited and work.sources_with_news <= unread.keys():
            run.report.notices.append(f"The page {work.slug} is left as it is until {awaited[0]} has been read.")
        elif work.was_archived_by_somebody:
            if work.has_news:
                run.report.notices.append(f"The page {work.slug} was archived, and is not written again.")
        elif work.is_waiting_for_review and not run.options.again:
            run.report.held.append(work.slug)
        elif work.has_news or run.options.again:
            needing.append(work)
        else:
            _leave_unchanged(run, work)
    return needing


def _leave_unchanged(run: Running, work: Work) -> None:
    """Forget the sentences that are gone, so that they are new if they come back."""
    state = work.state
    if state.given != work.wanted or state.draft_given is not None:
        landing.settle(run, work, work.wanted, state.settled, state.is_emptied)
    if work.page and work.page.is_live:
        run.report.unchanged.append(work.slug)
