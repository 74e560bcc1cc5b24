"""The route that answers a question, or refuses to."""

from anyio import CapacityLimiter, to_thread

from pincite._rest.guard import WIKI, DryRunQuery, IdempotencyKey, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.ask import AskInput
from pincite._store.ask import asking

routes = router("answers")
# Threads of their own, so that questions waiting for a slow model do not hold up a search or a retraction.
_threads = CapacityLimiter(32)


@routes.post(WIKI + "/ask", openapi_extra=needs(asking.ask))
async def ask(
    wiki: str,
    body: AskInput,
    query: DryRunQuery,
    store: TheStore,
    caller: TheCaller,
    idempotency_key: IdempotencyKey = None,
) -> replies.Asked:
    """Retrieves, and records a cited answer, or a refusal if the evidence is not enough. Both are a 200."""
    return await to_thread.run_sync(
        asking.ask, store, caller, wiki, body, query.dry_run, idempotency_key, limiter=_threads
    )
