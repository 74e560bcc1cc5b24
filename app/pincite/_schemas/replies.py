"""What operations return. REST and `--format json` send these as they are."""

import base64
from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from pincite._core.model.errors import InvalidInput
from pincite._core.model.findings import Finding
from pincite._core.model.policy import Policy
from pincite._core.model.refs import format_lines
from pincite._core.model.status import Cause, Status
from pincite._core.model.text import PageKind, Span

Notices = Annotated[list[str], Field(description="Whatever was guessed, skipped or changed along the way.")]
_Item = TypeVar("_Item")


def _left_out_if_null(description: str) -> Any:
    return Field(default=None, exclude_if=lambda value: value is None, description=description)


class Anchor(BaseModel):
    version: int
    span: Span


class Chunk(BaseModel):
    """What the app said of a chunk, in this answer."""

    id: str | int | None = None
    title: str | None = None
    url: str | None = None
    metadata: dict[str, Any] | None = None
    document: str


class Citation(BaseModel):
    source_id: str
    version: int
    span: Span | None = Field(description="Null if the citation landed without resolving.")
    quote: str | None = Field(description="The span's whole text. Null for a whole file.")
    ref: str = Field(examples=["doc://policy.md?v=1#char=11,32"])
    url: str
    status: Status
    cause: Cause | None = Field(default=None, description="Why it is stale, if it is.")
    contradicted_by: str | None = Field(default=None, description="The new sentence, if that is the cause.")
    current: Anchor | None = Field(description="Where the text stands now, if the source has a later version.")
    place: str | None = Field(default=None, examples=["page ii", "slide 3", "sheet Rates, row 4"])
    ocr: bool = Field(default=False, description="Its text was read from a picture, and may have misread characters.")
    edge_path: list[str] | None = None
    via_claim: str | None = None
    created_at: datetime
    renamed_to: str | None = _left_out_if_null("Only under `as_of`, if the source was renamed since: its name now.")
    mark: str | None = _left_out_if_null("In an answer in prose: its mark as it was written, such as `[1, 2]`.")
    number: int | None = _left_out_if_null("In an answer in prose: which of the `refs` it is, from 1.")
    sentence: str | None = _left_out_if_null("In an answer: the cited sentence or row that is closest to the claim.")
    chunk: Chunk | None = _left_out_if_null("If it cites one of the app's own.")
    supplied_by_app: bool = Field(
        default=False,
        exclude_if=lambda supplied: not supplied,
        description="Its text is the app's own chunk, of a document that was not stored.",
    )

    @property
    def part(self) -> str:
        """What of its source it cites, in words."""
        span = self.span
        if self.supplied_by_app:
            return "an excerpt supplied by the app"
        if span is None or self.quote is None:
            part = "the whole source" if span else "no span"
        else:
            lines = format_lines(span.start_line, span.end_line)
            part = self.place or f"line{'s' * (span.start_line != span.end_line)} {lines}"
        return f"{part} (OCR)" if self.ocr else part


class Offsets(BaseModel):
    start: int
    end: int


class Decision(BaseModel):
    """A reviewer's word on a claim."""

    outcome: Literal["confirmed", "disputed"]
    reason: str
    author: str
    created_at: datetime


class Standing(BaseModel):
    """Who has read a claim, or why nobody has."""

    judge: str | None = Field(default=None, description="The model that was given it. Null if no judge ran.")
    awaits_judge: bool = Field(default=False, description="It is in the judge's queue now.")
    judge_off: bool = Field(default=False, description="It has no score, and its wiki has the judge off now.")
    decision: Decision | None = Field(default=None, description="The reviewer's decision that is in force.")

    def standing(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Standing.model_fields}

    def remark(self) -> str | None:
        """Return in words what its status alone does not tell."""
        if decision := self.decision:
            return f"{decision.outcome.capitalize()} by {decision.author}: {' '.join(decision.reason.split())}"
        if self.awaits_judge:
            return "It waits for the judge."
        return "No judge has read it, as the wiki has the judge off." if self.judge_off else None


class Claim(Standing):
    claim_id: str
    text: str
    status: Status
    reason: str | None = Field(description="The rule behind the status. Null when verified.")
    line: int | None
    citations: list[Citation]
    span: Offsets | None = Field(default=None, description="Where it stands in the Markdown or the answer, if known.")
    edge_path: list[str] | None = None
    score: int | None = Field(default=None, description="0 unsupported, 1 partly, 2 supported. Null if not judged.")
    overridden: str | None = Field(default=None, description="Why a reviewer accepted a finding on it.")
    findings: list[Finding] | None = _left_out_if_null("In an answer: those that it landed with.")


class ClaimInDocument(Claim):
    kind: Literal["page", "answer", "edge"]
    document: str = Field(description="The page's slug, or the id of the answer or edge.")
    revision: int
    heading: str | None
    lead_in: str | None = Field(description="Its list's lead-in, or its table's header.")
    findings: list[Finding] = Field(description="Those that it landed with.")


