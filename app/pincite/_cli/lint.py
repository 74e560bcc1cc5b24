"""`pincite lint` and `pincite rules`."""

import os
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pincite._cli.context import DryRun, Every, open_store
from pincite._cli.display import show_counts, show_findings, show_for_github, show_notices, show_reason
from pincite._cli.output import Format, FormatOption, count, emit, progress, say
from pincite._core.model.errors import WrongUsage
from pincite._core.model.findings import has_errors
from pincite._core.model.text import LINE_END
from pincite._core.rules.registry import all_rules
from pincite._folder import lint as linting
from pincite._folder.folder import Folder

if TYPE_CHECKING:
    from pincite._folder.fixing import Fixed
    from pincite._folder.manifest import PageFinder

_NOTICES_SHOWN = 3


def lint(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A wiki folder.")] = None,
    wiki: Annotated[str | None, typer.Option(help="Re-audit this stored wiki, in place of a folder.")] = None,
    manifest: Annotated[Path | None, typer.Option(help="Also check the figures of a deliverable.")] = None,
    contract: Annotated[str | None, typer.Option(help="In place of the one in pincite.toml.")] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Mend the citations for which one answer clearly fits.")] = False,
    dry_run: DryRun = False,
    every: Every = False,
    format: Annotated[
        Literal["text", "json", "github"], typer.Option(case_sensitive=False, help="`github` annotates a pull request.")
    ] = "text",
) -> None:
    """Run the rules on a folder, with no database, model or network; or on a stored wiki."""
    if (folder and wiki) or (wiki and contract) or not (folder or wiki or manifest):
        raise WrongUsage("Name a folder (which may take --contract), or a stored wiki with --wiki, or a --manifest.")
    if (fix and not folder) or (dry_run and not fix):
        raise WrongUsage("--fix edits the pages of a folder, so name one. --dry-run goes with --fix.")
    fixed = _fix(Folder(folder, contract), dry_run, show=format == "text") if fix and folder else []
    with ExitStack() as opened:
        store = cache(lambda: opened.enter_context(open_store()))

        def stored_pages(name: str) -> "PageFinder":
            from pincite._store.documents import reaudit

            return reaudit.page_finder(store(), name)

        linted = linting.Linted([], {}, [], None, None)
        if folder:
            linted = linting.lint(Folder(folder, contract))
        elif wiki:
            from pincite._store.documents import reaudit

            linted = reaudit.lint(store(), wiki, progress)
        paths = {f.page: f.page for f in linted.findings if folder and f.page} | linted.paths
        if manifest:
            from pincite._folder.manifest import check_manifest

            linted.findings += check_manifest(manifest, folder, stored_pages)
            linted.rules += ["figure-unlisted", "figure-moved"]
    findings = linted.findings
    paths = {page: str((folder or Path()) / path) for page, path in paths.items()}
    if format == "json":
        about = {"pages": linted.pages, "contract": linted.contract, "reason": linted.reason, "rules": linted.rules}
        fixes = {"fixed": [asdict(page) for page in fixed], "dry_run": dry_run} if fix else {}
        emit({"findings": [finding.as_json() for finding in findings], **about, "notices": linted.notices, **fixes})
    elif format == "github":
        show_for_github(findings, {page: os.path.relpath(path) for page, path in paths.items()})
        if linted.notices:
            say(f"::notice::{count(len(linted.notices), 'note')} on what was not checked. `pincite lint` shows them.")
    else:
        show_findings(findings, paths, every)
        show_notices(linted.notices if every else linted.notices[:_NOTICES_SHOWN])
        if not every and linted.notices[_NOTICES_SHOWN:]:
            say(f"  ...and {count(len(linted.notices) - _NOTICES_SHOWN, 'more note')} (--all shows them)")
        show_reason(linted.reason)
        if wiki:
            say(f"Rules that ran: {', '.join(linted.rules)}.")
        show_counts(findings)
        errors = sum(finding.severity == "error" for finding in findings)
        totals = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}"
        say(f"{count(linted.pages, 'page') if folder or wiki else manifest}: {totals}.", bold=True)
        if fix:
            made = f"{count(sum(page.edits for page in fixed), 'edit')} in {count(len(fixed), 'page')}"
            say(f"Would make {made}. Nothing was changed (dry run)." if dry_run else f"Made {made}.", bold=True)
        elif folder and (sure := len({(f.page, f.fix) for f in findings if f.fix and f.fix.sure})):
            say(f"`pincite lint --fix` can mend {count(sure, 'citation')}.")
    raise typer.Exit(has_errors(findings))


def _fix(folder: Folder, dry_run: bool, show: bool) -> "list[Fixed]":
    from pincite._folder import fixing

    fixed = []
    for page in fixing.fix(folder, dry_run):
        fixed.append(page)
        for line in LINE_END.split(page.diff) if show else ():
            say(line, {"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
    return fixed


def rules(
    name: Annotated[str | None, typer.Argument(help="A rule. Without one, all are listed.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Explain a rule, with a failing and a passing example."""
    if name is not None and name not in all_rules():
        raise WrongUsage(f"There is no rule {name!r}. `pincite rules` lists them.")
    chosen = [all_rules()[name]] if name else list(all_rules().values())
    if format is Format.JSON:
        emit([{"name": rule.name, "severity": rule.severity, "explanation": rule.explanation} for rule in chosen])
    elif name:
        say(all_rules()[name].as_markdown().rstrip())
    else:
        for rule in chosen:
            say(f"{rule.name:<21}{rule.severity:<9}{rule.explanation.partition('. ')[0].rstrip('.')}.")
