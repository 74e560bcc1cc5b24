"""Commands that put things into a wiki, or take it out again."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import DryRun, Embed, Every, Wiki, author, keep_up, open_store
from pincite._cli.display import show_counts, show_findings, show_notices, show_reason
from pincite._cli.output import Format, FormatOption, count, emit, note, progress, say
from pincite._core.inputs.sources import SourceDetails, Upload
from pincite._core.markdown.wikilinks import page_keys
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._core.model.fields import validated
from pincite._extract.uploads import Reader
from pincite._folder import layout
from pincite._folder.corpus import find_sources
from pincite._folder.files import read
from pincite._folder.folder import printable, read_page

if TYPE_CHECKING:
    from pincite._schemas import replies
    from pincite._store.folders import imports


def init(
    wiki: Wiki,
    contract: Annotated[str | None, typer.Option(help="What pages must pin. `source-files` by default.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why the wiki has this contract.")] = None,
    language: Annotated[str | None, typer.Option(help="For stemming: `english` by default, or `none`.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Create a wiki."""
    from pincite._store import wikis

    with open_store() as store:
        try:
            given = validated(
                wikis.WikiInput, {"contract": contract, "reason": reason, "language": language}, "The wiki"
            )
            reply, created = wikis.put(store, wiki, given, author())
        except InvalidInput as error:
            raise WrongUsage(str(error)) from None
    if format is Format.JSON:
        emit(reply)
    else:
        say(
            f"{'Created' if created else 'There is already'} the wiki {reply.name}, with the contract {reply.contract}."
        )
        show_reason(reply.reason)
        say(f"Next: pincite add {reply.name} PATH...")


def _describe_sources(stored: "list[replies.StoredSource]") -> str:
    new = sum(source.changed and source.version == 1 for source in stored)
    same = sum(not source.changed for source in stored)
    line = f"{count(len(stored), 'source')}: {new:,} new, {len(stored) - new - same:,} changed, {same:,} unchanged."
    stale, held = sum(source.stale for source in stored), sum(source.reanchored for source in stored)
    return line + (
        f" Of the citations of changed sources, {held:,} hold and {stale:,} are stale." if stale + held else ""
    )


def add(
    wiki: Wiki,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or JSON Lines corpora.")],
    supersedes: Annotated[list[str] | None, typer.Option(help="A source that these replace. May be repeated.")] = None,
    published: Annotated[str | None, typer.Option(help="When these were published, in ISO 8601.")] = None,
    prefix: Annotated[str, typer.Option(help="Put in front of each id, such as `approvals/`.")] = "",
    reissue: Annotated[bool, typer.Option("--reissue", help="These are corrected texts of retracted sources.")] = False,
    embed: Embed = True,
    format: FormatOption = Format.TEXT,
) -> None:
    """Store files, folders or JSON Lines corpora as sources."""
    from pincite._store import wikis
    from pincite._store.sources import sources

    problems: list[str] = []
    details = validated(SourceDetails, {"supersedes": supersedes or [], "published_at": published}, "An option")
    given = details.model_dump(exclude_defaults=True)

    def readable(reader: Reader) -> Iterator[Upload]:
        for found in find_sources(paths, reader, prefix):
            if isinstance(found, Upload):
                yield replace(found, details=found.details.model_copy(update=given))
            else:
                problems.append(printable(str(found)))

    stored = []
    with open_store() as store:
        reader = sources.reader(store, wikis.load(store, wiki))
        for batch in sources.batches(progress(readable(reader), "Sources", None)):
            stored += sources.put(store, wiki, batch, author(), reissue=reissue, from_files=True)
        for problem in problems:
            note(f"error: {problem}", "red")
        if format is Format.JSON:
            emit({"sources": stored, "errors": problems})
        else:
            for source in stored if len(stored) <= 20 else ():
                say(f"{source.id}  version {source.version}" + ("" if source.changed else " (unchanged)"))
            show_notices([notice for source in stored for notice in source.notices])
            say(_describe_sources(stored) + (f" {len(problems):,} could not be read." if problems else ""), bold=True)
        keep_up(store, wiki, embed)
    raise typer.Exit(bool(problems))


def _show_written(report: "imports.Written", paths: dict[str, str], every: bool) -> None:
    show_findings(report.findings, paths, every)
    show_notices(report.notices)
    show_counts(report.findings)
    same = f" ({len(report.unchanged):,} unchanged)" if report.unchanged else ""
    held = f"{len(report.held):,} held, " if report.held else ""
    say(f"{count(len(report.landed), 'page')} landed{same}, {held}{len(report.refused):,} refused.", bold=True)


