"""The second phase, for one page: what stays, what the model writes anew, and where the sources disagree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from pincite._core.citing.candidates import Candidate, Pool, as_candidate
from pincite._core.citing.passages import Passage
from pincite._core.citing.prose import as_page
from pincite._core.citing.trials import run_together
from pincite._core.compiling.disagreements import rivals_of
from pincite._core.compiling.layout import DETAILS, Layout, replaced
from pincite._core.compiling.revising import Line, Place, Revising
from pincite._core.compiling.sentences import Checker, Cited, each_sentence, is_reworded
from pincite._core.judging.cited_text import text_of
from pincite._core.language.terms import terms, words
from pincite._core.model.draft import Claim
from pincite._core.model.findings import Finding
from pincite._core.model.judging import SUPPORTED, Pair
from pincite._models.chat import ModelFailed
from pincite._schemas import replies
from pincite._store.cite.scorer import Scorer
from pincite._store.compiling import drafting
from pincite._store.compiling.calls import Calls
from pincite._store.compiling.drafting import PartDrafter, Run
from pincite._store.compiling.planning import Given, Source, Work
from pincite._store.compiling.running import Running
from pincite._store.database.transactions import Transaction
from pincite._store.gate import documents
from pincite._store.gate.documents import Document
from pincite._store.status import revisions

_SENTENCES_SHOWN = 20


@dataclass(frozen=True, eq=False)
class _Sentence:
    source: str
    """Its id."""
    passage: int
    digest: str
    candidate: Candidate


@dataclass
class Written:
    """What has been made of a page, before it is laid out."""

    work: Work
    document: Document | None
    stored: replies.Page | None
    """None unless it is live."""
    revising: Revising
    given: Given
    dropped: list[replies.Dropped] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each source failed, by name."""
    model: str | None = None
    uncited: int = 0
    """How many of the sentences that the model was offered no claim cites."""

    @property
    def is_edited(self) -> bool:
        """A page that somebody has written since the run began counts too."""
        page = self.work.page
        return self.stored is not None and (page is None or page.is_edited or page.revision != self.stored.revision)


def write(run: Running, calls: Calls, work: Work, sources: Mapping[str, Source]) -> Written:
    """`sources` has those that are in force, by id. The judge and the model run with no transaction open."""
    with run.store.database.read() as tx:
        written = _as_it_stands(run, tx, work)
        tx.close()
        _Writer(run, calls, Scorer(run.store, tx, run.wiki), sources, written).write()
    return written


def _as_it_stands(run: Running, tx: Transaction, work: Work) -> Written:
    document, stored = documents.find(tx, run.wiki.id, "page", work.slug), None
    if document and document.is_live:
        stored = revisions.read(tx, run.store, run.wiki, "page", work.slug).as_page()
    page = as_page(stored.markdown if stored else f"# {work.title}\n", run.wiki.contract)
    return Written(work, document, stored, Revising(page), work.wanted)


