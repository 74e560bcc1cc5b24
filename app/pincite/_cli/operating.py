"""Commands that check and destroy: verify, erase and drop."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import DryRun, Wiki, author, open_store
from pincite._cli.display import show_affected, show_notices
from pincite._cli.output import Format, FormatOption, count, emit, note, say
from pincite._core.model.errors import WrongUsage
from pincite._core.model.fields import validated

if TYPE_CHECKING:
    from pincite._store.retraction.erasures import Dropped


def verify(
    wiki: Annotated[str | None, typer.Argument(metavar="WIKI", help="Every wiki by default.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Check every stored text against its digest, and the search index against the rows."""
    from pincite._store.reports import verification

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


def erase(
    wiki: Wiki,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The source's id.")],
    reason: Annotated[str, typer.Option(help="Why. It is recorded, so do not quote the source in it.")],
    dry_run: DryRun = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Retract a source for good and destroy its text, and list what repeats its words."""
    from pincite._store.retraction import erasures, retractions

    given = validated(retractions.RetractionInput, {"source": source, "reason": reason}, "The erasure")
    with open_store() as store:
        erasure, _ = erasures.erase(store, wiki, given, author(), dry_run)
    if format is Format.JSON:
        emit(erasure)
        return
    show_affected("Would erase" if dry_run else "Erased", erasure)
    destroyed = f"{count(erasure.versions, 'version')} and {count(erasure.quotes, 'quote')}"
    say(f"{'It would destroy' if dry_run else 'Destroyed'} {destroyed}.")
    say("These repeat its words, and are not changed:" if erasure.repeats else "Nothing repeats its words.", bold=True)
    for repeat in erasure.repeats:
        noun = "version" if repeat.kind == "source" else "revision"
        numbers = ", ".join(map(str, repeat.revisions)) if repeat.kind != "answer" else ""
        say(f"  {repeat.kind} {repeat.id}" + f" ({noun} {numbers})" * bool(numbers))


def drop(
    wiki: Wiki,
    confirm: Annotated[str | None, typer.Option(metavar="WIKI", help="Its name again. A terminal asks for it.")] = None,
    dry_run: DryRun = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Destroy a whole wiki, with its history and its tokens."""
    from pincite._store.retraction import erasures

    if confirm is None and not dry_run and not sys.stdin.isatty():
        raise WrongUsage("This cannot be undone. Give the wiki's name again, with --confirm.")
    with open_store() as store:
        if confirm is None and not dry_run:
            note(f"This destroys {_contents(erasures.drop_wiki(store, wiki, '', author(), dry_run=True))}.", "yellow")
            confirm = typer.prompt("Type the wiki's name", err=True)
        dropped = erasures.drop_wiki(store, wiki, confirm or "", author(), dry_run)
    if format is Format.JSON:
        emit(dropped)
    else:
        say(f"{'Would drop' if dry_run else 'Dropped'} {_contents(dropped)}.")


def _contents(dropped: "Dropped") -> str:
    counts = ", ".join(count(getattr(dropped.counts, f"{noun}s"), noun) for noun in ("source", "page", "answer"))
    return f"{dropped.wiki}, with {counts} and all its history"
