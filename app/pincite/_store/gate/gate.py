"""The gate. Every page, answer and edge is written by `write`, which runs the rules inside the transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pincite._core.contracts import Contract
from pincite._core.locating.locators import needs
from pincite._core.markdown.wikilinks import linked_keys, page_keys
from pincite._core.model.draft import Draft
from pincite._core.model.errors import Conflict
from pincite._core.model.evidence import Earlier, Evidence
from pincite._core.model.findings import Refused, has_errors
from pincite._core.model.policy import HoldMode
from pincite._core.model.verdict import Verdict, claim_ids
from pincite._core.rules.check import check
from pincite._core.rules.holding import held_for
from pincite._core.rules.overrides import OVERRIDDEN, Acceptance, Overrides
from pincite._core.rules.registry import all_rules
from pincite._core.staleness.lock import Bound
from pincite._store import wikis
from pincite._store.database.connections import Record, Transaction, as_json
from pincite._store.gate import holds
from pincite._store.gate.evidence import StoredEvidence, Surroundings
from pincite._store.gate.holds import Held as Held
from pincite._store.gate.new_revision import NewRevision
from pincite._store.gate.scoring import Scoring, Unjudged
from pincite._store.sources import sources
from pincite._store.status import revisions
from pincite._store.status.citations import ref_of
from pincite._store.store import Store
from pincite._store.wikis import Wiki

# Reasons for which a claim is unverified although its citations resolve.
_STILL_CITED = {None, "unpinned", OVERRIDDEN, *(rule.name for rule in all_rules().values() if rule.reads_meaning)}


@dataclass
class Write:
    name: str
    draft: Draft
    contract: Contract | None = None
    """The contract under which the draft was parsed, if one was needed."""
    markdown: Callable[[list[list[str]]], str] | None = None
    """For a page that came as JSON: makes its Markdown from each claim's refs."""
    precondition: Callable[[Record], None] | None = None
    """Sees the locked document, and raises to stop the write."""
    around: Surroundings = field(default_factory=Surroundings)
    earlier: Callable[[Evidence], Sequence[Earlier]] | None = None
    """The bindings to carry, where they are not simply the last revision's."""
    earlier_sources: set[str] = field(default_factory=set)
    imported_from: str | None = None
    metadata: dict[str, Any] | None = None
    also: Callable[[Transaction, dict[str, Any]], None] | None = None
    """Writes what else belongs to the revision, given its `wiki`, `document` and `revision`."""

    hold: Sequence[HoldMode] = ()
    """Besides the policy's modes."""
    original: Callable[[], bytes] | None = None
    """What to hold of a page that could not be read."""
    locked: Sequence[Bound] = ()
    """What to hold with it, so that approval can make `earlier` again."""
    approved: Acceptance | None = None
    """Set where a reviewer sends it, so that it is not held."""


class OtherContract(Conflict):
    pass


@dataclass(frozen=True)
class Landed:
    revision: revisions.Revision
    created: bool
    changed: bool


def write(store: Store, wiki_name: str, request: Write, author: str, dry_run: bool = False) -> Landed:
    """Raises `Refused`, with every finding, if any is an error; or `Held`, if the policy queues the page."""
    scoring = Scoring(store)
    while True:
        try:
            with store.database.write(author, keep=not dry_run) as tx:
                wiki = wikis.enter(tx, wiki_name)
                landed = _write(tx, store, wiki, request, scoring)
        except Unjudged as unjudged:
            scoring.ask(unjudged)
        except holds.Hold as hold:
            review = holds.add(store, hold, _as_held(request), author, dry_run)
            raise Held(review.model_copy(update={"notices": request.draft.notices})) from None
        except Refused as refusal:
            if not dry_run:
                _log_refusal(store, wiki.id, request, refusal, author)
            raise
        else:
            landed.revision.fields["dry_run"] = dry_run
            return landed


def _lock(tx: Transaction, wiki: Wiki, request: Write) -> tuple[Record, StoredEvidence]:
    if request.contract not in (None, wiki.contract):
        raise OtherContract("The wiki's contract changed while the page was being read. Send it again.")
    key = {"wiki": wiki.id, "kind": request.draft.kind, "name": request.name}
    if not (document := tx.first("gate.add_document", **key)):
        tx.run("gate.lock_document", **key)
        document = tx.one("gate.document", **key)
    if request.precondition:
        request.precondition(document)
    wanted = needs(request.draft, wiki.contract)
    wanted.sources |= request.earlier_sources
    sources.add_urls(tx, wiki.id, wanted.urls)
    return document, StoredEvidence(tx, wiki, wanted, document, request.around, lock=True)


def overrides_of(tx: Transaction, document: Record, ids: list[str], now: Acceptance | None = None) -> Overrides:
    may_have = document.kind == "page" and document.current_revision
    rows = tx.all("reviews.overrides", wiki=document.wiki_id, document=document.document_id) if may_have else ()
    return Overrides(ids, {(row.claim_id, row.rule) for row in rows}, now)


