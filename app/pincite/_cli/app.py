"""The command tree, and how errors become exit statuses: 1 refused, 2 wrong usage or broken set-up."""

import gc
import io
import logging
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from pincite import __version__
from pincite._cli import (
    affected,
    answers,
    ask,
    askers,
    cite,
    claims,
    compiling,
    database,
    evaluation,
    events,
    folders,
    judging,
    lint,
    merges,
    packs,
    pages,
    receipts,
    repin,
    reports,
    retraction,
    reviews,
    search,
    sources,
    sync,
    tokens,
    vectors,
    wikis,
)
from pincite._cli.output import note, say
from pincite._cli.values import CheckedCommand
from pincite._core.model.errors import NotFound, PinciteError, SetupError, WrongUsage

app = typer.Typer(
    help="A knowledge store on PostgreSQL that refuses what it cannot trace. Start with: pincite demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Run": (reports.verify, retraction.erase, askers.expire, wikis.drop),
    "Check": (lint.lint, repin.repin, evaluation.eval_, lint.rules),
    "Write": (
        wikis.init,
        sources.add,
        sync.sync,
        sources.reread,
        sources.rename,
        compiling.compile_,
        cite.cite,
        pages.write,
        merges.merge,
        folders.import_,
        folders.export,
        judging.judge,
        vectors.embed,
        vectors.reindex,
    ),
    "Search, retract and audit": (
        search.search,
        ask.ask,
        answers.answer,
        askers.answers,
        retraction.retract,
        retraction.reinstate,
        packs.report,
        events.events,
        reports.audit,
        reports.sql,
    ),
    "Prove": (receipts.checkpoint, receipts.receipt, receipts.verify_receipt),
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_").replace("_", "-"), rich_help_panel=panel)(command)
app.add_typer(reviews.review, name="review", rich_help_panel="Write")
app.add_typer(claims.claims, name="claims", rich_help_panel="Write")
app.add_typer(affected.affected, name="affected", rich_help_panel="Search, retract and audit")
app.add_typer(receipts.key, name="key", rich_help_panel="Prove")
app.add_typer(tokens.token, name="token", rich_help_panel="Run")
app.add_typer(events.webhook, name="webhook", rich_help_panel="Run")
app.add_typer(database.db, name="db", rich_help_panel="Run")


def _print_version(asked: bool) -> None:
    if asked:
        say(f"pincite {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _check_values(group: typer.Typer) -> None:
    for command in group.registered_commands:
        command.cls = CheckedCommand
    for inner in group.registered_groups:
        if inner.typer_instance:
            _check_values(inner.typer_instance)


def run(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # parsing makes many small objects and few cycles
    log = logging.getLogger("pincite")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        for argument in sys.argv[1:] if arguments is None else arguments:
            if any("\ud800" <= character <= "\udfff" for character in argument):
                raise WrongUsage(f"The argument {argument!r} is not UTF-8.")
        _check_values(app)
        app(arguments, prog_name="pincite")
    except (PinciteError, OSError) as error:
        note(f"error: {error}", "red")
        sys.exit(2 if isinstance(error, WrongUsage | NotFound | SetupError | OSError) else 1)
