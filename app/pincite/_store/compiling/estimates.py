"""A dry run: what would be read and written, and about how many tokens that takes."""

import math

from pincite._schemas.compiling import Compiled, CompileInput, Plan
from pincite._store.compiling import compiler, drafting, joining, planning, reading
from pincite._store.compiling.calls import tokens_in
from pincite._store.compiling.planning import Work
from pincite._store.compiling.running import version_reader
from pincite._store.store import Store
from pincite._store.wikis import Wiki

# What nobody knows until a model has read the sources.
_CONCEPTS_IN_A_PART, _PAGES_FOR_A_PASSAGE, _SHARE_MENDED = 2.5, 1.2, 0.4
_BYTES_FOR_A_CONCEPT, _BYTES_AROUND_A_PASSAGE = 80, 40


def plan(store: Store, wiki: Wiki, options: CompileInput) -> Compiled:
    with store.database.read() as tx:
        sources = planning.sources(tx, wiki.id, options.again)
        works = [work for work in planning.all_work(tx, wiki.id, sources) if not work.was_archived_by_somebody]
    report, due = Compiled(dry_run=True, notices=compiler.skipped(sources)), []
    for work in works:
        if work.is_waiting_for_review and not options.again:
            report.held.append(work.slug)
        elif work.has_news or options.again:
            due.append(work)
        elif work.page and work.page.is_live:
            report.unchanged.append(work.slug)

    unread, version = [source for source in sources if not source.is_read], version_reader(store, wiki)
    parts = new_bytes = 0
    for source in unread:
        reader = reading.Reader(source, version(source.id, source.version), wiki)
        parts += len(reader.parts)
        new_bytes += sum(reader.sizes) + _BYTES_AROUND_A_PASSAGE * len(reader.sizes)
    report.tokens, calls = _estimate(parts, new_bytes, [_unwritten_bytes(work, options) for work in due])
    report.plan = Plan(read=[source.name for source in unread], write=[work.slug for work in due], calls=calls)
    return report


def _estimate(parts: int, new_bytes: int, page_bytes: list[int]) -> tuple[int, int]:
    """Return the tokens and the calls for reading so much, and for writing that and the pages that wait already."""
    concepts = _CONCEPTS_IN_A_PART * parts
    joins = math.ceil(concepts / joining.NEW_AT_ONCE)
    to_read = parts * len(reading.TASK) + new_bytes + joins * len(joining.TASK) + 2 * concepts * _BYTES_FOR_A_CONCEPT
    drafts = concepts + sum(math.ceil(size / drafting.PART_BYTES) for size in page_bytes)
    evidence = _PAGES_FOR_A_PASSAGE * new_bytes + sum(page_bytes)
    # A reply is about as long as its evidence. A try to mend it sends both again, and gets a reply of its own.
    to_draft = drafts * len(drafting.TASK.instructions + drafting.TASK.reply_in_form) + 2 * evidence
    to_mend = 1.5 * _SHARE_MENDED * to_draft
    return tokens_in(to_read + to_draft + to_mend), round(parts + joins + drafts * (1 + _SHARE_MENDED))


def _unwritten_bytes(work: Work, options: CompileInput) -> int:
    size = 0
    for source, passages in work.passages.items():
        given = set() if options.again else set(work.state.given.get(source, ()))
        for sentences in passages.values():
            if own := sum(sentence.end - sentence.start for sentence in sentences if sentence.digest not in given):
                size += own + 3 * _BYTES_AROUND_A_PASSAGE
    return size
