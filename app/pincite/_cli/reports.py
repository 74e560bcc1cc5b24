"""Commands that report on what is stored: the audits, and `verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import open_store, operator
from pincite._cli.display import show_notices
from pincite._cli.output import Format, FormatOption, TableFormat, TableFormatOption, count, emit, say, table
from pincite._cli.receipts import KEY_HELP, read_keys, read_text
from pincite._core.model.errors import WrongUsage

if TYPE_CHECKING:
    from pincite._schemas.verification import Extension


def verify(
    wiki: Annotated[str | None, typer.Argument(metavar="WIKI", help="Every wiki by default.")] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A checkpoint that you kept, which today's history must extend.")
    ] = None,
    key: Annotated[list[str] | None, typer.Option(metavar="KEY", help=KEY_HELP + " The store's by default.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Check every stored text against its digest, history against its log, and the search index against the rows."""
    from pincite._core.log.checkpoints import as_signed
    from pincite._store.reports import verification

    if key and not checkpoint:
        raise WrongUsage("--key is for checking a --checkpoint.")
    note = as_signed(read_text(checkpoint)) if checkpoint else None
    with open_store() as store:
        report = verification.verify(store, operator(), wiki, note, read_keys(key or []))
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
        if report.extends:
            _show_extension(report.extends)
    raise typer.Exit(bool(report.problems))


def _show_extension(extension: "Extension") -> None:
    say(f"Today's history extends the checkpoint, which covers {count(extension.covered, 'record')}.", "green")
    if extension.partly_erased:
        say(f"Recorded erasures have destroyed parts of {extension.partly_erased:,} of them. The rest is unchanged.")
    added = ", ".join(count(number, noun) for noun, number in extension.added.items())
    say(f"Added since: {added or 'nothing'}.")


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
