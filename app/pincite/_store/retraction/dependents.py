"""What rests on a source: all that a retraction of it would reach."""

from pydantic import BaseModel

from pincite._core.model.urls import source_name
from pincite._schemas import replies
from pincite._schemas.retraction import Dependent, Dependents
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.store import Store

_CLAIMS_SHOWN = 4


class _Totals(BaseModel):
    claims: int
    edges: int
    pages: int
    answers: int
    copies: list[str]


@operation("reader")
def of_source(store: Store, caller: Caller, wiki: str, source: str, cursor: str | None, limit: int) -> Dependents:
    with store.database.read() as tx:
        key = {"wiki": wikis.find(tx, wiki).id, "source": source_name(source)}
        totals = tx.fetch_one(_Totals, "dependents.totals", **key)
        found = tx.fetch_all(
            Dependent, "dependents.documents", **key, claims=_CLAIMS_SHOWN, after=replies.after(cursor), limit=limit + 1
        )
    return Dependents(**dict(totals), documents=replies.listing(found, limit, lambda document: document.place))