class _Writer:
    def __init__(
        self, run: Running, calls: Calls, scorer: Scorer, sources: Mapping[str, Source], written: Written
    ) -> None:
        self._run, self._calls, self._scorer, self._written = run, calls, scorer, written
        self._work, self._page, self._language = written.work, written.revising, run.wiki.language
        self._checker = Checker(run.wiki.policy, self._language, scorer.rerank)
        self._sentences = [each for source in self._work.passages for each in self._sentences_of(sources[source])]
        self._given = {(source, digest) for source, own in self._work.state.given.items() for digest in own}

    def _sentences_of(self, source: Source) -> Iterator[_Sentence]:
        version = self._run.version(source.id, source.version)
        for position, own in self._work.passages[source.id].items():
            for sentence in own:
                yield _Sentence(
                    source.id, position, sentence.digest, as_candidate(sentence.within(version), self._language)
                )

    def write(self) -> None:
        quotes = self._sort_out_claims()
        fresh = [each for each in self._sentences if self._is_fresh(each, quotes)]
        for part in drafting.in_parts(self._as_runs(fresh)):
            self._draft(part)
        if self._run.wiki.has_judge:
            self._find_disagreements(fresh)
        self._written.uncited = sum(not any(self._page.citing(each.candidate.passage)) for each in fresh)
        landing = {line.claim.text for line in self._page.lines}
        self._written.dropped = list({d.text: d for d in self._written.dropped if d.text not in landing}.values())

    def _score(self, pairs: list[Pair]) -> Mapping[str, int]:
        if not self._run.wiki.has_judge:
            return {pair.digest: SUPPORTED for pair in pairs}
        scores = self._scorer.score(pairs)
        for failure in self._scorer.failures.values():
            if not failure.lasting:
                raise self._run.stop(f"No claim could be judged, because {failure.cause}.")
        return scores

    # What stays ---------------------------------------------------------------------------------------------------

    def _sort_out_claims(self) -> dict[str, list[str]]:
        """Keep each claim that holds, or that an unchanged sentence still bears out. Return what the others quoted."""
        stored = self._written.stored
        by_span = {(each.span.start, each.span.end): each for each in (stored.claims if stored else ()) if each.span}
        broken: list[tuple[Claim, replies.Claim]] = []
        for claim in self._page.page.claims:
            known = by_span.get(claim.span or (0, 0))
            if known and known.status in ("stale", "retracted"):
                broken.append((claim, known))
            else:
                self._page.keep(claim, list(_places(known)) if known else [])

        unchanged = Pool(each.candidate for each in self._sentences if (each.source, each.digest) in self._given)
        works = [
            self._checker.support(claim, Pool(()) if _is_contradicted(known) else unchanged) for claim, known in broken
        ]
        quotes: dict[str, list[str]] = {}
        for (claim, known), support in zip(broken, run_together(works, self._score), strict=True):
            if not isinstance(support, Finding):
                self._page.cite_again(claim, support)
                continue
            self._page.removed.append(claim)
            for citation in known.citations:
                if citation.quote and citation.cause != "contradicted":
                    quotes.setdefault(citation.source_id, []).append(citation.quote)
        self._page.carry_disagreements()
        return quotes

    def _is_fresh(self, sentence: _Sentence, quotes: Mapping[str, list[str]]) -> bool:
        """Return whether no claim cites it, and it is new or is much like what a claim that is gone cited."""
        passage = sentence.candidate.passage
        if any(self._page.citing(passage)):
            return False
        if self._run.options.again or (sentence.source, sentence.digest) not in self._given:
            return True
        return any(is_reworded(passage.text, quote) for quote in quotes.get(passage.version.source, ()))

    # What is new --------------------------------------------------------------------------------------------------

    def _as_runs(self, fresh: list[_Sentence]) -> list[Run]:
        chosen, runs = set(fresh), []
        for (_, _, is_fresh), own in groupby(self._sentences, lambda each: (each.source, each.passage, each in chosen)):
            if is_fresh:
                runs.append([sentence.candidate for sentence in own])
        return runs

    def _draft(self, part: list[Run]) -> None:
        by_source = [list(own) for _, own in groupby(part, lambda run: run[0].passage.version.source)]
        drafter = PartDrafter(self._calls, self._work.slug, self._checker, self._score, self._why_unread)
        try:
            outcome = drafter.draft(part, self._request(part))
        except ModelFailed as error:
            if len(by_source) == 1:
                self._fail(part, f"The page {self._work.slug} could not be written from it, because {error}.")
                self._leave_for_later(part)
            else:
                # One source's text may be the cause, and the others must not fail with it.
                for own in by_source:
                    self._draft(own)
            return
        if outcome.unmended:
            self._fail(part, f"Claims of the page {self._work.slug} were not mended, because {outcome.unmended}.")
            self._leave_for_later(part)
        self._written.dropped += outcome.dropped
        for cited in outcome.cited:
            if self._page.add(cited):
                self._written.model = self._calls.model

    def _why_unread(self) -> str:
        return next(iter(self._scorer.failures.values())).cause

    def _request(self, part: list[Run]) -> dict[str, object]:
        request: dict[str, object] = {"page": self._work.title}
        sections = Layout(replaced(self._page.page.body, ())).section_names + [
            line.section for line in self._page.added
        ]
        if sections:
            request["sections"] = list(dict.fromkeys(sections))
        wanted = frozenset().union(*(candidate.own_terms for run in part for candidate in run))
        shared = {
            line.claim.text: len(wanted.intersection(terms(line.claim.text, self._language)))
            for line in self._page.lines
        }
        if nearest := sorted(filter(shared.get, shared), key=lambda text: -shared[text])[:_SENTENCES_SHOWN]:
            request["already_written"] = nearest
        return request

    def _fail(self, part: list[Run], reason: str) -> None:
        for run in part:
            self._written.failures.setdefault(run[0].passage.version.source, reason)

    def _leave_for_later(self, part: list[Run]) -> None:
        left = {candidate for run in part for candidate in run}
        digests = {(each.source, each.digest) for each in self._sentences if each.candidate in left}
        given = self._written.given
        for source in {source for source, _ in digests}:
            given[source] = [digest for digest in given[source] if (source, digest) not in digests]

    # Where sources disagree ---------------------------------------------------------------------------------------

    def _find_disagreements(self, fresh: list[_Sentence]) -> None:
        """Compare each new claim with all the page's evidence, and each old one with what is new in that."""
        every, new = Pool(each.candidate for each in self._sentences), Pool(each.candidate for each in fresh)
        lines = [line for line in self._page.lines if line.places and line.can_move]
        cited: dict[Line, list[Candidate]] = {line: [] for line in self._page.lines}
        for sentence in self._sentences:
            for line in self._page.citing(sentence.candidate.passage):
                cited[line].append(sentence.candidate)
        works = [
            rivals_of(line, cited[line], new if line.is_settled else every, self._checker, self._language)
            for line in lines
        ]
        for line, rivals in zip(lines, run_together(works, self._score), strict=True):
            for rival in rivals:
                if other := self._line_for(rival):
                    self._page.disagree(line, other)

    def _line_for(self, sentence: Passage) -> Line | None:
        """Return the claim that says what a sentence does. If the model left it out, that is the sentence itself."""
        wanted = set(words(sentence.text))
        citing = (line for line in self._page.citing(sentence) if line.can_move)
        if line := max(citing, key=lambda line: len(wanted.intersection(words(line.claim.text))), default=None):
            return line
        text = list(each_sentence(" ".join(text_of(sentence.version, sentence.span).split())))[-1].lstrip("-*+> ")
        work = self._checker.new_sentence(text, [as_candidate(sentence, self._language)], DETAILS)
        [result] = run_together([work], self._score)
        if isinstance(result, Cited):
            return self._page.add(result)
        self._written.dropped.append(replies.Dropped(text=text, findings=result))
        return None


def _places(claim: replies.Claim) -> Iterator[Place]:
    for citation in claim.citations:
        span = citation.current.span if citation.current else citation.span
        if span and citation.quote is not None:
            yield citation.source_id, span.start, span.end


def _is_contradicted(claim: replies.Claim) -> bool:
    return any(citation.cause == "contradicted" for citation in claim.citations)
