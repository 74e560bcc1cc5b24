"""Commands that need no database."""

from pathlib import Path
from typing import Annotated

import typer

from pincite._cli.context import Every
from pincite._cli.output import Format, FormatOption, count, emit, say
from pincite._cli.reports import show_counts, show_findings
from pincite._core.errors import WrongUsage
from pincite._core.findings import has_errors
from pincite._core.rules import RULES
from pincite._folder import lint as linting
from pincite._folder.folder import Folder


def lint(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A wiki folder.")],
    contract: Annotated[str | None, typer.Option(help="In place of the one in pincite.toml.")] = None,
    every: Every = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Run the rules on a folder, with no database, model or network."""
    linted = linting.lint(Folder(folder, contract))
    findings = linted.findings
    if format is Format.JSON:
        emit({"findings": [finding.as_json() for finding in findings], "pages": len(linted.paths)})
    else:
        show_findings(findings, {slug: str(folder / path) for slug, path in linted.paths.items()}, every)
        show_counts(findings)
        errors = sum(finding.severity == "error" for finding in findings)
        totals = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}"
        say(f"{count(len(linted.paths), 'page')}: {totals}.", bold=True)
    raise typer.Exit(has_errors(findings))


def rules(
    name: Annotated[str | None, typer.Argument(help="A rule. Without one, all are listed.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Explain a rule, with a failing and a passing example."""
    if name is not None and name not in RULES:
        raise WrongUsage(f"There is no rule {name!r}. `pincite rules` lists them.")
    chosen = [RULES[name]] if name else list(RULES.values())
    if format is Format.JSON:
        emit([{"name": rule.name, "severity": rule.severity, "explanation": rule.explanation} for rule in chosen])
    elif name:
        say(RULES[name].as_markdown().rstrip())
    else:
        for rule in chosen:
            say(f"{rule.name:<21}{rule.severity:<9}{rule.explanation.partition('. ')[0].rstrip('.')}.")
