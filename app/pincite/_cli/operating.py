"""Commands that check and destroy: verify, erase and drop."""

from typing import Annotated

import typer

from pincite._cli.context import open_store
from pincite._cli.output import Format, FormatOption, count, emit, say
from pincite._cli.reports import show_notices


def verify(
    wiki: Annotated[str | None, typer.Argument(metavar="WIKI", help="Every wiki by default.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Check every stored text against its digest, and the search index against the rows."""
    from pincite._store import verification

    with open_store() as store:
        report = verification.verify(store, wiki)
    if format is Format.JSON:
        emit(report)
    else:
        for problem in report.problems:
            say(": ".join(filter(None, (problem.wiki, problem.place, problem.message))), "red")
        show_notices(report.notices)
        checked = report.checked
        nouns = {"version": checked.versions, "span": checked.spans, "revision": checked.revisions}
        counts = ", ".join(count(number, noun) for noun, number in (nouns | {"claim": checked.claims}).items())
        say(f"{count(len(report.problems), 'problem')} in {count(len(report.wikis), 'wiki')}: {counts}.", bold=True)
    raise typer.Exit(bool(report.problems))
