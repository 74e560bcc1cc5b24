"""Routes for the feed of events, and for webhooks."""

from typing import Annotated

from fastapi import Body, Path, Query, Response
from pydantic import Field

from pincite._core.model.errors import InvalidInput
from pincite._rest.guard import WIKI, Paging, PagingQuery, TheCaller, TheStore, needs, router
from pincite._schemas import replies
from pincite._schemas.events import AffectedDocument, Attempt, Feed, NewWebhook, Resend, Resent, Webhook, WebhookInput
from pincite._store.events import feed, webhooks

routes = router("events")
_ONE = WIKI + "/webhooks/{id}"
Id = Annotated[int, Path(ge=1, lt=2**31)]


class Polling(Paging):
    after: str | None = Field(default=None, description="The same as `cursor`. An event's `id` will do too.")


@routes.get(WIKI + "/events", openapi_extra=needs(feed.read))
def read_events(wiki: str, query: Annotated[Polling, Query()], store: TheStore, caller: TheCaller) -> Feed:
    """Oldest first. No event ever appears before a cursor that was given out."""
    if query.after and query.cursor:
        raise InvalidInput("Give `after` or `cursor`, not both.")
    return feed.read(store, caller, wiki, query.after or query.cursor, query.limit)


@routes.get(WIKI + "/events/{id}/affected", openapi_extra=needs(feed.list_affected))
def list_affected_by(
    wiki: str, id: str, query: PagingQuery, store: TheStore, caller: TheCaller
) -> replies.Listing[AffectedDocument]:
    """Every page, edge and answer that an event affected, with whom each answer was for."""
    return feed.list_affected(store, caller, wiki, id, query.cursor, query.limit)


@routes.post(WIKI + "/webhooks", status_code=201, openapi_extra=needs(webhooks.add))
def add_webhook(wiki: str, body: WebhookInput, response: Response, store: TheStore, caller: TheCaller) -> NewWebhook:
    """Subscribes a URL to the events that happen from now on. The secret is not shown again."""
    response.headers["Cache-Control"] = "no-store"
    return webhooks.add(store, caller, wiki, body)


@routes.get(WIKI + "/webhooks", openapi_extra=needs(webhooks.list_webhooks))
def list_webhooks(wiki: str, query: PagingQuery, store: TheStore, caller: TheCaller) -> replies.Listing[Webhook]:
    """Oldest first, without their secrets."""
    return webhooks.list_webhooks(store, caller, wiki, query.cursor, query.limit)


@routes.get(_ONE, openapi_extra=needs(webhooks.get))
def get_webhook(wiki: str, id: Id, store: TheStore, caller: TheCaller) -> Webhook:
    """A webhook, without its secret."""
    return webhooks.get(store, caller, wiki, id)


@routes.delete(_ONE, status_code=204, openapi_extra=needs(webhooks.remove))
def remove_webhook(wiki: str, id: Id, store: TheStore, caller: TheCaller) -> None:
    """Destroys it, with its attempts and what it has yet to be sent."""
    webhooks.remove(store, caller, wiki, id)


@routes.get(_ONE + "/attempts", openapi_extra=needs(webhooks.list_attempts))
def list_attempts(
    wiki: str, id: Id, query: PagingQuery, store: TheStore, caller: TheCaller
) -> replies.Listing[Attempt]:
    """The latest first."""
    return webhooks.list_attempts(store, caller, wiki, id, query.cursor, query.limit)


@routes.post(_ONE + "/resend", openapi_extra=needs(webhooks.resend))
def resend(
    wiki: str, id: Id, store: TheStore, caller: TheCaller, body: Annotated[Resend, Body(default_factory=Resend)]
) -> Resent:
    """Queues an event again, or else all that the receiver has not accepted. 409 if the webhook is disabled."""
    return webhooks.resend(store, caller, wiki, id, body)
