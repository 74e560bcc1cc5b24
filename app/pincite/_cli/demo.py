"""`pincite demo`: the main job, on the bundled example, through the same functions as any other write."""

import itertools
import sys
import textwrap

from pincite._cli.context import keep_up, open_store, operator
from pincite._cli.display import show_affected, show_findings, show_hits, show_notices
from pincite._cli.output import Format, count, progress, say, table
from pincite._cli.receipts import show_checked
from pincite._core.inputs.answers import AnswerClaim, AnswerInput
from pincite._core.inputs.claims import AnswerSupport
from pincite._core.log import receipt_check, receipts
from pincite._core.log.notes import VerifierKey
from pincite._core.model.errors import InvalidInput
from pincite._core.model.findings import Refused
from pincite._extract.uploads import Reader
from pincite._folder.folder import Folder
from pincite._folder.sources import FolderSources
from pincite._schemas.retraction import RetractionInput
from pincite._schemas.search import SearchInput
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin, wikis
from pincite._store.database import resources
from pincite._store.documents import answers, pages
from pincite._store.folders import imports
from pincite._store.log import keys
from pincite._store.receipts import issuing
from pincite._store.reports import audit
from pincite._store.retraction import retractions
from pincite._store.search import query
from pincite._store.sources import uploads
from pincite._store.store import Store

_DRAFT = """\
# Returns

Customers may return goods within 30 days of delivery. ^[returns-policy.md:5]
Return shipping is always free. ^[shipping-promise.md:2]
Refunds are paid within 2 working days. ^[returns-policy.md:6]
Gift cards can be refunded in cash. ^[returns-policy.md:9-7]
"""
_REVERSED = "Gift cards can be exchanged for cash. ^[returns-policy.md:8]"
_QUESTIONS = ("How long do I have to send goods back?", "Is there a restocking fee?")
_RETRACTED, _REASON = "fee-memo.md", "Finance withdrew the memo: the fee was never approved."
_AUDIT = "SELECT question, claim_text, source_id, reason FROM audit.answers_citing_retracted WHERE wiki = '{wiki}'"


def _step(title: str) -> None:
    say(f"\n{title}\n", "blue", bold=True)


def demo() -> str:
    """Run the demo, and return the name of its wiki."""
    with open_store() as store:
        wiki = _create_wiki(store)
        _refuse_a_page(store, wiki)
        _catch_a_reversal(store, wiki)
        _write_pages(store, wiki)
        answer_id = _answer_questions(store, wiki)
        _retract(store, wiki)
        _audit(store, wiki)
        _prove(store, wiki, answer_id)
    program = sys.argv[0] if sys.argv[0].startswith(".venv/") else "pincite"
    say(f'\nThe wiki is yours to try: {program} search {wiki} "gift cards"')
    say(f"An embedded PostgreSQL keeps running until: {program} db stop")
    return wiki


def _create_wiki(store: Store) -> str:
    for number in itertools.count(1):
        wiki = "demo" if number == 1 else f"demo-{number}"
        _, created = wiki_admin.put(store, operator(), wiki, WikiInput())
        if created:
            break
    folder = Folder(resources.EXAMPLE)
    documents = list(FolderSources(folder, Reader(folder.contract)).readable(folder.config.policy, []))
    stored = uploads.put(store, operator(), wiki, documents)
    say(f"A new wiki, {wiki}, holds a shop's documents: {', '.join(source.id for source in stored)}.")
    return wiki


def _refuse_a_page(store: Store, wiki: str) -> None:
    _step("1. An agent writes a page. Three of its citations fail, so the whole page is refused.")
    say(textwrap.indent(_DRAFT, "    "))
    try:
        pages.put(store, operator(), wiki, "returns", _DRAFT.encode())
    except Refused as refusal:
        show_findings(refusal.findings, {"returns": "returns.md"}, every=True)
    counts = wikis.describe(store, operator(), wiki).counts
    say(f"Rolled back: the wiki has {count(counts.pages, 'page')} and {count(counts.claims, 'claim')}.")


def _catch_a_reversal(store: Store, wiki: str) -> None:
    _step("2. It tries a claim that has its source's words and the opposite sense. The judge reads both.")
    say(f"    {_REVERSED}\n")
    page = pages.put(store, operator(), wiki, "returns", _REVERSED.encode(), dry_run=True).page
    show_findings(page.findings, {"returns": "returns.md"}, every=True)
    show_notices(page.notices)
    say(f"It would land as {page.status}, and search serves only what is verified.")


def _write_pages(store: Store, wiki: str) -> None:
    _step("3. The mended pages land. Each claim is tied to its lines.")
    for slug in imports.import_folder(store, operator(), wiki, resources.EXAMPLE, progress).landed:
        for claim in pages.get(store, operator(), wiki, slug).claims:
            say(f"[{claim.status}] {slug}: {claim.text}")
    keep_up(store, wiki)


def _answer_questions(store: Store, wiki: str) -> str:
    """Return the id of the last answer."""
    _step("4. An app searches, and records each answer with the claim that it rests on.")
    for question in _QUESTIONS:
        say(f"? {question}")
        results = query.search(store, operator(), wiki, SearchInput(query=question, limit=1, kinds=["claim"]))
        show_hits(results)
        hit = results.hits[0]
        claim = AnswerClaim(text=hit.text, support=AnswerSupport(claims=[hit.claim_id or ""]))
        answer = answers.record(
            store, operator(), wiki, AnswerInput(question=question, answer=hit.text, claims=[claim])
        )
        say(f"   recorded as {answer.id}\n")
    return answer.id


def _retract(store: Store, wiki: str) -> None:
    _step(f"5. {_RETRACTED} is retracted, and search stops serving it at once.")
    affected, _ = retractions.retract(store, operator(), wiki, RetractionInput(source=_RETRACTED, reason=_REASON))
    show_affected("Retracted", affected)
    hits = query.search(store, operator(), wiki, SearchInput(query=_QUESTIONS[1])).hits
    leaked = sum(citation.source_id == _RETRACTED for hit in hits for citation in hit.citations)
    say(f"\n? {_QUESTIONS[1]}\n{count(len(hits), 'hit')} from other documents, {leaked} from {_RETRACTED}.")


def _audit(store: Store, wiki: str) -> None:
    _step("6. Which answers cited the retracted document? One query:")
    statement = _AUDIT.format(wiki=wiki)
    say(f"    {statement}\n")
    result = audit.run_sql(store, operator(), statement)
    table(result.columns, result.rows, Format.TEXT)


def _prove(store: Store, wiki: str, answer_id: str) -> None:
    _step("7. An auditor gets that answer's receipt, and checks it with nothing but the store's public key.")
    receipt = issuing.for_answer(store, operator(), wiki, answer_id)
    key = VerifierKey.read(keys.get(store, operator()).key)
    _check_receipt(receipt, key)
    _step("8. Somebody changes the receipt, to say that the claim still holds.")
    receipt["statuses"]["claims"][0]["status"] = "verified"
    _check_receipt(receipt, key)


def _check_receipt(receipt: receipts.Json, key: VerifierKey) -> None:
    try:
        checked = receipt_check.check(receipts.as_file(receipt).decode(), [key], {})
    except InvalidInput as error:
        say(f"The receipt does not check. {error}", "red")
    else:
        say("The receipt checks.", "green")
        show_checked(checked)
