"""An admin's webhooks, and the attempts of each."""

from typing import get_args

from starlette.responses import Response

from pincite._core.model import limits
from pincite._core.model.errors import Conflict, InvalidInput
from pincite._schemas.events import EventType, NewWebhook, Resend, WebhookInput
from pincite._store.events import webhooks
from pincite._web import failures
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import PER_PAGE, Browsing, Fields, Number, Visit
from pincite._web.wording import validated

routes = Routes()


class Numbered(Fields):
    name: Number


def _number(visit: Visit) -> int:
    return validated(Numbered, {"name": visit.name}, "The webhook's number").name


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
    key = visit.store, visit.caller, visit.wiki, _number(visit)
    attempts = webhooks.list_attempts(*key, visit.query(Browsing).cursor, PER_PAGE)
    return visit.show("webhook", webhook=webhooks.get(*key), listing=attempts)


@routes.post(WIKI + "/resend/{name}", webhooks.resend)
def resend(visit: Visit) -> Response:
    webhooks.resend(visit.store, visit.caller, visit.wiki, _number(visit), visit.posted(Resend))
    return visit.go("webhooks", _number(visit))


@routes.post(WIKI + "/unsubscribe/{name}", webhooks.remove)
def remove_webhook(visit: Visit) -> Response:
    webhooks.remove(visit.store, visit.caller, visit.wiki, _number(visit))
    return visit.go("webhooks")
