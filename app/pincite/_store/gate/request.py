"""What is sent through the gate: a draft, and plain data about where it comes from."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pincite._core.contracts import Contract
from pincite._core.model.asker import Asker
from pincite._core.model.chunks import Chunk
from pincite._core.model.draft import Draft
from pincite._core.model.evidence import Earlier
from pincite._core.model.policy import HoldMode
from pincite._core.rules.overrides import Acceptance
from pincite._core.staleness.lock import Bound, Retraction
from pincite._core.staleness.reviews import Reviews
from pincite._store.callers import Caller
from pincite._store.gate.documents import Document
from pincite._store.gate.evidence import Surroundings
from pincite._store.gate.preconditions import Precondition
from pincite._store.sources.chunks import Placed


@dataclass(frozen=True)
class OnDisk:
    """A page's file. It is read again only if it is held without having been readable."""

    path: Path
    inside: Path | None = None
    """The folder that a link must not lead out of."""


@dataclass(frozen=True)
class FromFolder:
    """A page that is being imported, with the history that its folder's lock has of it."""

    path: str
    bound: Sequence[Bound] = ()
    retractions: Sequence[Retraction] = ()
    """Those of the lock that stand in this wiki."""
    reviews: Reviews | None = None
    """Given only for a caller who may decide."""


@dataclass(frozen=True)
class Repinning:
    """What `repin` has decided."""

    kept: Sequence[Earlier]
    """The bindings to carry over, in place of the last revision's."""
    versions: Mapping[str, int]
    """The version of each source on which it decided."""
    source_ids: Mapping[str, str]
    """The source that each of those names then meant."""
    only_moves_markers: bool = False
    """Nobody confirmed a changed text, so the page's held drafts can still be approved."""
    moved_claims: Mapping[str, str] = field(default_factory=dict)
    """The new id of each claim whose marker has only moved, by its old one."""

    def carry(self, accepted: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """Return the accepted findings, by claim id and rule, with those of the claims that have moved."""
        return accepted | {(self.moved_claims.get(claim, claim), rule) for claim, rule in accepted}


@dataclass(frozen=True)
class Approving:
    """A reviewer's approval of a held draft."""

    hold_id: int
    acceptance: Acceptance
    base_revision: int
    base_markdown: str | None

    def base_of(self, page: Document) -> Document:
        """Return the page as the draft's writer had it. A repin may have moved its markers since."""
        return replace(page, current_revision=self.base_revision, body=self.base_markdown)


@dataclass(frozen=True)
class Compiling:
    """A page that `compile` has written."""

    model: str | None
    """None if no model drafted any of what is new in it."""
    is_over_edits: bool = False
    """Somebody else has written or edited the page, so the change is held for review."""


@dataclass(frozen=True)
class Retry:
    """An idempotency key, which is its writer's own, and the request that it came with. Both are digests."""

    key: bytes
    request: bytes

    @classmethod
    def of(cls, key: str | None, caller: Caller, request: BaseModel) -> "Retry | None":
        if not key:
            return None
        return cls(_digest([caller.author, key]), _digest(request.model_dump(mode="json", exclude_defaults=True)))


def _digest(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()


@dataclass(frozen=True)
class Retrieval:
    """One thing that an app retrieved for an answer, cited or not."""

    rank: int
    ref: str
    source_id: str
    version: int | None
    score: float | None
    retriever: str | None
    retrieved_at: datetime | None
    chunk: Chunk | None = None


@dataclass(frozen=True)
class AnswerDetails:
    model: str | None
    metadata: dict[str, Any] | None
    retrievals: Sequence[Retrieval]
    retry: Retry | None
    asker: Asker


@dataclass(frozen=True)
class EdgeParts:
    subject: str
    predicate: str
    object: str


@dataclass(frozen=True)
class Write:
    name: str
    draft: Draft
    contract: Contract | None = None
    """For a page: the contract under which it was parsed."""
    preconditions: Sequence[Precondition] = ()
    around: Surroundings = field(default_factory=Surroundings)
    hold: Sequence[HoldMode] = ()
    """Modes that hold the page, besides the policy's."""
    original: bytes | OnDisk | None = None
    """What to hold of a page that could not be read."""
    defer_judge: bool = False
    """Leave new claims to the judge's queue."""
    seen: Mapping[str, int] = field(default_factory=dict)
    """By source, the version that the writer read. A new marker that names no version binds to that one."""
    folder: FromFolder | None = None
    repinning: Repinning | None = None
    approving: Approving | None = None
    compiling: Compiling | None = None
    answer: AnswerDetails | None = None
    edge: EdgeParts | None = None
    placed: Placed | None = None
    """Where the answer's chunks belong. The gate sets it."""
