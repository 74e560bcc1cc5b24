"""Writing, reading and following edges."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from pincite._core.inputs.edges import Node, normal_id
from pincite._core.inputs.structured import EdgeInput
from pincite._core.model import limits
from pincite._core.model.errors import NotFound, TooLarge
from pincite._core.model.fields import Input
from pincite._core.model.names import path_name
from pincite._core.search.graph_paths import Step, on_the_way, paths
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.connections import Transaction
from pincite._store.gate import gate
from pincite._store.status import revisions
from pincite._store.status.citations import citation_of
from pincite._store.store import Store
from pincite._store.wikis import Wiki


class PathQuery(Input):
    start: Node = Field(alias="from")
    to: Node
    depth: int = Field(default=4, ge=1, le=limits.PATH_DEPTH, description="The most edges in a path.")
    limit: int = Field(default=10, ge=1, le=limits.HITS)
    direction: Literal["forward", "any"] = Field(default="forward", description="`any` also goes object to subject.")
    include: list[Literal["unverified"]] = Field(default=[], description="No path takes a stale or retracted edge.")


def put(store: Store, wiki: str, edge: EdgeInput, author: str, dry_run: bool = False) -> tuple[replies.Edge, bool]:
    """Also says whether the edge is new."""

    def also(tx: Transaction, key: dict[str, Any]) -> None:
        tx.run("edges.add", **key, subject=edge.subject, predicate=edge.predicate, object=edge.object)

    landed = gate.write(store, wiki, gate.Write(edge.id, edge.draft(), also=also), author, dry_run)
    reply = landed.revision.as_edge()
    if reply.reason == "citation-stale":
        reply.notices.append("Sending an edge again does not re-pin it. Name the new version in its ref, with ?v=.")
    return reply, landed.created


def _name(written: str) -> str:
    return path_name(normal_id(written), "edge id")


def get(store: Store, wiki: str, name: str, revision: int | None = None, as_of: datetime | None = None) -> replies.Edge:
    with store.database.read() as tx:
        return revisions.read(tx, store, wikis.find(tx, wiki), "edge", _name(name), revision, as_of).as_edge()


def archive(store: Store, wiki: str, name: str, author: str) -> None:
    with store.database.write(author) as tx:
        if not tx.first(
            "documents.archive", wiki=wikis.enter(tx, wiki).id, kind="edge", name=_name(name), pruned=False
        ):
            raise NotFound(f"There is no edge {name!r}.")


def _described(tx: Transaction, store: Store, wiki: Wiki, ids: Iterable[int]) -> dict[int, replies.EdgeSummary]:
    key = {"wiki": wiki.id, "documents": list(ids)}
    citations = defaultdict(list)
    for row in tx.all("edges.citations", **key):
        citations[row.document_id].append(citation_of(row, store.sources_url(wiki.name)))
    return {
        row.document_id: replies.EdgeSummary(**row._asdict(), citations=citations[row.document_id])
        for row in tx.all("edges.described", **key)
    }


def list_edges(
    store: Store, name: str, node: str | None, cursor: str | None, limit: int
) -> replies.Listing[replies.EdgeSummary]:
    after = replies.after_number(cursor)
    with store.database.read() as tx:
        wiki = wikis.find(tx, name)
        ids = [row.document_id for row in tx.all("edges.list", wiki=wiki.id, node=node, after=after, limit=limit + 1)]
        found = _described(tx, store, wiki, ids)
    numbers = {edge.id: str(number) for number, edge in found.items()}
    return replies.listing([found[number] for number in ids], limit, lambda edge: numbers[edge.id])


def _reach(tx: Transaction, wiki: int, asked: PathQuery) -> list[Step]:
    steps: list[Step] = []
    seen, nodes = {asked.start, asked.to}, [asked.start]
    for _ in range(asked.depth):
        room = limits.PATH_EDGES - len(steps)
        rows = tx.all("edges.steps", wiki=wiki, nodes=nodes, both_ways=asked.direction == "any", limit=room + 1)
        if len(rows) > room:
            raise TooLarge(f"The graph within a depth of {asked.depth}", limits.PATH_EDGES, "edges")
        steps += [Step(row.node, row.document_id, row.other) for row in rows]
        nodes = list({row.other for row in rows} - seen)
        seen.update(nodes)
    return steps


def find_paths(store: Store, name: str, asked: PathQuery) -> replies.Paths:
    reply, way = replies.Paths(paths=[]), (asked.start, asked.to, asked.depth)
    with store.database.read() as tx:
        wiki = wikis.find(tx, name)
        # A status costs more than an edge does, so only those that could be on a path are asked for.
        steps = on_the_way(_reach(tx, wiki.id, asked), *way)
        rows = tx.all("edges.described", wiki=wiki.id, documents=list({step.edge for step in steps}))
        holding = {row.document_id for row in rows if row.status in ("verified", *asked.include)}
        found: list[list[Step]] = []
        try:
            found.extend(islice(paths([step for step in steps if step.edge in holding], *way), asked.limit + 1))
        except TooLarge as error:
            reply.notices.append(f"There may be longer paths. {error}")
        edges = _described(tx, store, wiki, {step.edge for path in found for step in path})
    if len(found) > asked.limit:
        reply.notices.append(f"There are more paths than these {asked.limit}.")
    if not found and len(holding) < len(rows):
        reply.notices.append("Edges between the two were passed over, as they are not `verified`.")
    for path in found[: asked.limit]:
        own = [edges[step.edge] for step in path]
        nodes = [asked.start, *(step.end for step in path)]
        reply.paths.append(replies.Path(nodes=nodes, edge_path=[edge.id for edge in own], edges=own))
    return reply
