"""`pincite compile`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import Embed, Wiki, from_options, keep_up, open_store, operator
from pincite._cli.display import show_notices
from pincite._cli.output import Format, FormatOption, count, emit, note, progress, say

if TYPE_CHECKING:
    from pincite._schemas.compiling import Compiled, Plan

_SHOWN = 20


def compile_(
    wiki: Wiki,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and its tokens. Calls no model.")] = False,
    budget: Annotated[int | None, typer.Option(metavar="TOKENS", help="The most tokens to spend.")] = None,
    calls: Annotated[int, typer.Option(help="How many calls to make at once.")] = 4,
    again: Annotated[bool, typer.Option("--again", help="Offer the model once more what no claim cites.")] = False,
    embed: Embed = True,
    format: FormatOption = Format.TEXT,
) -> None:
    """Have the model in PINCITE_LLM write pages from the sources, or bring them up to date."""
    from pincite._schemas.compiling import CompileInput
    from pincite._store.compiling import runs

    options = from_options(CompileInput, "An option", budget=budget, calls=calls, again=again)
    with open_store() as store:
        if dry_run:
            report = runs.plan(store, operator(), wiki, options)
        else:
            report = runs.compile_now(store, operator(), wiki, options, progress, _say_waiting)
        if format is Format.JSON:
            emit(report)
        elif report.plan:
            _show_plan(report, report.plan)
        else:
            _show(report, wiki)
        if report.landed:
            keep_up(store, wiki, embed)
    raise typer.Exit(not report.is_complete)


def _say_waiting() -> None:
    note("Another run has this wiki. Waiting for it to end; if it was killed, that takes a few seconds.", "yellow")


def _list(label: str, names: list[str]) -> None:
    if names:
        more = f", and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
        say(f"{label}: {', '.join(names[:_SHOWN])}{more}")


def _show_plan(report: "Compiled", plan: "Plan") -> None:
    _list("To read", plan.read)
    _list("To write", plan.write)
    _list("Held", report.held)
    show_notices(report.notices)
    if plan.read or plan.write:
        say(f"About {count(report.tokens, 'token')} in {count(plan.calls, 'call')}. No model was called.", bold=True)
    else:
        say("There is nothing to compile.", bold=True)


def _show(report: "Compiled", wiki: str) -> None:
    for claim in report.dropped[:_SHOWN]:
        say(f"Dropped from {claim.page}: {claim.text}", "yellow")
        say(f"  {claim.findings[0].rule}: {claim.findings[0].message}")
    if len(report.dropped) > _SHOWN:
        say(f"{len(report.dropped) - _SHOWN:,} more were dropped. The web app lists them, under Compile.", "yellow")
    for finding in report.findings:
        say(f"Refused {finding.page}: {finding.rule}: {finding.message}", "red")
    for failure in report.failed:
        say(f"Failed {failure.source}: {failure.reason}", "red")
    _list("Landed", report.landed)
    _list("Held", report.held)
    _list("Archived", report.archived)
    show_notices(report.notices)
    pages = (
        f"{count(len(report.landed), 'page')} landed, {len(report.held):,} held, {len(report.unchanged):,} unchanged"
    )
    sentences = f"{count(report.added, 'sentence')} added, {report.removed:,} removed, {len(report.dropped):,} dropped"
    say(f"{pages}. {sentences}. {count(report.tokens, 'token')}.", bold=True)
    if report.held:
        say(f"Next: pincite review list {wiki}")
    if report.stopped:
        say(f"It stopped early. {report.stopped} Run it again to go on from there.", "red")
