"""The route for an auditor's pack."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import StreamingResponse

from pincite._rest.guard import WIKI, TheCaller, TheStore, needs, router
from pincite._schemas.packs import Period
from pincite._store.reports.packs import delivery

routes = router("sources")


class Reporting(Period):
    source: str


@routes.get(
    WIKI + "/report",
    openapi_extra=needs(delivery.as_zip),
    response_class=StreamingResponse,
    responses={200: {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}},
)
def report(wiki: str, query: Annotated[Reporting, Query()], store: TheStore, caller: TheCaller) -> StreamingResponse:
    """An auditor's pack for one source, as a zip: its versions, its history, and receipts for what rested on it."""
    zipped = delivery.as_zip(store, caller, wiki, query.source, query)
    return StreamingResponse(zipped.parts(), headers=zipped.headers)
