"""`pincite events` and `pincite webhook`."""

from functools import partial
from typing import Annotated

import typer

from pincite._cli.context import Wiki, all_items, from_options, open_store, operator
from pincite._cli.output import Format, FormatOption, count, emit, note, say, table
from pincite._core.model import limits

webhook = typer.Typer(help="Have a wiki's events sent to a URL.", no_args_is_help=True)
_Id = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**31 - 1)]
_Limit = Annotated[int, typer.Option(min=1, max=limits.LIST_ITEMS, help="How many to show.")]


def events(
    wiki: Wiki,
    after: Annotated[str | None, typer.Option(metavar="ID", help="The last event that you have seen.")] = None,
    limit: _Limit = 100,
    format: FormatOption = Format.TEXT,
) -> None:
    """List a wiki's events, oldest first."""
    from pincite._store.events import feed

    with open_store() as store:
        found = feed.read(store, operator(), wiki, after, limit)
    if format is Format.JSON:
        emit(found.model_dump(mode="json"))
        return
    rows = []
    for event in found.items:
        subject = event.data.source or event.data.slug or event.data.claim
        rows.append([event.id, event.type, subject, *dict(event.data.counts).values()])
    table(["id", "type", "subject", "pages", "answers", "edges"], rows, format)
    if found.has_more:
        note(f"More follow: add --after {found.next_cursor}")


@webhook.command()
def add(
    wiki: Wiki,
    url: Annotated[str, typer.Argument(metavar="URL", help="Its host must be in PINCITE_WEBHOOK_HOSTS.")],
    event: Annotated[list[str] | None, typer.Option(metavar="TYPE", help="Send only this type. Repeatable.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Subscribe a URL, and print its secret, which is not shown again."""
    from pincite._schemas.events import WebhookInput
    from pincite._store.events import webhooks

    given = from_options(WebhookInput, "An option", url=url, events=event)
    with open_store() as store:
        added = webhooks.add(store, operator(), wiki, given)
    if format is Format.JSON:
        emit(added.model_dump(mode="json"))
    else:
        say(added.secret)


@webhook.command("list")
def list_webhooks(wiki: Wiki, format: FormatOption = Format.TEXT) -> None:
    """List the webhooks, without their secrets."""
    from pincite._schemas.events import Webhook
    from pincite._store.events import webhooks

    with open_store() as store:
        found = all_items(partial(webhooks.list_webhooks, store, operator(), wiki))
    table(list(Webhook.model_fields), [list(dict(each).values()) for each in found], format)


@webhook.command()
def remove(wiki: Wiki, number: _Id) -> None:
    """Destroy a webhook, with its attempts and what it has yet to be sent."""
    from pincite._store.events import webhooks

    with open_store() as store:
        webhooks.remove(store, operator(), wiki, number)
    say(f"Removed webhook {number}.")


@webhook.command()
def attempts(wiki: Wiki, number: _Id, limit: _Limit = 20, format: FormatOption = Format.TEXT) -> None:
    """List a webhook's attempts, the latest first."""
    from pincite._schemas.events import Attempt
    from pincite._store.events import webhooks

    with open_store() as store:
        found = webhooks.list_attempts(store, operator(), wiki, number, None, limit)
    table(list(Attempt.model_fields), [list(dict(each).values()) for each in found.items], format)
    if found.next_cursor:
        note("There are earlier attempts: raise --limit.")


@webhook.command()
def resend(
    wiki: Wiki,
    number: _Id,
    event: Annotated[
        str | None, typer.Argument(metavar="[EVENT]", help="By default, all that are undelivered.")
    ] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Queue events to be sent again."""
    from pincite._schemas.events import Resend
    from pincite._store.events import webhooks

    with open_store() as store:
        resent = webhooks.resend(store, operator(), wiki, number, from_options(Resend, "EVENT", event=event))
    if format is Format.JSON:
        emit(resent.model_dump(mode="json"))
    else:
        say(f"Queued {count(resent.queued, 'event')}.")


@webhook.command()
def deliver(wiki: Wiki, format: FormatOption = Format.TEXT) -> None:
    """Send what is due, as a server or a worker does by itself. Exit 1 if an attempt fails."""
    from pincite._store.events import deliveries

    with open_store() as store:
        outcomes = deliveries.deliver(store, operator(), wiki)
    errors = [outcome.error for outcome in outcomes if outcome.error]
    delivered = len(outcomes) - len(errors)
    if format is Format.JSON:
        emit({"delivered": delivered, "errors": errors})
    else:
        say(f"Delivered {count(delivered, 'event')}.")
        for error in errors:
            note(error, "red")
    if errors:
        raise typer.Exit(1)
