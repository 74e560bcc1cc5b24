"""The gate's steps up to its decision: taking the locks, and running the rules on what is locked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pincite._core.locating.locators import needs
from pincite._core.markdown.pages import parse_page
from pincite._core.model.errors import Conflict, PreconditionFailed
from pincite._core.model.evidence import Earlier
from pincite._core.model.findings import has_errors
from pincite._core.model.json_claims import describe_loss, json_claims_of, markdown_view
from pincite._core.model.judging import SUPPORTED
from pincite._core.model.verdict import Verdict, claim_ids
from pincite._core.rules import shown
from pincite._core.rules.check import check
from pincite._core.rules.citation_marks import CitationMark, citation_marks
from pincite._core.rules.locked_reviews import LockedReviews
from pincite._core.rules.overrides import Overrides
from pincite._core.staleness.lock import Lock, Recall
from pincite._core.staleness.saved_context import ContextSaver
from pincite._store.access import privacy
from pincite._store.callers import Caller
from pincite._store.database.transactions import Transaction
from pincite._store.gate import documents, stored_drafts
from pincite._store.gate.confirmations import drop_settled_findings
from pincite._store.gate.documents import Document
from pincite._store.gate.evidence import StoredEvidence
from pincite._store.gate.preconditions import AsImported
from pincite._store.gate.request import Write
from pincite._store.gate.scoring import Judged, Scoring
from pincite._store.sources import chunks, versions
from pincite._store.wikis import Wiki


class OtherContract(Conflict):
    pass


@dataclass(frozen=True)
class Checked:
    """A draft after the rules, the judge and any reviewer's acceptance."""

    verdict: Verdict
    claim_ids: list[str]
    judged: Judged
    newly_accepted: set[tuple[str, str]]
    """Each claim id and rule whose finding a reviewer accepts with this write."""
    body: str
    """The text to store."""
    is_edit: bool
    """Its text, or what it cites, is not the live revision's."""
    locked: LockedReviews
    id_of: Callable[[str], str]
    """Gives the id of a source that it cites."""
    marks: list[CitationMark]
    """For an answer that may land: one for each citation."""


@dataclass
class _OverrideRow:
    claim_id: str
    rule: str


def lock_document(tx: Transaction, wiki: Wiki, request: Write) -> Document:
    if request.contract not in (None, wiki.contract):
        raise OtherContract("The wiki's contract changed while the page was being read. Send it again.")
    document = documents.add_or_lock(tx, wiki.id, request.draft.kind, request.name)
    for precondition in request.preconditions:
        precondition.check(document)
    return document


def restore_json_claims(tx: Transaction, wiki: Wiki, request: Write, page: Document) -> Write:
    """Return the request with the page's JSON claims in place of the paragraphs that still show them.

    So whoever saves a page's Markdown, by whichever door, keeps all of each claim that they did not edit. Those
    that the draft brings from a folder's lock take the place of the stored ones.
    """
    draft = request.draft
    if not page.has_json_claims or draft.structured or not draft.readable or request.repinning:
        return request
    stored, given = stored_drafts.json_claims(tx, page), json_claims_of(draft)
    for precondition in request.preconditions:
        if isinstance(precondition, AsImported):
            precondition.check_json_claims(page, stored, given)
    texts_given = {claim.text for claim in given}
    offered = given + [claim for claim in stored if claim.text not in texts_given]
    restored = parse_page(request.name, draft.body.encode(), wiki.contract, offered)
    restored.notices = list(dict.fromkeys(draft.notices + describe_loss(stored, restored)))
    return replace(request, draft=restored)


def lock_evidence(tx: Transaction, caller: Caller, wiki: Wiki, request: Write, document: Document) -> StoredEvidence:
    wanted = needs(request.draft, wiki.contract)
    wanted.claims -= privacy.hidden_claims(tx, wiki.id, caller, wanted.claims)
    if not request.answer:
        wanted.claims -= chunks.claims_on_excerpts(tx, wiki.id, wanted.claims)
    if request.folder:
        wanted.sources |= {bound.cited.source for bound in request.folder.bound}
    wanted.versions |= {(source, number) for source, number in request.seen.items() if source in wanted.sources}
    versions.add_urls(tx, wiki.id, wanted.urls)
    return StoredEvidence(tx, wiki, wanted, document, request.around, lock=True)


def check_draft(
    tx: Transaction, wiki: Wiki, request: Write, document: Document, evidence: StoredEvidence, scoring: Scoring
) -> Checked:
    """Run the rules, then the judge, then apply what reviewers have said. Raises `Unjudged` to have it scored."""
    draft = request.draft
    earlier = _bindings_to_carry(wiki, request, evidence)
    verdict = check(draft, evidence, wiki.contract, wiki.policy, earlier, seen=request.seen)
    if draft.shown:
        shown.admit(draft, verdict)
    ids = claim_ids(wiki.name, request.name, draft, verdict)
    accepting = request.approving.acceptance if request.approving else None
    locked = LockedReviews(request.folder.reviews if request.folder else None, ids, draft, verdict)
    known = accepted_findings(tx, document) | locked.accepted.keys()
    overrides = Overrides(ids, request.repinning.carry(known) if request.repinning else known, accepting)
    drop_settled_findings(tx, wiki, draft, verdict, evidence.id_of)
    locked.drop_settled_findings(verdict)
    # What cannot land is not worth the judge's time.
    may_land = draft.shown or not has_errors(finding for finding in verdict.findings if not overrides.cover(finding))
    judged = scoring.apply(tx, wiki, draft, verdict, evidence) if may_land else Judged()
    if any(score != SUPPORTED for score in judged.scores.values()):
        drop_settled_findings(tx, wiki, draft, verdict, evidence.id_of)
        locked.drop_settled_findings(verdict)
    accepted = overrides.apply(verdict)

    body = markdown_view(draft, verdict) if draft.kind == "page" and draft.structured else draft.body
    cited_before = [earlier.binding.target for earlier in evidence.earlier()]
    cited_now = [citation.binding.target for citation in verdict.citations]
    is_edit = not document.is_live or body != document.body or cited_now != cited_before
    marks = citation_marks(draft, verdict, evidence) if draft.kind == "answer" and may_land else []
    return Checked(verdict, ids, judged, accepted, body, is_edit, locked, evidence.id_of, marks)


def _bindings_to_carry(wiki: Wiki, request: Write, evidence: StoredEvidence) -> Sequence[Earlier]:
    """Return what the draft's markers cited before, so that saving a page does not re-pin it."""
    if request.repinning:
        for source, number in request.repinning.versions.items():
            now = evidence.version(source)
            if now and (now.number, evidence.id_of(source)) != (number, request.repinning.source_ids[source]):
                raise PreconditionFailed("a source changed meanwhile")
        return request.repinning.kept
    if request.folder:
        lock = Lock(retractions=list(request.folder.retractions), pages={request.name: list(request.folder.bound)})
        return Recall(lock, ContextSaver(wiki.contract, wiki.policy)).earlier(request.name, evidence)
    if request.compiling:
        # It has read each source of the page anew, so the pins are of those versions.
        return [earlier for earlier in evidence.earlier() if earlier.claim is not None]
    return evidence.earlier()


def accepted_findings(tx: Transaction, document: Document) -> set[tuple[str, str]]:
    """Return the claim id and rule of each finding that a reviewer has accepted on a page."""
    if document.kind != "page" or not document.current_revision:
        return set()
    rows = tx.fetch_all(_OverrideRow, "reviews.overrides", wiki=document.wiki_id, document=document.document_id)
    return {(row.claim_id, row.rule) for row in rows}
