"""`pincite answer`."""

from typing import Annotated, Literal

import typer

from pincite._cli.context import Wiki, open_store, operator
from pincite._cli.output import emit, say


def answer(
    wiki: Wiki,
    name: Annotated[str, typer.Argument(metavar="ID", help="The id of a recorded answer.")],
    shorten: Annotated[int | None, typer.Option(min=1, help="The most characters of each quote.")] = None,
    format: Annotated[Literal["markdown", "html", "json"], typer.Option(case_sensitive=False)] = "markdown",
) -> None:
    """Print a recorded answer with its quotes, and what no longer holds."""
    from pincite._store.documents import answers

    with open_store() as store:
        if format == "json":
            emit(answers.get(store, operator(), wiki, name))
        else:
            say(answers.render(store, operator(), wiki, name, format, shorten).rstrip())
