"""Answers a question from the wiki: retrieve, decide, draft or quote, and record what passes the gate."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from pincite._core.inputs.answers import AnswerClaim, AnswerInput, AnswerSpan, Retrieved
from pincite._core.model import limits
from pincite._core.model.findings import Finding, Refused
from pincite._core.model.judging import UNREAD_REASONS
from pincite._core.rules.registry import all_rules
from pincite._models.chat import Chat, ModelFailed
from pincite._schemas import replies
from pincite._schemas.ask import AskInput
from pincite._schemas.search import SearchInput
from pincite._store.ask import drafting, quoting
from pincite._store.callers import Caller, operation
from pincite._store.documents import answers
from pincite._store.gate import refusals
from pincite._store.gate.request import Retry
from pincite._store.search import query, sufficiency
from pincite._store.store import Store

INSUFFICIENT = "insufficient-evidence"

_RETRIEVED = 8


@operation("app")
def ask(
    store: Store, caller: Caller, wiki: str, asked: AskInput, dry_run: bool = False, idempotency_key: str | None = None
) -> replies.Asked:
    """Record a cited answer to a question, or a refusal if the evidence is not enough."""
    retry = Retry.of(idempotency_key, caller, asked)
    if not dry_run and (earlier := answers.recorded(store, wiki, retry)):
        return replies.Asked(refused=False, **dict(earlier))
    return _Asking(store, caller, wiki, asked, dry_run, retry).run()


class _Asking:
    def __init__(
        self, store: Store, caller: Caller, wiki: str, asked: AskInput, dry_run: bool, retry: Retry | None
    ) -> None:
        self._store, self._caller, self._wiki, self._dry_run, self._retry = store, caller, wiki, dry_run, retry
        self._asked, self._question = asked, asked.question
        search = SearchInput(query=asked.question, limit=_RETRIEVED, filters=asked.filters)
        self._found = found = query.find(store, wiki, search)
        self._notices, now = found.results.notices, datetime.now(UTC)
        self._retrieved = [
            Retrieved(ref=cited.ref, score=hit.score, retriever=f"pincite {found.results.mode}", retrieved_at=now)
            for hit in found.results.hits
            for cited in hit.citations
        ][: limits.RETRIEVED]
        self._dropped: list[replies.Dropped] = []

    def run(self) -> replies.Asked:
        found, chat = self._found, self._store.llm
        if found.shortfall == sufficiency.BEST_IS_RETRACTED:
            return self._refuse(found.shortfall)
        answer = self._by_model(chat) if chat and not found.shortfall else None
        if not answer:
            if not (quoted := quoting.quoted(self._store, self._wiki, self._question, found)):
                return self._refuse(
                    found.shortfall or "This wiki has text on the topic, but none that answers the question."
                )
            answer = self._record(self._passing(quoted, None), None)
            if chat and not found.shortfall:
                self._notices.append("The answer is in the evidence's own sentences, as no drafted claim landed.")
        if not answer:
            return self._refuse("The gate took none of the evidence that was found. `dropped` says why.")
        kept = {claim.text for claim in answer.claims}
        dropped = list({own.text: own for own in self._dropped if own.text not in kept}.values())
        answer.notices[:0] = self._notices
        return replies.Asked(refused=False, dropped=dropped, **dict(answer))

    def _by_model(self, chat: Chat) -> replies.Answer | None:
        strengths = self._found.strengths
        # A model can use what takes up only a part of the question.
        least = min(max(strengths), sufficiency.ENOUGH / 2)
        given = [hit for hit, strength in zip(self._found.results.hits, strengths, strict=True) if strength >= least]
        return self._record(self._drafted(chat, given), chat.name)

    def _drafted(self, chat: Chat, evidence: Sequence[replies.Hit]) -> list[AnswerClaim]:
        drafter, claims = drafting.drafter(chat, self._question, evidence), list[AnswerClaim]()
        try:
            for is_repair in (False, True):
                draft = drafter.repair(self._dropped) if is_repair else drafter.draft()
                if draft:
                    self._dropped += draft[1]
                    drafted = drafting.as_claims(draft[0], evidence)
                    fresh = {claim.text: claim for claim in drafted if all(claim.text != c.text for c in claims)}
                    claims += self._passing(list(fresh.values()), chat.name)
                    if not self._dropped:
                        break
                elif is_repair:
                    self._notices.append(f"The reply of {chat.name} could not be read as claims.")
        except ModelFailed as why:
            self._notices.append(f"The model did not finish, because {why}.")
        return claims

    def _passing(self, claims: list[AnswerClaim], model: str | None) -> list[AnswerClaim]:
        return self._without(claims, self._failures(claims, model)) if claims else []

    def _failures(self, claims: list[AnswerClaim], model: str | None) -> dict[int, list[Finding]]:
        """Return why each failing claim fails, by its position, from a dry run.

        A refusal hides the other claims' statuses, so they are then tried again.
        """
        try:
            tried = answers.write(self._store, self._caller, self._wiki, self._answer(claims, model), dry_run=True)
        except Refused as refusal:
            failures = _at_fault(refusal, len(claims))
            rest = [position for position in range(len(claims)) if position not in failures]
            later = self._failures([claims[position] for position in rest], model) if rest else {}
            return failures | {rest[position]: findings for position, findings in later.items()}
        failures = {}
        for position, claim in enumerate(tried.claims):
            findings = [finding for finding in tried.findings if finding.claim == position]
            # Under `external-urls` no claim is ever verified. And the evidence's own sentences are worth giving, marked
            # as unverified, where the judge cannot read them.
            excused = ("unpinned",) if model else ("unpinned", *UNREAD_REASONS)
            if claim.status != "verified" and not (claim.status == "unverified" and claim.reason in excused):
                message = f"The claim would land as {claim.status}."
                failures[position] = findings or [Finding(claim.reason or claim.status, "error", message)]
            elif model and any(all_rules()[finding.rule].reads_meaning for finding in findings):
                # An app's answer lands with such warnings. But nobody has read a model's draft.
                failures[position] = findings
        return failures

    def _without(self, claims: list[AnswerClaim], failures: dict[int, list[Finding]]) -> list[AnswerClaim]:
        for position, findings in sorted(failures.items()):
            # Their places are in a draft that nobody sees.
            placeless = [replace(finding, claim=None, line=None, column=None) for finding in findings]
            self._dropped.append(replies.Dropped(text=claims[position].text, findings=placeless))
        return [claim for position, claim in enumerate(claims) if position not in failures]

    def _record(self, claims: list[AnswerClaim], model: str | None) -> replies.Answer | None:
        """Record the claims as an answer. A source may have changed since the dry run, so this too can drop some."""
        while claims:
            try:
                answer = self._answer(claims, model)
                return answers.write(self._store, self._caller, self._wiki, answer, self._dry_run, self._retry)
            except Refused as refusal:
                claims = self._without(claims, _at_fault(refusal, len(claims)))
        return None

    def _answer(self, claims: list[AnswerClaim], model: str | None) -> AnswerInput:
        text, placed = "", []
        for claim in claims:
            if text:
                # Quoted sentences did not stand together, and must not read as if they had.
                text += " " if model and text.endswith(".") else "\n\n"
            placed.append(claim.model_copy(update={"span": AnswerSpan(start=len(text), end=len(text + claim.text))}))
            text += claim.text
        return AnswerInput(
            question=self._question,
            answer=text,
            claims=placed,
            retrieved=self._retrieved,
            model=model,
            **self._asked.app_ids(),
        )

    def _refuse(self, why: str) -> replies.Asked:
        finding = Finding(INSUFFICIENT, "error", why)
        if not self._dry_run:
            refs = [str(retrieved.ref) for retrieved in self._retrieved]
            refusals.log_question(self._store, self._caller, self._wiki, self._asked, self._retry, refs, finding)
        return replies.Asked(
            refused=True,
            reason=INSUFFICIENT,
            question=self._question,
            findings=[finding],
            dropped=self._dropped,
            dry_run=self._dry_run,
            notices=self._notices,
            **self._asked.app_ids(),
        )


def _at_fault(refusal: Refused, count: int) -> dict[int, list[Finding]]:
    """Return a refusal's errors by claim. If none names a claim, they are all laid on the last one."""
    errors = [finding for finding in refusal.findings if finding.severity == "error"]
    failures: dict[int, list[Finding]] = {}
    for finding in errors:
        if finding.claim is not None:
            failures.setdefault(finding.claim, []).append(finding)
    return failures or {count - 1: errors}
