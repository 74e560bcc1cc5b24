"""One method for each thing that a RAG app or an editing agent does. Each describes its request, for both clients."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal

from pincite._client.binding import listing, method
from pincite._client.calls import Call, Listing, Reply, call, segment
from pincite._client.chunks import ChunkRef
from pincite._client.evidence import Citable, FrameworkDocument
from pincite._client.refs import as_chunk, as_refs, as_retrieved, listed
from pincite._client.shapes import (
    Claim,
    Filters,
    Include,
    Kind,
    Mode,
    NewSource,
    QuotedRef,
    Results,
    Retrieved,
    Support,
)
from pincite._core.model.status import Status
from pincite._schemas import replies
from pincite._schemas.affected import AffectedAnswer, Marked, QueueState
from pincite._schemas.askers import AnswerErasure, AnswerSummary, Order, RefusalSummary
from pincite._schemas.chunks import CheckedChunk, CheckedChunks
from pincite._schemas.cite import Cited
from pincite._schemas.compiling import Compiled, Run, RunSummary
from pincite._schemas.events import AffectedDocument, Attempt, EventType, Feed, NewWebhook, Resent, Webhook
from pincite._schemas.renames import Renamed
from pincite._schemas.sources import Reread


class Methods:
    @method
    def add_source(
        self,
        id: str,
        content: str | bytes,
        *,
        media_type: str | None = None,
        title: str | None = None,
        url: str | None = None,
        doi: str | None = None,
        captured_at: str | None = None,
        published_at: str | None = None,
        supersedes: Sequence[str] | None = None,
        effective_at: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        reissue: bool = False,
        take_name: bool = False,
        dry_run: bool = False,
    ) -> Call[replies.StoredSource]:
        """Store a text or a file, as a new source or a new version. `media_type` defaults to the id's.

        A new version keeps each detail that is left out, and loses one that is given empty.
        """
        details = {"title": title, "url": url, "doi": doi, "metadata": metadata}
        dates = {"captured_at": captured_at, "published_at": published_at, "effective_at": effective_at}
        replacing = {"supersedes": None if supersedes is None else supersedes or "", "reissue": reissue}
        return call(
            replies.StoredSource,
            "PUT",
            f"/sources/{segment(id)}",
            query={**details, **dates, **replacing, "take_name": take_name or None, "dry_run": dry_run},
            content=_bytes(content),
            headers={"Content-Type": media_type},
        )

    @method
    def add_sources(
        self, sources: Sequence[NewSource], *, reissue: bool = False, take_name: bool = False, dry_run: bool = False
    ) -> Call[list[replies.StoredSource]]:
        """Store up to 1,000 texts, all or none."""
        query = {"reissue": reissue, "take_name": take_name or None, "dry_run": dry_run}
        body = {"sources": sources}
        return call(replies.StoredSources, "POST", "/sources", query=query, json=body).then(lambda reply: reply.sources)

    @method
    def reread_sources(self, ids: Sequence[str] = (), *, dry_run: bool = False) -> Call[Reread]:
        """Read stored files again with today's extractors: these, or all that are not plain text."""
        return call(Reread, "POST", "/rereads", query={"dry_run": dry_run}, json={"sources": ids})

    @method
    def rename_sources(self, moves: Mapping[str, str], *, dry_run: bool = False) -> Call[Renamed]:
        """Give sources new names, all or none. They keep their versions and citations, and the old names still work."""
        query, body = {"dry_run": dry_run}, {"moves": dict(moves)}
        return call(Renamed, "POST", "/renames", query=query, json=body, repeatable=dry_run)

    @method
    def read_source(self, id: str, *, version: int | None = None, lines: str | None = None) -> Call[replies.Source]:
        """Return a source's text and metadata. `lines` is a part, such as `"10-18"`."""
        query = {"v": version, "lines": lines}
        return call(replies.Source, "GET", f"/sources/{segment(id)}", query=query)

    @method
    def read_source_bytes(self, id: str, *, version: int | None = None) -> Call[bytes]:
        """Return the file as it was uploaded."""
        return Call(lambda reply: reply.content, "GET", f"/sources/{segment(id)}", query={"v": version, "raw": True})

    @listing
    def list_sources(self) -> Listing[replies.SourceSummary]:
        """List the current version of each source that is not archived."""
        return Listing(replies.SourceSummary, "/sources")

    @method
    def write_page(
        self, slug: str, markdown: str | bytes, *, if_match: int | Literal["*"] | None = None, dry_run: bool = False
    ) -> Call[replies.Page]:
        """Send a page through the gate. To replace one, `if_match` is the `revision` that you read, or `"*"`."""
        return call(
            replies.Page,
            "PUT",
            f"/pages/{segment(slug)}",
            query={"dry_run": dry_run},
            content=_bytes(markdown),
            headers={
                "Content-Type": "text/markdown",
                "If-Match": f'"{if_match}"' if isinstance(if_match, int) else if_match,
            },
            repeatable=dry_run,
        )

    @method
    def read_page(self, slug: str, *, revision: int | None = None, as_of: datetime | None = None) -> Call[replies.Page]:
        """Return a page, with each claim's status today or `as_of` a past time."""
        query = {"revision": revision, "as_of": as_of and as_of.isoformat()}
        return call(replies.Page, "GET", f"/pages/{segment(slug)}", query=query)

    @listing
    def list_pages(self) -> Listing[replies.PageSummary]:
        """List the live pages."""
        return Listing(replies.PageSummary, "/pages")

    @method
    def plan_compile(self, *, again: bool = False) -> Call[Compiled]:
        """Say what a run of `compile` would do, and estimate its tokens. No model is called."""
        return call(Compiled, "POST", "/compile", query={"dry_run": True}, json={"again": again}, repeatable=True)

    @method
    def start_compile(self, *, budget: int | None = None, calls: int | None = None, again: bool = False) -> Call[Run]:
        """Queue a run, in which the server's model writes pages from the sources. `budget` is in tokens."""
        return call(Run, "POST", "/compile", json={"budget": budget, "calls": calls, "again": again})

    @method
    def read_run(self, id: int) -> Call[Run]:
        """Return how far a run of `compile` has got, and once it has ended its `report`."""
        return call(Run, "GET", f"/compile/{id:d}")

    @listing
    def list_runs(self) -> Listing[RunSummary]:
        """List the latest runs of `compile`, newest first."""
        return Listing(RunSummary, "/compile")

    @method
    def stop_run(self, id: int) -> Call[Run]:
        """Have a run make no more calls. The pages that it has finished still land."""
        return call(Run, "POST", f"/compile/{id:d}/stop", repeatable=True)

    @method
    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        mode: Mode | None = None,
        kinds: Sequence[Kind] | None = None,
        include: Sequence[Include] | None = None,
        filters: Filters | None = None,
    ) -> Call[Results]:
        """Find verified claims, and passages of live sources. Nothing retracted is ever returned."""
        body = {"query": query, "limit": limit, "mode": mode, "kinds": kinds, "include": include, "filters": filters}
        return call(Results, "POST", "/search", json=body, repeatable=True).then(_naming_retriever)

    @method
    def ask(
        self,
        question: str,
        *,
        filters: Filters | None = None,
        user: str | None = None,
        conversation: str | None = None,
        external_id: str | None = None,
        idempotency_key: str | None = None,
        dry_run: bool = False,
    ) -> Call[replies.Asked]:
        """Answer a question, and record the answer. With too little evidence the reply is `refused`, not an error."""
        ids = {"user": user, "conversation": conversation, "external_id": external_id}
        return _once(replies.Asked, "/ask", {"question": question, "filters": filters, **ids}, idempotency_key, dry_run)

    @method
    def record_answer(
        self,
        answer: str,
        claims: Sequence[Claim] | None = None,
        *,
        refs: Sequence[Citable | QuotedRef | ChunkRef] | None = None,
        question: str | None = None,
        model: str | None = None,
        retrieved: Sequence[Citable | Retrieved | ChunkRef] | None = None,
        metadata: Mapping[str, Any] | None = None,
        shown: bool = False,
        cut_off: bool = False,
        cite: bool = False,
        user: str | None = None,
        conversation: str | None = None,
        external_id: str | None = None,
        idempotency_key: str | None = None,
        dry_run: bool = False,
    ) -> Call[replies.Answer]:
        """Send an answer through the gate: with its `claims`, or as prose whose `[1]` is the first of `refs`.

        One that was `shown` is always recorded. `cite` looks among the refs for what supports an uncited sentence.
        A key is made for each call, so its own retries record the answer once. Pass one to make yours safe too.
        """
        body: dict[str, Any] = {"answer": answer, "claims": claims, "question": question, "model": model}
        body |= {"user": user, "conversation": conversation, "external_id": external_id}
        optional = {"metadata": metadata, "shown": shown, "cut_off": cut_off, "cite": cite}
        body |= {name: value for name, value in optional.items() if value}
        if refs is not None:
            body["refs"] = as_refs(refs)
        if retrieved is not None:
            body["retrieved"] = as_retrieved(retrieved)
        return _once(replies.Answer, "/answers", body, idempotency_key, dry_run)

    @method
    def cite(
        self, text: str, *, refs: Sequence[Citable | QuotedRef | ChunkRef] | None = None, filters: Filters | None = None
    ) -> Call[Cited]:
        """Find what supports and what contradicts each sentence, among `refs` or in the wiki. Nothing is kept."""
        body = {"text": text, "refs": None if refs is None else as_refs(refs), "filters": filters}
        return call(Cited, "POST", "/cite", json=body, repeatable=True)

    @method
    def check_chunks(self, chunks: Sequence[FrameworkDocument | ChunkRef]) -> Call[list[CheckedChunk]]:
        """Say of each of a retriever's chunks, in order, whether it `holds`. Nothing is kept."""
        body = {"chunks": list(map(as_chunk, listed(chunks, "chunks")))}
        return call(CheckedChunks, "POST", "/chunks/check", json=body, repeatable=True).then(lambda reply: reply.chunks)

    @method
    def read_answer(self, id: str, *, as_of: datetime | None = None) -> Call[replies.Answer]:
        """Return a recorded answer, with each claim's status today or `as_of` a past time."""
        query = {"as_of": as_of and as_of.isoformat()}
        return call(replies.Answer, "GET", f"/answers/{segment(id)}", query=query)

    @listing
    def list_answers(
        self,
        *,
        user: str | None = None,
        conversation: str | None = None,
        external_id: str | None = None,
        status: Status | None = None,
        source: str | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        order: Order = "oldest",
    ) -> Listing[AnswerSummary]:
        """List the answers that pass every filter, of those that the token may read."""
        ids = {"user": user, "conversation": conversation, "external_id": external_id}
        period = {"since": since and str(since), "until": until and str(until)}
        return Listing(AnswerSummary, "/answers", {**ids, **period, "status": status, "source": source, "order": order})

    @listing
    def list_refusals(
        self, *, user: str | None = None, conversation: str | None = None, external_id: str | None = None
    ) -> Listing[RefusalSummary]:
        """List the refused answers and questions that have these ids."""
        query = {"user": user, "conversation": conversation, "external_id": external_id}
        return Listing(RefusalSummary, "/refusals", query)

    @method
    def erase_answers(
        self, reason: str, *, answer: str | None = None, user: str | None = None, dry_run: bool = False
    ) -> Call[AnswerErasure]:
        """Destroy one answer, or all that was kept for a user. It needs the role `admin`."""
        body = {"answer": answer, "user": user, "reason": reason}
        return call(AnswerErasure, "POST", "/erasures", query={"dry_run": dry_run}, json=body)

    @method
    def render_answer(
        self, id: str, format: Literal["markdown", "html"] = "markdown", *, shorten: int | None = None
    ) -> Call[str]:
        """Render an answer with a footnote for each citation.

        `shorten` cuts quotes to that many characters, and marks them.
        """
        query = {"format": format, "shorten": shorten}
        return Call(lambda reply: reply.text, "GET", f"/answers/{segment(id)}", query=query)

    @method
    def answer_receipt(self, id: str) -> Call[dict[str, Any]]:
        """Get an answer's receipt, to save as JSON. `pincite verify-receipt` checks it."""
        return Call(lambda reply: reply.json(), "GET", f"/answers/{segment(id)}/receipt")

    @method
    def page_receipt(self, slug: str, *, revision: int | None = None) -> Call[dict[str, Any]]:
        """Get the receipt of a page's revision: by default its last."""
        return Call(lambda reply: reply.json(), "GET", f"/receipts/{segment(slug)}", query={"revision": revision})

    @method
    def checkpoint(self) -> Call[str]:
        """Get a signed checkpoint of all the wiki's history."""
        return Call(lambda reply: reply.text, "GET", "/checkpoint")

    @method
    def add_edge(
        self, subject: str, predicate: str, object: str, support: Support, *, dry_run: bool = False
    ) -> Call[replies.Edge]:
        """Send an edge through the gate."""
        body = {"subject": subject, "predicate": predicate, "object": object, "support": support}
        return call(replies.Edge, "POST", "/edges", query={"dry_run": dry_run}, json=body)

    @method
    def read_edge(self, id: str) -> Call[replies.Edge]:
        """Return an edge, with its status today."""
        return call(replies.Edge, "GET", f"/edges/{segment(id)}")

    @listing
    def list_edges(self, node: str | None = None) -> Listing[replies.EdgeSummary]:
        """List all edges, or those that start or end at a node."""
        return Listing(replies.EdgeSummary, "/edges", {"node": node})

    @method
    def paths(
        self,
        start: str,
        end: str,
        *,
        depth: int | None = None,
        limit: int | None = None,
        direction: Literal["forward", "any"] | None = None,
        include: Sequence[Literal["unverified"]] | None = None,
    ) -> Call[replies.Paths]:
        """Find paths from one node to another, along edges that hold now. The shortest come first."""
        query = {"from": start, "to": end, "depth": depth, "limit": limit, "direction": direction, "include": include}
        return call(replies.Paths, "GET", "/paths", query=query)

    @listing
    def list_claims(
        self, state: Literal["doubted", "superseded", "confirmed", "disputed"] = "doubted"
    ) -> Listing[replies.ClaimInDocument]:
        """List the claims that wait for a reviewer, or those that one has decided."""
        return Listing(replies.ClaimInDocument, "/claims", {"state": state})

    @method
    def read_claim(self, id: str) -> Call[replies.ClaimInDocument]:
        """Return a claim, and the page, answer or edge that makes it."""
        return call(replies.ClaimInDocument, "GET", f"/claims/{segment(id)}")

    @method
    def confirm_claim(self, id: str, reason: str, *, revision: int | None = None) -> Call[replies.ClaimInDocument]:
        """Make a claim `verified`, whatever the judge found. `revision` is the one in which you read it."""
        return _decide(id, "confirm", reason, revision)

    @method
    def dispute_claim(self, id: str, reason: str, *, revision: int | None = None) -> Call[replies.ClaimInDocument]:
        """Make a claim `unverified`, with the reason `disputed`."""
        return _decide(id, "dispute", reason, revision)

    @method
    def withdraw_decision(self, id: str, reason: str) -> Call[replies.ClaimInDocument]:
        """Take back a reviewer's decision on a claim."""
        return _decide(id, "withdraw", reason, None)

    @method
    def retract(self, source: str, reason: str, *, dry_run: bool = False) -> Call[replies.Affected]:
        """Withdraw a source, and list the pages, answers and edges that cite it."""
        body = {"source": source, "reason": reason}
        return call(replies.Affected, "POST", "/retractions", query={"dry_run": dry_run}, json=body)

    @method
    def reinstate(self, source: str, reason: str, *, dry_run: bool = False) -> Call[replies.Affected]:
        """Lift a retraction, and list the pages, answers and edges that cite the source."""
        body = {"source": source, "reason": reason}
        return call(replies.Affected, "POST", "/reinstatements", query={"dry_run": dry_run}, json=body)

    @listing
    def list_affected(self, state: QueueState = "open", *, source: str | None = None) -> Listing[AffectedAnswer]:
        """List the answers that cite something retracted or stale: those that wait, or those that are handled."""
        return Listing(AffectedAnswer, "/affected", {"state": state, "source": source})

    @method
    def mark_handled(self, answers: Sequence[str], note: str, *, seen: Mapping[str, str] | None = None) -> Call[Marked]:
        """Take affected answers out of the queue, all or none. `seen` has, by id, the `etag` that you read."""
        body = {"answers": answers, "note": note, "seen": seen and dict(seen)}
        return call(Marked, "POST", "/affected/handle", json=body)

    @method
    def reopen_answers(self, answers: Sequence[str], note: str) -> Call[Marked]:
        """Put handled answers back in the queue."""
        return call(Marked, "POST", "/affected/reopen", json={"answers": answers, "note": note})

    @method
    def report(self, source: str, *, since: date | str | None = None, until: date | str | None = None) -> Call[bytes]:
        """Return an auditor's pack for a source, as a zip. A date as `until` includes that day."""
        query = {"source": source, "since": since and str(since), "until": until and str(until)}
        return Call(lambda reply: reply.content, "GET", "/report", query=query)

    @method
    def read_events(self, after: str | None = None, *, limit: int | None = None) -> Call[Feed]:
        """Return the events that follow a cursor. Keep `next_cursor`, and pass it as `after` the next time."""
        return call(Feed, "GET", "/events", query={"after": after, "limit": limit})

    @listing
    def list_affected_by(self, event: str) -> Listing[AffectedDocument]:
        """List every page, edge and answer that an event affected, with whom each answer was for."""
        return Listing(AffectedDocument, f"/events/{segment(event)}/affected")

    @method
    def add_webhook(self, url: str, events: Sequence[EventType] | None = None) -> Call[NewWebhook]:
        """Subscribe a URL to these types of event, or to all. Its `secret` is not shown again."""
        return call(NewWebhook, "POST", "/webhooks", json={"url": url, "events": events})

    @listing
    def list_webhooks(self) -> Listing[Webhook]:
        """List the webhooks, without their secrets."""
        return Listing(Webhook, "/webhooks")

    @method
    def remove_webhook(self, id: int) -> Call[None]:
        """Destroy a webhook, with its attempts and what it has yet to be sent."""
        return Call(lambda response: None, "DELETE", f"/webhooks/{id:d}")

    @listing
    def list_attempts(self, webhook: int) -> Listing[Attempt]:
        """List a webhook's attempts, the latest first."""
        return Listing(Attempt, f"/webhooks/{webhook:d}/attempts")

    @method
    def resend(self, webhook: int, event: str | None = None) -> Call[Resent]:
        """Queue an event for a webhook again, or else all that its receiver has not accepted."""
        return call(Resent, "POST", f"/webhooks/{webhook:d}/resend", json={"event": event}, repeatable=True)


def _decide(id: str, verb: str, reason: str, revision: int | None) -> Call[replies.ClaimInDocument]:
    body = {"reason": reason, "revision": revision}
    return call(replies.ClaimInDocument, "POST", f"/claims/{segment(id)}/{verb}", json=body)


def _once(reply: type[Reply], path: str, body: dict[str, Any], key: str | None, dry_run: bool) -> Call[Reply]:
    """POST with an idempotency key, so that a retry cannot record a second answer."""
    headers = {"Idempotency-Key": str(uuid.uuid4()) if key is None else key}
    return call(reply, "POST", path, query={"dry_run": dry_run}, json=body, headers=headers, repeatable=True)


def _naming_retriever(results: Results) -> Results:
    for hit in results.hits:
        hit.retriever = f"pincite/{results.mode}"
    return results


def _bytes(content: str | bytes) -> bytes:
    # A lone surrogate goes as it is, and the server says on which line it stands.
    return content.encode(errors="surrogatepass") if isinstance(content, str) else content
