"""The route that answers a question, or refuses to."""

from pincite._rest.guard import WIKI, DryRunQuery, IdempotencyKey, TheCaller, TheStore, needs, router
from pincite._store import answers, asking, replies

routes = router("answers")


@routes.post(WIKI + "/ask", openapi_extra=needs("app"))
def ask(
    wiki: str,
    body: asking.AskInput,
    query: DryRunQuery,
    store: TheStore,
    caller: TheCaller,
    idempotency_key: IdempotencyKey = None,
) -> replies.Asked:
    """Retrieves, and records a cited answer, or a refusal if the evidence is not enough. Both are a 200."""
    retry = answers.Retry.of(idempotency_key, caller.author, body)
    return asking.ask(store, wiki, body, caller.author, query.dry_run, retry)
