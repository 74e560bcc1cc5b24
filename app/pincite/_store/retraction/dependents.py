"""What rests on a source: all that a retraction of it would reach."""

from pydantic import BaseModel

from pincite._core.model.urls import source_name
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.store import Store

_CLAIMS_SHOWN = 4


class RestingClaim(BaseModel):
    claim_id: str
    text: str


class Dependent(BaseModel):
    kind: str
    name: str
    title: str | None
    claim_count: int
    claims: list[RestingClaim]
    """The first few. None if it only pins the source."""
    edges: list[str]
    """Those through which its claims come."""
    place: str


class Dependents(BaseModel):
    claims: int
    edges: int
    pages: int
    answers: int
    copies: list[str]
    """Other ids that hold the same bytes."""
    documents: replies.Listing[Dependent]


def of_source(store: Store, wiki: str, source: str, cursor: str | None, limit: int) -> Dependents:
    with store.database.read() as tx:
        key = {"wiki": wikis.find(tx, wiki).id, "source": source_name(source)}
        totals = tx.one("dependents.totals", **key)
        rows = tx.all("dependents.documents", **key, claims=_CLAIMS_SHOWN, after=replies.after(cursor), limit=limit + 1)
    documents = replies.listing([Dependent(**row._asdict()) for row in rows], limit, lambda document: document.place)
    return Dependents(**totals._asdict(), documents=documents)
