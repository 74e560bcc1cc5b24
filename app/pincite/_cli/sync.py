"""The command that makes a wiki follow a folder."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import DryRun, Embed, Wiki, keep_up, open_store, operator
from pincite._cli.display import show_notices
from pincite._cli.output import Format, FormatOption, count, emit, note, progress, say
from pincite._cli.signals import until_interrupted
from pincite._cli.values import as_usage
from pincite._core.model.errors import SetupError, WrongUsage

if TYPE_CHECKING:
    from pincite._folder.sync.destination import Destination
    from pincite._folder.sync.syncing import Options
    from pincite._schemas.sync import Synced

_LISTED = 20
_RETRY_SECONDS = 5.0
_Connected = tuple["Destination", Callable[[], None]]
"""A wiki, and what brings its search index up to date."""


def sync(
    wiki: Wiki,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to follow.", readable=False)],
    watch: Annotated[bool, typer.Option("--watch", help="Go on, and sync each change, until stopped.")] = False,
    prefix: Annotated[str | None, typer.Option(help="Put in front of each id. It is remembered.")] = None,
    place: Annotated[
        str | None, typer.Option("--as", help="What the wiki knows the folder by. By default HOST:PATH.")
    ] = None,
    confirm_gone: Annotated[
        bool, typer.Option("--confirm-gone", help="Archive even if the folder is missing, empty or mostly gone.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Store files over sources that were edited or came from elsewhere.")
    ] = False,
    url: Annotated[str | None, typer.Option(help="A server to sync to. Its token goes in PINCITE_TOKEN.")] = None,
    dry_run: DryRun = False,
    embed: Embed = True,
    format: FormatOption = Format.TEXT,
) -> None:
    """Make a wiki follow a folder: store, rename and archive its sources as the files come, move and go."""
    from pincite._folder.sync import syncing
    from pincite._schemas.sync import Beginning

    if watch and dry_run:
        raise WrongUsage("--watch cannot go with --dry-run.")
    if folder.is_file():
        raise WrongUsage(f"{folder} is a file, and sync takes a folder. For one file: pincite add {wiki} FILE")
    if place is not None:
        with as_usage("--as"):
            Beginning(place=place)
    options = syncing.Options(prefix, place, overwrite, confirm_gone, dry_run)
    with _remote(url, wiki) if url is not None else _local(wiki, embed) as (destination, catch_up):
        if watch:
            _watch((destination, catch_up), folder, options, format)
            return
        report = syncing.sync(destination, folder, options, progress)
        _show(report, format)
        if not (dry_run or report.error):
            catch_up()
    raise typer.Exit(bool(report.error or report.failed))


@contextmanager
def _local(wiki: str, embed: bool) -> Iterator[_Connected]:
    from pincite._store.sync.local import LocalWiki

    with open_store() as store:
        yield LocalWiki(store, operator(), wiki), lambda: keep_up(store, wiki, embed)


@contextmanager
def _remote(url: str, wiki: str) -> Iterator[_Connected]:
    from pincite._client.errors import ApiError
    from pincite._client.sync import RemoteWiki

    if not (token := os.environ.get("PINCITE_TOKEN")):
        raise WrongUsage("--url needs an editor's token in PINCITE_TOKEN. Make one with `pincite token create`.")
    with as_usage("--url"):
        remote = RemoteWiki(url, token, wiki)
    try:
        with closing(remote):
            yield remote, lambda: None  # the server's worker does it
    except ApiError as error:
        raise SetupError(str(error)) from None


def _watch(connected: _Connected, folder: Path, options: "Options", format: Format) -> None:
    """Sync at each change. A signal may stop it anywhere, since the next sync goes on from there."""
    from pincite._folder.sync import syncing, watching

    destination, catch_up = connected
    destination.folders()  # a wrong address ends it now, and is not waited for
    with until_interrupted() as end_if_signalled:
        note(f"Watching {folder}. Ctrl-C stops.")
        last_said: object = None
        while True:
            seen, retry = watching.look(folder), True
            try:
                report = syncing.sync(destination, folder, options, progress)
                # What was confirmed is what the user saw at the start.
                options, retry = replace(options, confirm_gone=False, overwrite=False), bool(report.waiting)
                news = report.model_dump(exclude={"unchanged", "skipped"})
                if news != last_said or report.changed:
                    _show(report, format)
                    catch_up()
                last_said = news
            except SetupError as error:
                end_if_signalled()
                if last_said != "away":
                    note(f"error: {error} Trying again until it is back.", "red")
                last_said, retry = "away", True
            end_if_signalled()
            watching.wait_for_change(folder, seen, _RETRY_SECONDS if retry else None)


def _show(report: "Synced", format: Format) -> None:
    for failure in report.failed:
        note(f"error: {failure['id']}: {failure['error']}", "red")
    if report.error:
        note(f"error: {report.error}", "red")
    if format is Format.JSON:
        emit(report)
        sys.stdout.flush()
    elif not report.error:
        _show_files(report)
        _show_stale(report)


def _show_files(report: "Synced") -> None:
    moves = [f"{move['from']} -> {move['to']}" + " (and edited)" * bool(move["edited"]) for move in report.moved]
    done = {"added": report.added, "changed": report.changed, "moved": moves, "gone": report.gone}
    for label, names in {**done, "skipped": report.skipped}.items():
        for name in names[:_LISTED]:
            say(f"{label:<8} {name}")
        if len(names) > _LISTED:
            say(f"{label:<8} and {len(names) - _LISTED:,} more, which --format json lists")
    for name in report.waiting:
        say(f"waiting  {name} (it is still being written)")
    show_notices(report.notices)
    if report.adopted:
        say(f"Note: The wiki had {count(len(report.adopted), 'file')} already. They follow the folder from now on.")
    lists = {**done, "unchanged": report.unchanged, "failed": [failure["id"] for failure in report.failed]}
    totals = ", ".join(f"{len(names):,} {label}" for label, names in lists.items())
    say(f"{totals}." + " This was a dry run, and nothing was kept." * report.dry_run, bold=True)


def _show_stale(report: "Synced") -> None:
    stale = report.stale
    kinds = {"page": stale.pages, "answer": stale.answers, "edge": stale.edges}
    lines = [f"  {kind} {name}" for kind, names in kinds.items() for name in names]
    if stale.other_answers:
        lines.append(f"  {count(stale.other_answers, 'answer')} that this token may not read")
    if lines:
        say("\n".join(["Went stale:", *lines]), "yellow")
