"""`pincite report`."""

from pathlib import Path
from typing import Annotated

import typer

from pincite._cli.context import Wiki, from_options, open_store, operator
from pincite._cli.display import show_notices
from pincite._cli.output import Format, FormatOption, count, emit, progress, say


def report(
    wiki: Wiki,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="Any name that it has had, or a chunk's document.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write it: a new folder, or an empty one.")],
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The period's first day, month or year.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Its last, which is included.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Write an auditor's pack for a source: its versions, its history, and receipts for what rested on it."""
    from pincite._schemas.packs import Period
    from pincite._store.reports.packs import delivery

    period = from_options(Period, "--since and --until", since=since, until=until)
    with open_store() as store:
        pack = delivery.to_folder(store, operator(), wiki, source, period, out, progress)
    if format is Format.JSON:
        emit(pack)
        return
    show_notices(pack.notices)
    revisions = f"{count(pack.page_revisions, 'page revision')}, {count(pack.edge_revisions, 'edge revision')}"
    say(f"{pack.source_id}: {count(pack.files, 'file')}, {revisions} and {count(pack.answers, 'answer')}.")
    say(f"Affected answers: {pack.affected_answers:,}, of which {pack.handled_answers:,} handled.")
    say(f"Open {out / 'index.html'}")
