"""An admin's webhooks: adding and removing them, their attempts, and sending again."""

from pincite._core.model import limits
from pincite._core.model.errors import Conflict, NotFound
from pincite._schemas import replies
from pincite._schemas.events import Attempt, NewWebhook, Resend, Resent, Webhook, WebhookInput
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.events import feed, receivers
from pincite._store.store import Store


@operation("admin")
def add(store: Store, caller: Caller, wiki: str, given: WebhookInput) -> NewWebhook:
    """Subscribe a URL to the events that happen from now on."""
    wiki_id = feed.publish(store, wiki).id
    url = str(receivers.allowed_url(given.url, store.webhook_hosts))
    secret, types = receivers.new_secret(), sorted(set(given.events or ())) or None
    with store.database.write(caller.author) as tx:
        tx.run("feed.lock", wiki=wiki_id)
        wikis.find(tx, wiki)  # it may have been dropped meanwhile
        if tx.fetch_value(int, "webhooks.count", wiki=wiki_id) >= limits.WEBHOOKS:
            raise Conflict(f"A wiki can have {limits.WEBHOOKS} webhooks. Remove one first.")
        row = {"url": url, "types": types, "secret": secret, "author": caller.author}
        added = _find(tx, wiki_id, tx.fetch_value(int, "webhooks.add", wiki=wiki_id, **row))
    return NewWebhook(**dict(added), secret=secret)


@operation("admin")
def get(store: Store, caller: Caller, wiki: str, webhook_id: int) -> Webhook:
    wiki_id = feed.publish(store, wiki).id
    with store.database.read() as tx:
        return _find(tx, wiki_id, webhook_id)


@operation("admin")
def list_webhooks(store: Store, caller: Caller, wiki: str, cursor: str | None, limit: int) -> replies.Listing[Webhook]:
    wiki_id = feed.publish(store, wiki).id
    with store.database.read() as tx:
        found = tx.fetch_all(
            Webhook, "webhooks.list", wiki=wiki_id, after=replies.after_number(cursor), limit=limit + 1
        )
    return replies.listing(found, limit, lambda webhook: str(webhook.id))


@operation("admin")
def remove(store: Store, caller: Caller, wiki: str, webhook_id: int) -> None:
    """Destroy a webhook, with its secret, its attempts and what it has yet to be sent."""
    with store.database.write(caller.author) as tx:
        wiki_id = wikis.find(tx, wiki).id
        tx.run("feed.lock", wiki=wiki_id)
        _find(tx, wiki_id, webhook_id)
        tx.run("webhooks.remove", wiki=wiki_id, webhook=webhook_id)


@operation("admin")
def list_attempts(
    store: Store, caller: Caller, wiki: str, webhook_id: int, cursor: str | None, limit: int
) -> replies.Listing[Attempt]:
    """List a webhook's attempts, the latest first."""
    before = replies.after_number(cursor) or 2**63 - 1
    with store.database.read() as tx:
        wiki_id = wikis.find(tx, wiki).id
        _find(tx, wiki_id, webhook_id)
        found = tx.fetch_all(
            Attempt, "webhooks.attempts", wiki=wiki_id, webhook=webhook_id, before=before, limit=limit + 1
        )
    return replies.listing(found, limit, lambda attempt: str(attempt.attempt))


@operation("admin")
def resend(store: Store, caller: Caller, wiki: str, webhook_id: int, given: Resend) -> Resent:
    """Make an event due now, or else all that the receiver has not accepted. Each gets its attempts anew."""
    wiki_id = feed.publish(store, wiki).id
    key = {"wiki": wiki_id, "webhook": webhook_id}
    with store.database.write(caller.author) as tx:
        tx.run("feed.lock", wiki=wiki_id)
        if _find(tx, wiki_id, webhook_id).disabled_at:
            raise Conflict(f"Webhook {webhook_id} is disabled, because its receiver answered 410. Add a new one.")
        tx.run("webhooks.resume", **key)
        if given.event is None:
            return Resent(queued=tx.fetch_value(int, "webhooks.resend_undelivered", **key))
        tx.run("webhooks.resend_one", **key, event=feed.find(tx, wiki_id, given.event).event_id)
    return Resent(queued=1)


def _find(tx: Transaction, wiki_id: int, webhook_id: int) -> Webhook:
    if webhook := tx.fetch_first(Webhook, "webhooks.find", wiki=wiki_id, webhook=webhook_id):
        return webhook
    raise NotFound(f"There is no webhook {webhook_id}. `pincite webhook list` shows the ids.")
