"""Routes for edges."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Query, Request, Response
from pydantic import Field

from pincite._core.inputs.edges import EdgeInput
from pincite._core.model.edge_ids import Node
from pincite._rest.guard import WIKI, AtRevision, DryRunQuery, Paging, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.documents import PathQuery
from pincite._store.documents import edges

routes = router("edges")
_EDGE = WIKI + "/edges/{id:path}"


class Listing(Paging):
    node: Node | None = Field(default=None, description="Only edges that have it as their subject or object.")


async def _edge_id(id: str, request: Request) -> str:
    """An id may stand in the route encoded again, or as it is: then its `%2D` must not be decoded."""
    written: str = request.scope["raw_path"].decode().split("/", 5)[-1]
    return unquote(written) if unquote(written).count("-") == 2 else written


EdgeId = Annotated[str, Depends(_edge_id)]


@routes.post(WIKI + "/edges", status_code=201, openapi_extra=needs(edges.put), responses={200: {"model": replies.Edge}})
def put_edge(
    wiki: str, body: EdgeInput, query: DryRunQuery, response: Response, store: TheStore, caller: TheCaller
) -> replies.Edge:
    """Sends an edge through the gate: 201 new, 200 for a new revision or a dry run, 422 refused."""
    edge, created = edges.put(store, caller, wiki, body, query.dry_run)
    response.status_code = 201 if created and not query.dry_run else 200
    return edge


@routes.get(WIKI + "/edges", openapi_extra=needs(edges.list_edges))
def list_edges(
    wiki: str, query: Annotated[Listing, Query()], store: TheStore, caller: TheCaller
) -> replies.Listing[replies.EdgeSummary]:
    """The edges that are not archived, oldest first, with today's statuses."""
    return edges.list_edges(store, caller, wiki, query.node, query.cursor, query.limit)


@routes.get(_EDGE, openapi_extra=needs(edges.get))
def get_edge(
    wiki: str, name: EdgeId, query: Annotated[AtRevision, Query()], store: TheStore, caller: TheCaller
) -> replies.Edge:
    """The edge, with today's status."""
    return edges.get(store, caller, wiki, name, query.revision, query.as_of)


@routes.delete(_EDGE, status_code=204, openapi_extra=needs(edges.archive))
def archive_edge(wiki: str, name: EdgeId, store: TheStore, caller: TheCaller) -> None:
    """Archives it: no longer followed or citable, still audited."""
    edges.archive(store, caller, wiki, name)


@routes.get(WIKI + "/paths", openapi_extra=needs(edges.find_paths))
def find_paths(wiki: str, query: Annotated[PathQuery, Query()], store: TheStore, caller: TheCaller) -> replies.Paths:
    """Paths between two nodes over edges that hold now, with the spans that each edge rests on."""
    return edges.find_paths(store, caller, wiki, query)