class Document(BaseModel):
    status: Status
    claims: list[Claim]
    findings: list[Finding] = Field(description="The warnings that it landed with, and a shown answer's errors.")
    author: str
    created_at: datetime
    dry_run: bool = False
    notices: Notices = []


class Page(Document):
    slug: str
    revision: int
    title: str | None
    markdown: str
    model: str | None = Field(default=None, description="The language model with which `compile` wrote this revision.")
    pins: list[Citation] = Field(description="What the frontmatter names, and markers that cover no claim.")


class Retrieval(BaseModel):
    ref: str
    source_id: str
    version: int | None = Field(description="Null if the wiki did not have it.")
    score: float | None
    retriever: str | None
    retrieved_at: datetime | None


class AppIds(BaseModel):
    """As the app gave them. Null once they are erased."""

    user: str | None = None
    conversation: str | None = None
    external_id: str | None = None


class Answer(AppIds, Document):
    id: str
    question: str | None
    answer: str
    metadata: dict[str, Any] | None
    expired_at: datetime | None = Field(default=None, description="When its question, metadata and ids expired.")
    model: str | None = None
    shown: bool = False
    would_refuse: bool = Field(default=False, description="It has an error, and was recorded only since it was shown.")
    cut_off: bool = False
    retrieved: list[Retrieval] = []
    pins: list[Citation] = Field(default=[], description="In prose, what is cited by marks that cover no claim.")


class Dropped(BaseModel):
    text: str
    findings: list[Finding]


class Asked(AppIds):
    """A recorded answer, or a refusal, which has no `id`."""

    refused: bool
    reason: str | None = Field(default=None, examples=["insufficient-evidence"])
    question: str
    id: str | None = None
    answer: str | None = None
    status: Status | None = None
    claims: list[Claim] = []
    findings: list[Finding] = []
    dropped: list[Dropped] = Field(default=[], description="What the model drafted and the gate would not take.")
    model: str | None = None
    retrieved: list[Retrieval] = []
    created_at: datetime | None = None
    dry_run: bool = False
    notices: Notices = []


class EdgeSummary(BaseModel):
    id: str
    subject: str
    predicate: str
    object: str
    revision: int
    status: Status
    reason: str | None = Field(description="The rule behind the status. Null when verified.")
    citations: list[Citation]


class Edge(EdgeSummary, Document):
    pass


class Path(BaseModel):
    nodes: list[str]
    edge_path: list[str] = Field(description="Ready for a claim's `graph_edges`.")
    edges: list[EdgeSummary]


class Paths(BaseModel):
    paths: list[Path] = Field(description="Shortest first.")
    notices: Notices = []


class ReviewSummary(BaseModel):
    id: int | None = Field(description="Null for a dry run.")
    slug: str
    state: Literal["held", "approved", "rejected", "replaced"]
    modes: list[str]
    why: list[str] = Field(description="A sentence for each mode.")
    base_revision: int = Field(description="The page's last revision when the draft was held. 0 for a new page.")
    outdated: bool = Field(description="The page has been edited or archived since, so the draft cannot be approved.")
    author: str
    model: str | None = Field(default=None, description="The language model with which `compile` wrote it.")
    created_at: datetime
    reason: str | None
    revision: int | None = Field(description="The revision that approval made.")
    decided_by: str | None
    decided_at: datetime | None


class Review(ReviewSummary):
    text: str = Field(description="The draft as it was sent: Markdown, or JSON if `structured`.")
    structured: bool
    base_markdown: str | None
    findings: list[Finding] = Field(description="As of when it was held.")
    seen: dict[str, int] | None = Field(default=None, description="By source, the version that its writer saw.")
    dry_run: bool = False
    notices: Notices = []


class DocumentSummary(BaseModel):
    revision: int
    author: str
    created_at: datetime


class PageSummary(DocumentSummary):
    slug: str
    title: str | None
    model: str | None = Field(default=None, description="The language model with which `compile` wrote this revision.")


class StoredSource(BaseModel):
    id: str
    version: int
    sha256: str
    changed: bool = Field(description="False if bytes and metadata equal the current version's.")
    retracted: bool
    erased: bool = Field(default=False, description="Its text was erased here, and so is not stored.")
    reanchored: int = Field(default=0, description="Citations of current revisions that hold in the new version.")
    stale: int = Field(default=0, description="Citations of current revisions that do not.")
    attachments: list["StoredSource"] = Field(default=[], description="Those of an e-mail.")
    notices: Notices = []


class StoredSources(BaseModel):
    sources: list[StoredSource]
    dry_run: bool = False


class SourceSummary(BaseModel):
    id: str
    version: int
    sha256: str
    title: str | None
    media_type: str
    created_at: datetime
    retracted_at: datetime | None


class Notice(BaseModel):
    """What a journal has published about a source."""

    nature: Literal["retraction", "reinstatement", "correction", "expression-of-concern"]
    issued_on: date | None
    reason: str | None
    notice_doi: str | None
    record_id: str


