"""`pincite review`."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import DryRun, Embed, Wiki, all_items, from_options, keep_up, open_store, operator
from pincite._cli.display import show_findings, show_notices
from pincite._cli.output import Format, FormatOption, count, emit, say, table
from pincite._core.model.fields import validated
from pincite._core.model.findings import Refused
from pincite._core.model.text import LINE_END

if TYPE_CHECKING:
    from pincite._schemas.replies import ReviewSummary

review = typer.Typer(help="Approve or reject the drafts that a policy has held.", no_args_is_help=True)
Id = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**63 - 1, help="As `pincite review list` shows it.")]
Reason = Annotated[str | None, typer.Option(help="Why. It is recorded.")]


@review.command("list")
def list_held(
    wiki: Wiki,
    every: Annotated[bool, typer.Option("--all", help="Also those that have been decided.")] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """List the held drafts, oldest first."""
    from pincite._store.documents import reviews

    with open_store() as store:
        found = all_items(partial(reviews.list_held, store, operator(), wiki, every=every))
    if format is Format.JSON:
        emit(found)
    else:
        rows = [(held.id, held.slug, "outdated" if held.outdated else held.state, _why(held)) for held in found]
        table(("id", "slug", "state", "why"), rows, format)


def _why(held: "ReviewSummary") -> str:
    why = held.reason or " ".join(held.why)
    return f"{why} (compiled with {held.model})" if held.model else why


@review.command()
def show(
    wiki: Wiki,
    number: Id,
    raw: Annotated[bool, typer.Option("--raw", help="Only the draft, byte for byte.")] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show a draft, and the findings that it had when it was held."""
    from pincite._store.documents import reviews

    with open_store() as store:
        if raw:
            sys.stdout.buffer.write(reviews.get_bytes(store, operator(), wiki, number))
            return
        held = reviews.get(store, operator(), wiki, number)
    if format is Format.JSON:
        emit(held)
        return
    writer = f"{held.author} with the model {held.model}" if held.model else held.author
    say(f"Draft {held.id} of {held.slug}, by {writer}: {held.state}. {' '.join(held.why)}\n", bold=True)
    say("".join(f"{at:>4}  {line}\n" for at, line in enumerate(LINE_END.split(held.text.rstrip()), 1)))
    show_findings(held.findings, {}, every=True)
    if held.reason:
        say(f"{held.state.capitalize()} by {held.decided_by}: {held.reason}", bold=True)
    if held.outdated:
        show_notices(["The page has moved on since, so this draft cannot be approved."])


@review.command()
def approve(
    wiki: Wiki,
    number: Id,
    accept: Annotated[
        list[str] | None,
        typer.Option(help="A support rule, for the findings that `review show` lists. RULE:POSITION is one claim's."),
    ] = None,
    claim: Annotated[
        list[int] | None, typer.Option(help="Accept each rule on the claim at this position instead.")
    ] = None,
    reason: Reason = None,
    dry_run: DryRun = False,
    embed: Embed = True,
    format: FormatOption = Format.TEXT,
) -> None:
    """Send a draft through the gate again, on today's sources."""
    from pincite._schemas.reviews import Approval
    from pincite._store.documents import reviews

    given = from_options(Approval, "The approval", accept=accept or [], claims=claim, reason=reason)
    with open_store() as store:
        try:
            page = reviews.approve(store, operator(), wiki, number, given, dry_run)
        except Refused as refusal:
            _show_refusal(refusal, format)
            raise typer.Exit(1) from None
        if format is Format.JSON:
            emit(page)
        else:
            show_findings(page.findings, {}, every=False)
            show_notices(page.notices)
            unverified = sum(claim.status != "verified" for claim in page.claims)
            landed = f"{page.slug} {'would land' if dry_run else 'landed'} as revision {page.revision}"
            say(f"{landed}, with {count(len(page.claims), 'claim')} ({unverified:,} not verified).")
        keep_up(store, wiki, embed and not dry_run)


def _show_refusal(refusal: Refused, format: Format) -> None:
    from pincite._schemas.reviews import ACCEPTABLE, finding_name

    if format is Format.JSON:
        emit({"findings": [finding.as_json() for finding in refusal.findings]})
        return
    show_findings(refusal.findings, {}, every=False)
    errors = [finding for finding in refusal.findings if finding.severity == "error"]
    mend = "Mend it, or its sources."
    if all(finding.rule in ACCEPTABLE for finding in errors):
        flags = dict.fromkeys(f"--accept {finding_name(finding)}" for finding in errors)
        mend = f"To let it land unverified, add: {' '.join(flags)} --reason TEXT"
    say(f"The gate refuses the draft, and it stays held. {mend}", bold=True)


@review.command()
def reject(wiki: Wiki, number: Id, reason: Reason = None, format: FormatOption = Format.TEXT) -> None:
    """Take a draft out of the queue. It can still be shown."""
    from pincite._schemas.reviews import Rejection
    from pincite._store.documents import reviews

    given = validated(Rejection, {"reason": reason}, "The rejection")
    with open_store() as store:
        held = reviews.reject(store, operator(), wiki, number, given)
    if format is Format.JSON:
        emit(held)
    else:
        say(f"Rejected draft {number} of {held.slug}.")
