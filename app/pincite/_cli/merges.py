"""The command that merges contributions to a page."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from pincite._cli.context import DryRun, Embed, Every, Wiki, author, keep_up, open_store
from pincite._cli.display import show_findings, show_notices
from pincite._cli.output import Format, FormatOption, count, emit, say
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._folder import files
from pincite._folder.folder import printable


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
    from pincite._store.folders import imports
    from pincite._store.gate import gate

    contributions = [Contribution(printable(str(path)), _read(path)) for path in paths]
    report = imports.Written()

    def send(request: gate.Write) -> str:
        imports.write_pages(store, wiki, [request], report, author(), dry_run)
        if not report.landed:
            report.notices += [f"{request.name}: {notice}" for notice in request.draft.notices]
        return request.draft.body

    with open_store() as store:
        markdown = merges.write(store, wiki, slug, contributions, send, replace=replace, if_match="*")
        report.notices += ["This was a dry run: nothing was kept."] if dry_run else []
        if format is Format.JSON:
            emit(report.model_dump(mode="json") | {"markdown": markdown})
        else:
            if dry_run:
                say(markdown.removesuffix("\n"))
            # So that the Markdown of a dry run can be saved by itself.
            with redirect_stdout(sys.stderr if dry_run else sys.stdout):
                show_findings(report.findings, {}, every)
                show_notices(report.notices)
                outcome = "is refused" if report.refused else "is held for review" if report.held else "passes the gate"
                hint = " The lines are those of the merged page, which --dry-run shows." * bool(report.findings)
                say(f"{slug}, merged from {count(len(paths), 'file')}, {outcome}.{'' if dry_run else hint}", bold=True)
        keep_up(store, wiki, embed and not dry_run)
    raise typer.Exit(bool(report.refused))
