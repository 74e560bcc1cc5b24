"""`pincite eval`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pincite._cli.context import open_store, operator
from pincite._cli.output import Format, FormatOption, count, emit, note, progress, say
from pincite._core.model.errors import SetupError, WrongUsage
from pincite._core.model.names import shorten
from pincite._store.settings import Settings

if TYPE_CHECKING:
    from pincite._core.evaluation.report import Report, Support
    from pincite._core.evaluation.sample import Sample

_SAMPLE = 20
_SHOWN = 10


def eval_(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A wiki folder.")] = None,
    wiki: Annotated[str | None, typer.Option(help="Measure this stored wiki, in place of a folder.")] = None,
    suite: Annotated[
        Literal["fast", "full"], typer.Option(case_sensitive=False, help="`full` also has the judge score a sample.")
    ] = "fast",
    sample: Annotated[int, typer.Option(min=1, help="How many claims the full suite judges.")] = _SAMPLE,
    seed: Annotated[int, typer.Option(help="Another seed draws another sample.")] = 0,
    thresholds: Annotated[Path | None, typer.Option(help="A TOML or YAML file, in place of the wiki's own.")] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Measure a wiki's citations and health, and hold them to its thresholds."""
    from pincite._core.evaluation.sample import Sample
    from pincite._folder.thresholds import thresholds_in_file

    if bool(folder) == bool(wiki):
        raise WrongUsage("Name a folder, or a stored wiki with --wiki.")
    given = thresholds_in_file(thresholds) if thresholds else None
    if suite == "full" and not Settings.from_environment().judge:
        raise SetupError("The full suite needs a judge, and PINCITE_JUDGE is none.")
    drawing = Sample(sample, seed) if suite == "full" else None
    report = _of_folder(folder, drawing, given) if folder else _of_wiki(wiki or "", drawing, given)
    if format is Format.JSON:
        emit(report)
    else:
        _show(report)
    for outcome in report.thresholds:
        if outcome.status == "skipped":
            note(outcome.message, "yellow")
    judged = report.support
    if report.passed and judged and judged.failure and report.citation_support_mean is None:
        raise SetupError(f"No claim was judged, because {judged.failure}.")
    raise typer.Exit(not report.passed)


def _of_folder(root: Path, sample: "Sample | None", thresholds: dict[str, float] | None) -> "Report":
    from pincite._core.evaluation.report import report, support
    from pincite._folder.evaluation import ScoreCache, tally_folder
    from pincite._folder.folder import Folder
    from pincite._folder.thresholds import thresholds_of_folder

    folder = Folder(root)
    thresholds = thresholds_of_folder(root) if thresholds is None else thresholds
    tally, judged = tally_folder(folder, sample), None
    if sample and (settings := Settings.from_environment().judge):
        from pincite._models.judge import load

        judge = load(settings)
        cache = ScoreCache(root, judge.identity)
        scored = judge.score_new([drawn.pair for drawn in sample.drawn], cache.known, cache.keep, progress)
        judged = support(sample, judge.name, scored)
        tally.notices += [cache.notice] if cache.notice else []
    return report(tally, thresholds, judged)


def _of_wiki(name: str, sample: "Sample | None", thresholds: dict[str, float] | None) -> "Report":
    from pincite._store.reports import evaluation

    with open_store() as store:
        return evaluation.evaluate(store, operator(), name, sample, thresholds, progress)


def _show(report: "Report") -> None:
    counts, judged = report.counts, report.support
    kinds = Counter(deduction.kind for deduction in report.deductions)
    details = {
        "health_score": ", ".join(f"{times:,} {kind}" for kind, times in kinds.most_common()),
        "citation_coverage_percent": f"{counts.cited_paragraphs:,} of {count(counts.prose_paragraphs, 'paragraph')}",
        "citation_precision_percent": f"{counts.valid_citations:,} of {count(counts.citations, 'citation')}",
        "claim_level_citation_rate": f"{counts.ranged_citations:,} of {count(counts.citations, 'citation')}",
        "source_utilization_rate": f"{counts.cited_sources:,} of {count(counts.sources, 'source')}",
        "source_warnings_max": "",
        "verified_claim_rate": f"{counts.verified_claims:,} of {count(counts.claims, 'claim')}",
    }
    if judged:
        how = f"{judged.cached:,} cached, {judged.new:,} new, by {judged.judge}"
        details["citation_support_mean"] = f"{judged.sampled:,} of {count(judged.pairs, 'cited claim')}; {how}"
        details["citation_judge_error_max"] = judged.failure or ""
    for name, detail in details.items():
        value = getattr(report, name)
        say(f"{name:<28}{'none' if value is None else format(value, '.4g'):>6}  {detail}".rstrip())
    worst = sorted(report.deductions, key=lambda deduction: -deduction.points)
    _list("Deductions", [f"{_place(d.page, d.line)} {d.kind} (-{d.points})" for d in worst])
    _list("Source warnings", report.source_warnings)
    _list("Scored below 2", _doubted(judged) if judged else [])
    say()
    for notice in report.notices:
        say(notice, "yellow")
    statuses = Counter(outcome.status for outcome in report.thresholds)
    for outcome in report.thresholds:
        if outcome.status == "failed":
            say(f"failed: {outcome.message}", "red")
    held = ", ".join(f"{times} {status}" for status, times in sorted(statuses.items())) or "none is set"
    say(f"{count(counts.pages, 'page')}. Thresholds: {held}.", bold=True)


def _place(page: str | None, line: int | None) -> str:
    return f"{page}:{line}" if line else str(page)


def _doubted(judged: "Support") -> list[str]:
    below = (judgement for judgement in judged.judgements if judgement.score in (0, 1))
    return [f"{_place(j.page, j.line)} scored {j.score}: {shorten(' '.join(j.claim.split()))}" for j in below]


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        say(f"\n{heading}:")
        for line in lines[:_SHOWN]:
            say(f"  {line}")
        if len(lines) > _SHOWN:
            say(f"  and {len(lines) - _SHOWN:,} more, which --format json lists")