def _write(tx: Transaction, store: Store, wiki: Wiki, request: Write, scoring: Scoring) -> Landed:
    draft = request.draft
    document, evidence = _lock(tx, wiki, request)
    verdict = check(draft, evidence, wiki.contract, wiki.policy, request.earlier(evidence) if request.earlier else None)
    ids = claim_ids(wiki.name, request.name, draft, verdict)
    overrides = overrides_of(tx, document, ids, request.approved)
    # What cannot land is not worth the judge's time.
    may_land = not has_errors(finding for finding in verdict.findings if not overrides.cover(finding))
    scores = scoring.apply(wiki, draft, verdict, evidence) if may_land else {}
    accepted = overrides.apply(verdict)

    body = request.markdown(_refs(draft, verdict)) if request.markdown else draft.body
    created = not document.current_revision or document.archived_at is not None
    same_bindings = [e.binding.target for e in evidence.earlier()] == [c.binding.target for c in verdict.citations]
    edited = created or body != document.body or not same_bindings
    fails = has_errors(verdict.findings)
    may_hold = draft.kind == "page" and request.approved is None and (edited or fails)
    if why := may_hold and held_for(draft, verdict.findings, {*wiki.policy.hold, *request.hold}):
        raise holds.Hold(why, verdict.findings, document)
    if fails:
        raise Refused(verdict.findings)

    key = {"wiki": wiki.id, "document": document.document_id, "revision": document.current_revision}
    changed = edited or _stands_otherwise(tx, key, verdict, scores)
    key["revision"] += changed
    revision = None
    if changed:
        new = NewRevision(key, draft, body, verdict, ids)
        created_at = new.add(tx, wiki, request.metadata)
        if scores:
            tx.run("gate.add_scores", **key, judge=scoring.judge, scores=as_json(scores))
        elif OVERRIDDEN not in verdict.reasons.values():
            revision = new.as_written(created_at, tx.author, store.sources_url(wiki.name))
    _add_the_rest(tx, key, request, accepted)
    revision = revision or revisions.read(tx, store, wiki, draft.kind, request.name)
    revision.fields.update(findings=verdict.findings, notices=verdict.notices)
    return Landed(revision, created, changed)


def _add_the_rest(tx: Transaction, key: dict[str, Any], request: Write, accepted: set[tuple[str, str]]) -> None:
    """What a write leaves whether or not it made a revision."""
    draft = request.draft
    if draft.kind == "page":
        links = {"link_keys": page_keys(draft), "links_to": linked_keys(draft)}
        tx.run("gate.update_page", **key, **links, path=request.imported_from)
    if request.approved and accepted:
        reason = {"reason": request.approved.reason, "author": tx.author}
        tx.run("reviews.add_overrides", **key, **reason, pairs=as_json(sorted(accepted)))
    if request.imported_from and not request.approved:
        tx.run("reviews.replace_imported", **key, slug=request.name, path=request.imported_from, author=tx.author)
    if request.also:
        request.also(tx, key)


def _stands_otherwise(tx: Transaction, key: dict[str, Any], verdict: Verdict, scores: dict[int, int | None]) -> bool:
    """Whether the rules or the judge say something new of an unchanged draft. With no judge, its scores stay."""
    return any(
        (row.reason, row.score) != (verdict.reasons.get(row.claim), scores.get(row.claim))
        for row in tx.all("gate.standing", **key)
        if scores or not row.judge
    )


def _refs(draft: Draft, verdict: Verdict) -> list[list[str]]:
    refs: list[list[str]] = [[] for _ in draft.claims]
    for citation in verdict.citations:
        binding, claim = citation.binding, citation.claim
        # What proves nothing must not turn into proof when the Markdown is exported and read again.
        proves = not binding.reason and verdict.reasons.get(claim or 0) in _STILL_CITED
        if claim is not None and (proves or binding.reason == "unpinned"):
            refs[claim].append(ref_of(binding.source, binding.version, binding.span, binding.whole))
    return refs


def _as_held(request: Write) -> dict[str, Any]:
    draft = request.draft
    return {
        "bytes": request.original() if request.original and not draft.readable else draft.body.encode(),
        "structured": draft.structured,
        "path": request.imported_from,
        "locked": as_json([bound.model_dump(mode="json") for bound in request.locked]) if request.locked else None,
    }


def _log_refusal(store: Store, wiki: int, request: Write, refusal: Refused, author: str) -> None:
    draft = request.draft
    with store.database.write(author) as tx:
        tx.run(
            "gate.add_refusal",
            wiki=wiki,
            kind=draft.kind,
            name=None if draft.kind == "answer" else request.name,
            body=draft.body,
            question=draft.question,
            refs=[draft.written(marker).content.strip() for marker in draft.markers()],
            findings=as_json([finding.as_json() for finding in refusal.findings]),
            author=author,
        )
