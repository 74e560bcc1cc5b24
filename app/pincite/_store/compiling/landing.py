"""Lays out the pages that a run has written, lands them, and records how far each has got."""

from collections.abc import Sequence

from pincite._core.citing.prose import as_page
from pincite._core.compiling import frontmatter
from pincite._core.compiling.layout import with_line_ends_of
from pincite._core.compiling.links import Neighbours
from pincite._core.model.errors import InvalidInput, PreconditionFailed
from pincite._core.model.names import link_key
from pincite._core.rules.holding import held_for
from pincite._schemas import replies
from pincite._schemas.compiling import DroppedClaim, Failure
from pincite._schemas.documents import Replacing
from pincite._store.compiling import planning
from pincite._store.compiling.planning import Given, Source, Work
from pincite._store.compiling.running import Running
from pincite._store.compiling.sending import CHANGED_MEANWHILE, Change, refuse, send
from pincite._store.compiling.writing import Written
from pincite._store.database.transactions import as_json
from pincite._store.documents import pages
from pincite._store.gate.request import Compiling
from pincite._store.sources import renames


def settle(run: Running, work: Work, given: Given, settled: str = "", is_emptied: bool = False) -> None:
    """Record how far a page has been written, and withdraw any draft of it that is still held."""
    key = {"wiki": run.wiki.id, "slug": work.slug}
    with run.write() as tx:
        tx.run("compiling.settle", **key, given=as_json(given), settled=settled, is_emptied=is_emptied)
        tx.run("compiling.replace_held", **key, author=tx.author, kept=None)
        if given == work.wanted:
            tx.run("compiling.forget_replies", wiki=run.wiki.id, subject=f"page {work.slug}")


class Landing:
    def __init__(self, run: Running, sources: Sequence[Source]) -> None:
        self._run, self._report, self._contract = run, run.report, run.wiki.contract
        self._sources = {source.name: source for source in sources}

    def land_all(self, drafts: Sequence[Written], works: Sequence[Work]) -> None:
        """Every page is laid out first, so that each links only to those that will be there."""
        with self._run.store.database.read() as tx:
            titles = planning.titles(planning.pages(tx, self._run.wiki.id))
        changes = []
        for written in drafts:
            slug = written.work.slug
            self._report.dropped += [DroppedClaim(page=slug, **dict(each)) for each in written.dropped]
            self._report.failed += [Failure(source=name, reason=why) for name, why in written.failures.items()]
            if not (written.revising.lines or written.is_edited):
                titles.pop(slug, None)
                self._leave_empty(written)
            elif change := self._change_for(written):
                changes.append((written, change))
                if not held_for(as_page(change.markdown, self._contract), [], self._run.wiki.policy.hold):
                    titles[slug] = written.work.title

        places = {work.slug: [(source, at) for source, own in work.passages.items() for at in own] for work in works}
        neighbours, link_keys = Neighbours(titles, places), set(map(link_key, titles))
        for written, change in self._run.in_turn("Landing pages", changes):
            if written.revising.has_changes and not written.is_edited:
                sentences = " ".join(line.claim.text for line in written.revising.lines)
                change.markdown = neighbours.with_related(change.slug, change.markdown, sentences)
            self._land(written, change, link_keys)

    def _leave_empty(self, written: Written) -> None:
        """A page with nothing left is not written. One that was is archived, and comes back if its evidence does."""
        run, work = self._run, written.work
        settle(run, work, written.given, is_emptied=work.state.is_emptied or bool(written.stored))
        if not written.stored:
            if not written.failures:
                self._report.notices.append(f"The page {work.slug} was not written, since it has no claim that passed.")
            return
        try:
            pages.archive(run.store, run.caller, run.wiki.name, work.slug, Replacing.revision(written.stored.revision))
        except PreconditionFailed:
            refuse(run, work.slug, CHANGED_MEANWHILE)
        else:
            self._report.archived.append(work.slug)
            self._report.removed += len(written.revising.removed)

    def _change_for(self, written: Written) -> Change | None:
        work, names = written.work, {name for line in written.revising.lines for name in line.sources}
        cited = [self._sources[name] for name in sorted(names.intersection(self._sources))]
        cited = [source for source in cited if source.id in work.confidence]
        try:
            markdown = self._markdown(written, cited)
        except InvalidInput as error:
            refuse(self._run, work.slug, str(error))
            return None
        seen = {source.name: source.version for source in cited}
        return Change(work.slug, written.document, markdown, Compiling(written.model, written.is_edited), seen)

    def _markdown(self, written: Written, cited: Sequence[Source]) -> str:
        work, revising, stored = written.work, written.revising, written.stored
        if stored and not self._is_worth_sending(written, stored):
            return stored.markdown
        laid, rivals, contributions = revising.laid_out(), revising.rivals(), {}
        for source in cited:
            version, confidence = self._run.version(source.id, source.version), work.confidence[source.id]
            disagreeing = rivals.get(source.name, ())
            contributions[source.name] = frontmatter.contribution(version, confidence, self._contract, disagreeing)
        if stored and written.is_edited:
            laid.head = frontmatter.for_edited_page(laid.head, self._outdated_pins(written, stored), contributions)
        else:
            laid.drop_empty_sections()
            laid.head = frontmatter.for_new_page(work.title, contributions)
        if not revising.is_kept_by(as_page(laid.markdown(), self._contract)):
            raise InvalidInput("Its sentences cannot be changed without changing what others cite. Mend it by hand.")
        return with_line_ends_of(revising.page.body, laid.markdown())

    def _is_worth_sending(self, written: Written, stored: replies.Page) -> bool:
        """A pin goes stale on any change of its source. To renew one is worth a revision, but not a reviewer's time."""
        if written.revising.has_changes or any(pin.status == "retracted" for pin in stored.pins):
            return True
        would_be_held = written.is_edited or held_for(written.revising.page, [], self._run.wiki.policy.hold)
        return bool(written.work.setbacks) and not would_be_held

    def _outdated_pins(self, written: Written, stored: replies.Page) -> set[str]:
        """Return the names, as the page has them, of the sources whose pins no longer hold."""
        broken = {pin.source_id for pin in stored.pins if pin.status in ("stale", "retracted")}
        with self._run.store.database.read() as tx:
            named = renames.find(tx, self._run.wiki.id, frontmatter.pinned_names(written.revising.page))
        return {name for name, source in named.items() if source.source_name in broken}

    def _land(self, written: Written, change: Change, landing_too: set[str]) -> None:
        run, work, state = self._run, written.work, written.work.state
        if written.stored and not self._is_worth_sending(written, written.stored):
            settle(run, work, written.given, work.setbacks)
            self._report.unchanged.append(work.slug)
            return
        # If the process is killed, or a reviewer decides, the next run finds out by this what became of the draft.
        key = {"wiki": run.wiki.id, "slug": work.slug}
        with run.write() as tx:
            tx.run(
                "compiling.settle",
                **key,
                given=as_json(state.given),
                settled=state.settled,
                is_emptied=state.is_emptied,
            )
            draft = {"markdown": change.markdown, "base": change.base}
            tx.run("compiling.announce_draft", **key, **draft, given=as_json(written.given), settled=work.setbacks)
        outcome = send(run, change, landing_too)
        if outcome in ("landed", "held"):
            self._report.added += len(written.revising.added)
            self._report.removed += len(written.revising.removed)
        if outcome == "landed":
            settle(run, work, written.given)
        elif outcome in ("unchanged", "rejected"):
            settle(run, work, written.given, work.setbacks, state.is_emptied)
