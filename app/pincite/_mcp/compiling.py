"""The tools that start and follow a run of `compile`."""

from typing import Any

from pydantic import Field

from pincite._core.model.errors import NotFound
from pincite._mcp import wording
from pincite._mcp.parts import InParts, first_part, part_of
from pincite._mcp.tool import InWiki, Result, Tool
from pincite._schemas.compiling import Compiled, CompileInput, Run
from pincite._store.callers import Caller
from pincite._store.compiling import runs
from pincite._store.store import Store

# A report's lists, in the order in which its parts have them.
_LISTS = ("failed", "refused", "findings", "held", "landed", "archived", "notices", "dropped", "unchanged")


class Starting(CompileInput, InWiki):
    dry_run: bool = Field(default=False, description="Only give the plan, and an estimate of its tokens.")


def start_compile(store: Store, caller: Caller, given: Starting) -> Result:
    """Has the server's language model write pages from the wiki's sources, or bring them up to date. Each sentence
    passes the gate. A run spends tokens and can take long, so see its plan first, with `dry_run`. Returns at once:
    `follow_compile` tells how it goes."""
    options = CompileInput(**given.model_dump(exclude={"wiki", "dry_run"}))
    if given.dry_run:
        return _plan(runs.plan(store, caller, given.wiki, options))
    return _run(runs.start(store, caller, given.wiki, options))


def _plan(report: Compiled) -> Result:
    whole = report.model_dump(mode="json")
    lists = {name: whole["plan"][name] for name in ("read", "write")} | {name: whole[name] for name in _LISTS}
    part, cut = first_part(lists, "A dry run over REST has them all.")
    items = part.items
    plan = whole["plan"] | {"read": items.pop("read"), "write": items.pop("write")}
    head = "There is nothing to compile."
    if lists["read"] or lists["write"]:
        head = f"About {report.tokens:,} tokens in {plan['calls']:,} calls. No model was called."
    named = _named({"sources to read": plan["read"], "pages to write": plan["write"], "held": items["held"]})
    notices = items["notices"] + cut
    return Result(wording.joined(head, named, notices=notices), whole | items | {"plan": plan, "notices": notices})


class Following(InParts, InWiki):
    run: int | None = Field(default=None, ge=1, lt=2**63, description="Its `id`. The latest by default.")
    stop: bool = Field(default=False, description="Have it make no more calls. The pages that it finished still land.")


def follow_compile(store: Store, caller: Caller, given: Following) -> Result:
    """Says how far a run of `start_compile` has got, or stops it. Once it has ended, gives its report: the pages that
    landed or are held, the sources that failed, and each sentence that the gate dropped. A long one comes in parts."""
    act = runs.stop if given.stop else runs.get
    return _run(act(store, caller, given.wiki, given.run or _latest(store, caller, given.wiki)), given.offset)


def _latest(store: Store, caller: Caller, wiki: str) -> int:
    if latest := runs.list_runs(store, caller, wiki, None, 1).items:
        return latest[0].id
    raise NotFound("The wiki has not been compiled yet. `start_compile` starts a run.")


def _run(run: Run, offset: int = 0) -> Result:
    whole = run.model_dump(mode="json")
    if run.report is None:
        return Result(_standing(run), whole | {"notices": [], "next": None})
    part = part_of({name: whole["report"][name] for name in _LISTS}, offset)
    if part.next:
        part.next = {"run": run.id} | part.next
    shown = whole["report"] | part.items
    report = Compiled.model_validate(shown)
    pages = {name: shown[name] for name in ("landed", "held", "refused", "archived", "unchanged")}
    parts = _standing(run), _totals(run.report), _named(pages), _setbacks(report)
    text = wording.joined(*parts, notices=report.notices + part.notices)
    return Result(text, whole | {"report": shown, "notices": part.notices, "next": part.next})


def _standing(run: Run) -> str:
    if run.state == "queued":
        return (
            f"Run {run.id} is queued, until a server or a worker that has the model is free. "
            "Call `follow_compile` in a little while."
        )
    if run.state == "running":
        doing = "is stopping" if run.stopped else "is running"
        step = f" {run.step}: {run.done:,} of {run.total:,}." * bool(run.step)
        return f"Run {run.id} {doing}.{step} {run.tokens:,} tokens so far. Call `follow_compile` in a little while."
    if run.stopped:
        return f"Run {run.id} stopped early, after {run.tokens:,} tokens. {run.stopped} The next goes on from there."
    erased = " Its report was destroyed when a source was erased." * (run.report is None)
    return f"Run {run.id} is done, and took {run.tokens:,} tokens.{erased}"


def _totals(report: Compiled) -> str:
    return (
        f"Pages: {len(report.landed):,} landed, {len(report.held):,} held for review, {len(report.refused):,} refused, "
        f"{len(report.archived):,} archived, {len(report.unchanged):,} unchanged. "
        f"Sentences: {report.added:,} added, {report.removed:,} removed, {len(report.dropped):,} dropped. "
        f"Sources: {len(report.failed):,} failed."
    )


def _named(lists: dict[str, list[str]]) -> str:
    lines = [
        f"{label.capitalize()}: {', '.join(map(wording.quoted, names))}" for label, names in lists.items() if names
    ]
    return "\n".join(lines)


def _setbacks(report: Compiled) -> str:
    quoted = wording.quoted
    lines = [f"Failed {quoted(failure.source)}: {quoted(failure.reason)}" for failure in report.failed]
    lines += [f"Refused {finding.page}: {finding.rule}: {quoted(finding.message)}" for finding in report.findings]
    for claim in report.dropped:
        lines.append(f"Dropped from {claim.page}: {quoted(claim.text)}")
        lines += [f"  {finding.rule}: {quoted(finding.message)}" for finding in claim.findings]
    return "\n".join(lines)


TOOLS: list[Tool[Any]] = [
    Tool(start_compile, Starting, runs.start, replaces=True),
    Tool(follow_compile, Following, runs.get),
]
