"""Routes for the store's key, checkpoints and receipts."""

from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import PlainTextResponse

from pincite._core.log import receipts
from pincite._core.model.fields import Input
from pincite._rest.guard import WIKI, Number, TheCaller, TheStore, needs, router
from pincite._schemas.log import Keys, Receipt
from pincite._store.log import checkpoints, keys
from pincite._store.receipts import issuing

routes = router("receipts")


class OfRevision(Input):
    revision: Number | None = None


@routes.get("/v1/key", openapi_extra=needs(keys.get))
def get_key(store: TheStore, caller: TheCaller) -> Keys:
    """The public key that checks the store's checkpoints and receipts, and those that it had before."""
    return keys.get(store, caller)


@routes.get(WIKI + "/checkpoint", openapi_extra=needs(checkpoints.get), response_class=PlainTextResponse)
def get_checkpoint(wiki: str, store: TheStore, caller: TheCaller) -> str:
    """A signed checkpoint of all the wiki's history, as a C2SP note."""
    return checkpoints.get(store, caller, wiki)


@routes.get(WIKI + "/answers/{id}/receipt", openapi_extra=needs(issuing.for_answer), response_model=Receipt)
def get_answer_receipt(wiki: str, id: str, store: TheStore, caller: TheCaller) -> Response:
    """The answer with its quotes and today's statuses, and signed proof that the log holds it."""
    return Response(receipts.as_file(issuing.for_answer(store, caller, wiki, id)), media_type="application/json")


@routes.get(WIKI + "/receipts/{slug:path}", openapi_extra=needs(issuing.for_page), response_model=Receipt)
def get_page_receipt(
    wiki: str, slug: str, query: Annotated[OfRevision, Query()], store: TheStore, caller: TheCaller
) -> Response:
    """The same for a revision of a page: by default its last."""
    receipt = issuing.for_page(store, caller, wiki, slug, query.revision)
    return Response(receipts.as_file(receipt), media_type="application/json")