class Source(SourceSummary):
    current_version: int
    status: Literal["live", "old", "superseded", "archived", "retracted"]
    supersedes: list[str]
    superseded_by: list[str]
    retraction_reason: str | None
    git_blob_id: str
    url: str | None
    doi: str | None
    captured_at: str | None
    published_at: str | None
    effective_at: str | None = None
    metadata: dict[str, Any]
    author: str
    line_count: int
    extractor: str | None = Field(description="What made its text, unless the file is text already.")
    pages: list[tuple[int, int]] = Field(description="Where each page, slide or sheet starts and ends.")
    page_kind: PageKind = "page"
    labels: list[str] = Field(default=[], description="Each page's printed number, or each sheet's name.")
    ocr_pages: list[int] = Field(default=[], description="The pages whose text was read from a picture.")
    notices: Notices = Field(default=[], description="What of the file could not be read.")
    headings: list[tuple[int, int, str]] = Field(description="The offset, level and title of each extracted heading.")
    span: Span = Field(description="The part of the version that `text` is.")
    ref: str = Field(description="Cites exactly this text.")
    text: str
    journal_notices: list[Notice] = []
    earlier_names: list[str] = Field(default=[], description="If it was renamed. The latest is last.")


class WikiSummary(BaseModel):
    name: str
    contract: str
    reason: str | None
    policy: Policy
    language: str
    created_at: datetime


class Counts(BaseModel):
    sources: int
    pages: int
    answers: int
    edges: int = 0
    claims: int = Field(description="In the current revisions of live pages.")


class Wiki(WikiSummary):
    counts: Counts
    embedder: str | None = Field(description="The model that made the wiki's vectors.")
    pending_embeddings: int = Field(description="Entries that wait for a vector. 0 when the embedder is `none`.")
    failed_embeddings: int = Field(description="Entries that the model refused. `pincite reindex` tries them again.")
    pending_scores: int = Field(default=0, description="Claims that wait for the judge.")
    notices: Notices = []


class Affected(BaseModel):
    source: str
    reason: str
    author: str
    created_at: datetime
    sources: list[str] = Field(description="Every id that has this text in any version, or has its DOI.")
    pages: list[str] = Field(description="Slugs of live pages that cite them.")
    answers: list[str]
    edges: list[str]
    questions: dict[str, str] = Field(default={}, description="Of those answers that have one, by id.")
    old_revisions: int = Field(default=0, description="How many replaced or archived revisions cite them too.")
    dry_run: bool = False
    notices: Notices = []


class Scores(BaseModel):
    bm25: float | None
    dense: float | None


class Hit(Standing):
    kind: Literal["claim", "passage"]
    text: str
    score: float
    scores: Scores = Field(description="BM25 and cosine. Null where that half did not run, or it has no vector yet.")
    status: Status
    citations: list[Citation]
    title: str | None
    page: str | None = None
    claim_id: str | None = None
    heading: str | None = None
    context: str = Field(default="", description="The headings above it, and on a further line its table's header.")
    also_in: list[str] = Field(default=[], description="The other sources that have the same passage.")
    paragraph: str | None = Field(default=None, description="A claim among its neighbours. `[…]` is one left out.")
    date: str | None = Field(default=None, description="When its newest source was published or captured.")
    superseded_by: list[str] = []
    metadata: dict[str, Any] = Field(default={}, description="Its source's. For a claim, what all its sources share.")


class Results(BaseModel):
    hits: list[Hit]
    mode: Literal["hybrid", "bm25", "dense"] = Field(description="The mode that ran. `notices` says why if it differs.")
    sufficient: bool = Field(
        default=False, description="Whether the best hits are close to the query. `ask` reads them too."
    )
    notices: Notices = []


class Listing(BaseModel, Generic[_Item]):
    items: list[_Item]
    next_cursor: str | None = Field(description="Pass as `cursor` for the next items. Null at the end.")


def after(cursor: str | None) -> str:
    """The key after which a list goes on."""
    try:
        key = base64.b64decode(cursor or "", altchars=b"-_", validate=True).decode()
    except ValueError:
        key = "\0"
    if "\0" in key:
        raise InvalidInput("The cursor is not one that pincite gave out. Pass `next_cursor` unchanged.")
    return key


def after_number(cursor: str | None) -> int:
    key = after(cursor) or "0"
    if not (key.isascii() and key.isdecimal() and len(key) < 19):
        raise InvalidInput("The cursor is not one of this list. Pass `next_cursor` unchanged.")
    return int(key)


def listing(items: Sequence[_Item], limit: int, key: Callable[[_Item], str]) -> Listing[_Item]:
    """`items` was fetched with one more than `limit`, to learn whether more follow."""
    cursor = base64.urlsafe_b64encode(key(items[limit - 1]).encode()).decode() if len(items) > limit else None
    return Listing(items=list(items[:limit]), next_cursor=cursor)
