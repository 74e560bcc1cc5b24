"""An admin's webhooks, and the attempts of each."""

from typing import get_args

from starlette.responses import Response

from pincite._core.model import limits
from pincite._core.model.errors import Conflict, InvalidInput
from pincite._schemas.events import EventType, NewWebhook, Resend, WebhookInput
from pincite._store.events import webhooks
from pincite._web import failures
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import PER_PAGE, Browsing, Visit

routes = Routes()


def _list(visit: Visit, status: int = 200, problem: str | None = None, added: NewWebhook | None = None) -> Response:
    return visit.show(
        "webhooks",
        status,
        listing=webhooks.list_webhooks(visit.store, visit.caller, visit.wiki, None, limits.WEBHOOKS),
        hosts=visit.store.webhook_hosts,
        types=get_args(EventType),
        problem=problem,
        added=added,
    )


@routes.get(WIKI + "/webhooks", webhooks.list_webhooks)
def list_webhooks(visit: Visit) -> Response:
    return _list(visit)


@routes.post(WIKI + "/webhooks", webhooks.add)
def add_webhook(visit: Visit) -> Response:
    try:
        given = visit.posted(WebhookInput, events=visit.form.getlist("events"))
        added = webhooks.add(visit.store, visit.caller, visit.wiki, given)
    except (InvalidInput, Conflict) as error:
        return _list(visit, failures.described(error)[0], str(error))
    response = _list(visit, added=added)
    # A reload leads there, so the secret is shown once.
    response.headers["Content-Location"] = visit.to("webhooks")
    return response


@routes.get(WIKI + "/webhooks/{name}", webhooks.get)
def show_webhook(visit: Visit) -> Response:
    key = visit.store, visit.caller, visit.wiki, visit.number("webhook")
    attempts = webhooks.list_attempts(*key, visit.query(Browsing).cursor, PER_PAGE)
    return visit.show("webhook", webhook=webhooks.get(*key), listing=attempts)


@routes.post(WIKI + "/resend/{name}", webhooks.resend)
def resend(visit: Visit) -> Response:
    webhooks.resend(visit.store, visit.caller, visit.wiki, visit.number("webhook"), visit.posted(Resend))
    return visit.go("webhooks", visit.number("webhook"))


@routes.post(WIKI + "/unsubscribe/{name}", webhooks.remove)
def remove_webhook(visit: Visit) -> Response:
    webhooks.remove(visit.store, visit.caller, visit.wiki, visit.number("webhook"))
    return visit.go("webhooks")
