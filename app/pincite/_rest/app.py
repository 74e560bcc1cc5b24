"""The ASGI application and its OpenAPI document."""

from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from pincite import __version__
from pincite._core.inputs.pages import PageInput
from pincite._rest import (
    affected,
    answers,
    ask,
    chunks,
    cite,
    claims,
    compiling,
    edges,
    events,
    merges,
    packs,
    pages,
    problems,
    receipts,
    retraction,
    reviews,
    search,
    sources,
    sync,
    tokens,
    wikis,
)
from pincite._schemas.reviews import Held
from pincite._store.store import Store

_PROBLEM = {"content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
_ERRORS: dict[int | str, dict[str, Any]] = {
    422: {"description": "The request is not valid, or the gate refused it: then `findings` says why.", **_PROBLEM},
    "4XX": {"description": "A problem document that names the cause.", **_PROBLEM},
    503: {"description": "The database is not available, or the request waited too long.", **_PROBLEM},
}


class Health(BaseModel):
    status: str
    version: str


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds the schemas that routes name by hand, and the bearer scheme."""
        document = super().openapi()
        _, named = models_json_schema(
            [(PageInput, "validation"), (problems.Problem, "serialization")],
            ref_template="#/components/schemas/{model}",
        )
        components = document["components"]
        components["schemas"] = named["$defs"] | components["schemas"]
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document


def create_app(store: Store) -> FastAPI:
    app = _App(
        title="pincite",
        version=__version__,
        description="A knowledge store that refuses what it cannot trace. `x-role` is the role that a route needs.",
        docs_url=None,  # the web app has the reference, and needs no other host for it
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store = store
    problems.install(app)
    app.add_exception_handler(Held, reviews.reply_held)
    subjects = wikis, search, sources, sync, pages, answers, ask, edges, retraction, reviews, claims, merges, tokens
    for module in (*subjects, chunks, cite, receipts, affected, packs, events, compiling):
        app.include_router(module.routes, responses=_ERRORS)

    def probe() -> Health:
        with store.database.read():
            return Health(status="ok", version=__version__)

    own_threads = CapacityLimiter(2)

    @app.get("/healthz", tags=["server"])
    async def health() -> Health:
        """200 if the database answers, else 503. Needs no token."""
        return await to_thread.run_sync(probe, limiter=own_threads)

    return app
