"""One part of a page's evidence: the model drafts claims, hears what failed, and has one try to mend that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pincite._core.citing.candidates import Candidate
from pincite._core.citing.passages import Passage
from pincite._core.citing.trials import Score, run_together
from pincite._core.compiling import layout, readings, sentences
from pincite._core.compiling.sentences import UNREAD, Checker, Cited
from pincite._core.language.terms import words
from pincite._models.chat import Message, ModelFailed
from pincite._models.drafting import CLAIM_RULES, Draft, Drafter, Task, schema_of_claims
from pincite._schemas import replies
from pincite._store.compiling.calls import Calls

PART_BYTES = 4_000
_LEAST_SENTENCE_BYTES = 100  # so that a part of short rows does not call for too long a reply
TASK = Task(
    "Write for the wiki page that is named in `page`, from the numbered evidence alone. Give a claim for each fact in "
    f"the evidence that belongs on that page, and that is not in `already_written`. {CLAIM_RULES} Name the subject in "
    "each claim, and use no pronoun for it. Where sources disagree, give each one's version as a claim of its own. "
    "Give each claim a `section`: a heading of a few words, which is one of `sections` if one fits. One or two claims "
    "that say what the page is about have the section Summary.",
    form='{"claims": [{"text": string, "evidence": [number], "section": string}]}',
    most_claims=200,
)

Run = list[Candidate]
"""Sentences that follow one another in a source. The model is shown them as one item of evidence."""


def passage_of(run: Run) -> Passage:
    first = run[0].passage
    return replace(first, span=first.version.text.span(first.span.start, run[-1].passage.span.end))


def in_parts(runs: Sequence[Run]) -> Iterator[list[Run]]:
    sizes = [max(readings.size_of(passage_of(run)), _LEAST_SENTENCE_BYTES * len(run)) for run in runs]
    return readings.in_parts(runs, sizes, PART_BYTES)


@dataclass
class Outcome:
    cited: list[Cited] = field(default_factory=list)
    dropped: list[replies.Dropped] = field(default_factory=list)
    unmended: str | None = None
    """Why the model's try to mend them came to nothing."""

    def add_mended(self, mended: "Outcome") -> None:
        """Each new sentence that passed takes the place of the first that it seems to be a correction of."""
        passed = {each.claim.text for each in self.cited}
        for text in (each.claim.text for each in mended.cited if each.claim.text not in passed):
            same = (each for each in self.dropped if each.text == text)
            alike = (each for each in self.dropped if sentences.is_reworded(each.text, text))
            if original := next(same, None) or next(alike, None):
                self.dropped.remove(original)
        self.cited += mended.cited
        self.dropped += mended.dropped


class PartDrafter:
    def __init__(self, calls: Calls, slug: str, checker: Checker, score: Score, why_unread: Callable[[], str]) -> None:
        self._calls, self._slug, self._checker, self._score, self._why_unread = calls, slug, checker, score, why_unread

    def draft(self, part: Sequence[Run], request: dict[str, object]) -> Outcome:
        """Raises `ModelFailed` if nothing can be made of the model's reply."""
        evidence = [readings.as_evidence(passage_of(run)) for run in part]
        schema = schema_of_claims(len(part), min(2 * sum(map(len, part)), TASK.most_claims), section={"type": "string"})

        def complete(messages: Sequence[Message]) -> str:
            subject = f"page {self._slug}"
            return self._calls.reply(subject, messages, schema, lambda reply: TASK.claims_in(reply) is not None)

        drafter = Drafter(complete, TASK, evidence, request)
        outcome = self._checked(self._readable(drafter.draft()), part)
        mendable = [each for each in outcome.dropped if each.findings[0].rule != UNREAD]
        if outcome.dropped and not (outcome.cited or mendable):
            raise ModelFailed(self._why_unread())
        if mendable:
            try:
                mended = self._checked(self._readable(drafter.repair(mendable)), part)
            except ModelFailed as error:
                outcome.unmended = str(error)
            else:
                outcome.add_mended(mended)
        return outcome

    def _readable(self, draft: Draft | None) -> Draft:
        if draft is None:
            raise ModelFailed(f"the reply of {self._calls.model} could not be read as claims")
        return draft

    def _checked(self, draft: Draft, part: Sequence[Run]) -> Outcome:
        texts, works = [], []
        by_words = {tuple(words(candidate.passage.text)): candidate for run in part[::-1] for candidate in run}
        for drafted in draft[0]:
            evidence = [candidate for position in drafted.evidence for candidate in part[position]]
            shown = " ".join(str(readings.as_evidence(passage_of(part[position]))) for position in drafted.evidence)
            section = layout.section_name(drafted.section, shown)
            for text in sentences.each_sentence(drafted.text):
                texts.append(text)
                # A sentence that is copied word for word needs no right number.
                is_named = any(words(candidate.passage.text) == words(text) for candidate in evidence)
                copied = None if is_named else by_words.get(tuple(words(text)))
                works.append(self._checker.new_sentence(text, [copied] if copied else evidence, section))
        outcome = Outcome(dropped=list(draft[1]))
        for text, result in zip(texts, run_together(works, self._score), strict=True):
            if isinstance(result, Cited):
                outcome.cited.append(result)
            else:
                outcome.dropped.append(replies.Dropped(text=text, findings=result))
        return outcome
