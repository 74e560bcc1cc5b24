"""`pincite affected`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pincite._cli.context import Wiki, all_items, from_options, open_store, operator
from pincite._cli.output import Format, FormatOption, TableFormat, TableFormatOption, count, emit, say, table

if TYPE_CHECKING:
    from pincite._schemas.affected import Marked

affected = typer.Typer(help="Work through the answers that cite something retracted or stale.", no_args_is_help=True)
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="As `pincite affected list` shows them.")]
Note = Annotated[str, typer.Option(help="What was done, or why. It is recorded on each answer.")]


@affected.command("list")
def list_answers(
    wiki: Wiki,
    state: Annotated[Literal["open", "handled"], typer.Option(case_sensitive=False)] = "open",
    source: Annotated[str | None, typer.Option(help="It is affected through this source, or a copy of it.")] = None,
    format: TableFormatOption = TableFormat.TEXT,
) -> None:
    """List the affected answers that wait, or those that are handled."""
    from pincite._schemas.affected import AffectedFilters
    from pincite._store.retraction import affected as queue

    filters = from_options(AffectedFilters, "The filters", state=state, source=source)
    with open_store() as store:
        found = all_items(partial(queue.list_answers, store, operator(), wiki, filters))
    if format is TableFormat.JSON:
        emit(found)
        return
    columns = ["id", "status", "user", "question"]
    if state == "handled":
        columns += ["handled_by", "handled_at", "handled_note"]
    table(columns, [[getattr(answer, column) for column in columns] for answer in found], format)


@affected.command()
def handle(wiki: Wiki, answers: Ids, note: Note, format: FormatOption = Format.TEXT) -> None:
    """Take answers out of the queue. The audits keep them."""
    from pincite._schemas.affected import Marking
    from pincite._store.retraction import affected as queue

    given = from_options(Marking, "The answers", answers=answers, note=note)
    with open_store() as store:
        _show(queue.handle(store, operator(), wiki, given), "handled", format)


@affected.command()
def reopen(wiki: Wiki, answers: Ids, note: Note, format: FormatOption = Format.TEXT) -> None:
    """Put handled answers back in the queue."""
    from pincite._schemas.affected import Marking
    from pincite._store.retraction import affected as queue

    given = from_options(Marking, "The answers", answers=answers, note=note)
    with open_store() as store:
        _show(queue.reopen(store, operator(), wiki, given), "open", format)


def _show(marked: "Marked", state: str, format: Format) -> None:
    if format is Format.JSON:
        emit(marked)
        return
    say(f"Marked {count(len(marked.changed), 'answer')} as {state}.")
    for answer_id in marked.unchanged:
        say(f"  {answer_id} was so already.")
