"""The command that merges contributions to a page."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import DryRun, Embed, Every, Wiki, keep_up, open_store, operator
from pincite._cli.display import show_findings, show_notices
from pincite._cli.output import Format, FormatOption, count, emit, say
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._folder import files
from pincite._folder.folder import printable

if TYPE_CHECKING:
    from pincite._schemas.folders import Merged


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise WrongUsage(f"{path} is not a file.")
    try:
        return files.read(path, limits.PAGE_BYTES, None)
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


def merge(
    wiki: Wiki,
    slug: Annotated[str, typer.Argument(metavar="SLUG", help="The page to merge into.")],
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Contributions, as Markdown pages.")],
    replace: Annotated[bool, typer.Option("--replace", help="Leave the live page out of the merge.")] = False,
    dry_run: DryRun = False,
    embed: Embed = True,
    every: Every = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Merge contributions with the live page, if any, and send the result through the gate."""
    from pincite._core.editing.merge import Contribution
    from pincite._store.documents import merges

    contributions = [Contribution(printable(str(path)), _read(path)) for path in paths]
    with open_store() as store:
        report = merges.merge_and_report(
            store, operator(), wiki, slug, contributions, leave_out_live=replace, dry_run=dry_run
        )
        if dry_run:
            report.notices.append("This was a dry run: nothing was kept.")
        if format is Format.JSON:
            emit(report)
        elif dry_run:
            say(report.markdown.removesuffix("\n"))
            with redirect_stdout(sys.stderr):  # so that the Markdown can be saved by itself
                _show(report, slug, len(paths), every, hint="")
        else:
            hint = " The lines are those of the merged page, which --dry-run shows." if report.findings else ""
            _show(report, slug, len(paths), every, hint)
        keep_up(store, wiki, embed and not dry_run)
    raise typer.Exit(bool(report.refused))


def _show(report: "Merged", slug: str, file_count: int, every: bool, hint: str) -> None:
    show_findings(report.findings, {}, every)
    show_notices(report.notices)
    if report.refused:
        outcome = "is refused"
    elif report.held:
        outcome = "is held for review"
    else:
        outcome = "passes the gate"
    say(f"{slug}, merged from {count(file_count, 'file')}, {outcome}.{hint}", bold=True)
