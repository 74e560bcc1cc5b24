"""`pincite token`."""

from typing import Annotated, Literal, TypeVar

import typer
from pydantic import BaseModel

from pincite._cli.context import author, open_store
from pincite._cli.output import Format, FormatOption, emit, say, table
from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._core.model.fields import validated

token = typer.Typer(help="Make, list, expire and revoke tokens for the REST API.", no_args_is_help=True)
_Model = TypeVar("_Model", bound=BaseModel)
_Id = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**31 - 1)]
_WHEN = "A span such as 12h or 90d, or an ISO 8601 time (UTC unless it says otherwise)."


def _given(model: type[_Model], **options: object) -> _Model:
    try:
        return validated(model, options, "An option")
    except InvalidInput as error:
        raise WrongUsage(str(error)) from None


@token.command()
def create(
    role: Annotated[
        Literal["reader", "app", "editor", "reviewer", "admin"], typer.Option(help="Each role adds to the one before.")
    ],
    wiki: Annotated[str | None, typer.Option(help="Limit the token to this wiki.")] = None,
    name: Annotated[str | None, typer.Option(help="Who holds it. Shown as the author of what it writes.")] = None,
    expires: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Print a new token. Only its hash is kept, so it cannot be shown again."""
    from pincite._store.access import tokens

    given = _given(tokens.TokenInput, role=role, wiki=wiki, name=name, expires=expires)
    with open_store() as store:
        made = tokens.issue(store, given, tokens.Caller(author(), "admin", None))
    if format is Format.JSON:
        emit(made.model_dump(mode="json"))
    else:
        say(made.token)


@token.command("list")
def list_tokens(format: FormatOption = Format.TEXT) -> None:
    """List the tokens, without their secrets."""
    from pincite._store.access import tokens

    with open_store() as store:
        found = tokens.list_tokens(store)
    table(list(tokens.Token.model_fields), [list(dict(each).values()) for each in found], format)


@token.command()
def expire(
    number: _Id,
    expires: Annotated[str | None, typer.Option("--expires", "--at", metavar="WHEN", help=_WHEN)] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """End a token now, or at a time to come. An end cannot be put off."""
    from pincite._store.access import tokens

    given = _given(tokens.Expiry, expires=expires)
    with open_store() as store:
        ended = tokens.expire(store, number, given.expires, tokens.Caller(author(), "admin", None))
    if format is Format.JSON:
        emit(ended.model_dump(mode="json"))
    else:
        say(f"Token {number} {'expires' if ended.status == 'live' else 'expired'} at {ended.expires_at:%F %T} UTC.")


@token.command()
def revoke(number: _Id) -> None:
    """Make a token useless, at once."""
    from pincite._store.access import tokens

    with open_store() as store:
        tokens.revoke(store, number, author())
    say(f"Revoked token {number}.")