def write(
    wiki: Wiki,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Markdown pages.")],
    slug: Annotated[str | None, typer.Option(help="For one file: its slug, in place of its name.")] = None,
    dry_run: DryRun = False,
    embed: Embed = True,
    every: Every = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Send pages through the gate. A page that exists gets a new revision."""
    from pincite._store import wikis
    from pincite._store.folders import imports
    from pincite._store.gate import evidence, gate

    paths: dict[str, Path] = {}
    for file in files:
        if not file.is_file():
            raise WrongUsage(f"{file} is not a file." + (" For a folder, use `pincite import`." * file.is_dir()))
        name = printable(slug or layout.slug_of_loose_file(file))
        if not paths.setdefault(name, file).samefile(file):
            raise WrongUsage(f"{paths[name]} and {file} would both be the page {name!r}. Write each with its --slug.")
    report = imports.Written()
    with open_store() as store:
        contract = wikis.load(store, wiki).contract
        drafts = {name: read_page(name, file, contract) for name, file in paths.items()}
        together = evidence.Surroundings({key for draft in drafts.values() for key in page_keys(draft)})
        requests = (
            gate.Write(name, draft, contract, around=together, original=partial(read, paths[name], limits.SOURCE_BYTES))
            for name, draft in drafts.items()
        )
        imports.write_pages(store, wiki, progress(requests, "Pages", len(drafts)), report, author(), dry_run)
        report.notices += ["This was a dry run: nothing was kept."] if dry_run else []
        if format is Format.JSON:
            emit(report)
        else:
            _show_written(report, {name: str(file) for name, file in paths.items()}, every)
        keep_up(store, wiki, embed and not dry_run)
    raise typer.Exit(bool(report.refused))


def import_(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A wiki folder.")],
    wiki: Annotated[str, typer.Option(help="The wiki to import into. It is created if need be.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what was edited or archived since the last import.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Archive what is gone from the folder.")] = False,
    hold: Annotated[bool, typer.Option("--hold", help="Hold for review the pages that would be refused.")] = False,
    embed: Embed = True,
    every: Every = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Import a whole wiki folder, one transaction a page. Safe to repeat."""
    from pincite._store.folders import imports

    with open_store() as store:
        report = imports.import_folder(store, folder, wiki, author(), progress, overwrite, prune, hold)
        held = set(report.held) - set(report.refused)
        causes = {f.rule for f in report.findings if f.severity == "error" and f.page not in held}
        failed = bool(causes) or any(finding.rule == "source-unreadable" for finding in report.findings)
        if format is Format.JSON:
            emit(report)
        else:
            _show_written(report, {slug: str(folder / path) for slug, path in report.paths.items()}, every)
            say(_describe_sources(report.sources), bold=True)
            show_reason(report.reason)
            gone = [f"page {slug}" for slug in report.gone.pages] + [f"source {name}" for name in report.gone.sources]
            if gone:
                say(f"Gone from the folder, and {'archived' if prune else 'kept (--prune archives them)'}:")
                say("\n".join(f"  {name}" for name in gone))
            again = shlex.join(["pincite", "import", str(folder), "--wiki", wiki])
            if causes == {"page-conflict"}:
                say(f"Next, to replace the stored edits with the folder's pages: {again} --overwrite")
            elif failed:
                say(f"Next: mend the files above (`pincite rules NAME` explains each rule), then run: {again}")
            elif held:
                say(f"Next: pincite review list {wiki}")
            elif any(finding.rule == "citation-stale" for finding in report.findings):
                say(f"Next, for what is stale: pincite repin --wiki {wiki}")
            else:
                say(f'Next: pincite search {wiki} "your question"')
        keep_up(store, wiki, embed)
    raise typer.Exit(failed)


def export(
    wiki: Wiki,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that have other content.")] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Write a wiki out as a folder, byte for byte."""
    from pincite._store.folders import exports

    with open_store() as store:
        report = exports.export_folder(store, wiki, folder, overwrite, progress)
    for source in report.erased:
        note(f"{source} was erased, so it has no file. Delete any copy in the folder.", "yellow")
    for problem in report.skipped:
        note(f"error: {problem}", "red")
    if format is Format.JSON:
        emit(report)
    else:
        files = f"{count(report.pages, 'page')}, {count(report.sources, 'source')}"
        say(f"Exported {files} and {count(report.others, 'other file')} to {folder}.")
    raise typer.Exit(bool(report.skipped))
