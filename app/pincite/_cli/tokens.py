"""`pincite token`."""

from typing import Annotated, Literal

import typer

from pincite._cli.context import author, open_store
from pincite._cli.output import Format, FormatOption, emit, say, table

token = typer.Typer(help="Make, list and revoke tokens for the REST API.", no_args_is_help=True)


@token.command()
def create(
    role: Annotated[
        Literal["reader", "app", "editor", "reviewer", "admin"], typer.Option(help="Each role adds to the one before.")
    ],
    wiki: Annotated[str | None, typer.Option(help="Limit the token to this wiki.")] = None,
    name: Annotated[str | None, typer.Option(help="Who holds it. Shown as the author of what it writes.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Print a new token. Only its hash is kept, so it cannot be shown again."""
    from pincite._store import tokens

    with open_store() as store:
        number, secret = tokens.create(store, role, wiki, name, author())
    if format is Format.JSON:
        emit({"id": number, "token": secret, "role": role, "wiki": wiki, "name": name})
    else:
        say(secret)


@token.command("list")
def list_tokens(format: FormatOption = Format.TEXT) -> None:
    """List the tokens, without their secrets."""
    from pincite._store import tokens

    with open_store() as store:
        rows = tokens.list_tokens(store)
    table(list(rows[0]) if rows else [], [list(row.values()) for row in rows], format)


@token.command()
def revoke(number: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**31 - 1)]) -> None:
    """Make a token useless, at once."""
    from pincite._store import tokens

    with open_store() as store:
        tokens.revoke(store, number, author())
    say(f"Revoked token {number}.")
