"""Commands that report on what is stored: the audits, and `verify`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import open_store, operator
from pincite._cli.display import show_notices
from pincite._cli.output import Format, FormatOption, TableFormat, TableFormatOption, count, emit, say, table

if TYPE_CHECKING:
    pass


def verify(
    wiki: Annotated[str | None, typer.Argument(metavar="WIKI", help="Every wiki by default.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Check every stored text against its digest, and the search index against the rows."""
    from pincite._store.reports import verification

    with open_store() as store:
        report = verification.verify(store, operator(), wiki)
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


def audit(
    name: Annotated[str | None, typer.Argument(help="A stock audit. Without one, all are listed.")] = None,
    wiki: Annotated[str | None, typer.Option(help="Only this wiki.")] = None,
    format: TableFormatOption = TableFormat.TEXT,
) -> None:
    """Run a stock audit."""
    from pincite._store.reports import audit as auditing

    if name is None:
        questions = auditing.audit_questions()
        if format is TableFormat.TEXT:
            width = max(map(len, questions)) + 2
            say("\n".join(f"{name:<{width}}{question}" for name, question in questions.items()))
        else:
            table(("name", "question"), list(questions.items()), format)
        return
    with open_store() as store:
        result = auditing.run_audit(store, operator(), wiki, name)
    table(result.columns, result.rows, format)


def sql(query: Annotated[str, typer.Argument(metavar="QUERY")], format: TableFormatOption = TableFormat.TEXT) -> None:
    """Run any query on the audit views, as the read-only auditor."""
    from pincite._store.reports import audit as auditing

    with open_store() as store:
        result = auditing.run_sql(store, operator(), query)
    table(result.columns, result.rows, format)
