"""The queue of held drafts, and the screen on which one is decided."""

from starlette.responses import Response

from pincite._core.model.errors import Conflict, InvalidInput
from pincite._core.model.findings import Finding, Refused
from pincite._schemas.reviews import ACCEPTABLE, Approval, Rejection, finding_name
from pincite._store.documents import reviews
from pincite._web import diffs, editor, failures
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import PER_PAGE, Browsing, Visit

routes = Routes()
_FINDINGS_SHOWN = 200


@routes.get(WIKI + "/review", reviews.list_held)
def list_held(visit: Visit) -> Response:
    return visit.show(
        "held", listing=reviews.list_held(visit.store, visit.caller, visit.wiki, visit.query(Browsing).cursor, PER_PAGE)
    )


def _draft(visit: Visit, status: int = 200, problem: str | None = None, now: list[Finding] | None = None) -> Response:
    draft = reviews.get(visit.store, visit.caller, visit.wiki, visit.number("draft"))
    findings = draft.findings if now is None else now
    errors = {finding.rule for finding in findings if finding.severity == "error"}
    shown = [finding_name(finding) for finding in findings[:_FINDINGS_SHOWN] if finding.rule in ACCEPTABLE]
    return visit.show(
        "draft",
        status,
        draft=draft,
        findings=findings,
        shown=" ".join(shown),
        # A tick is kept only if it would accept no more than it did.
        ticked=visit.form.getlist("accept") if set(shown) <= set(visit.typed("shown").split()) else [],
        acceptable=sorted({*errors, *visit.form.getlist("accept")} & set(ACCEPTABLE), key=str),
        blocking=sorted(errors - set(ACCEPTABLE)),
        rows=diffs.by_lines("" if draft.structured else draft.base_markdown or "", draft.text),
        problem=problem,
    )


@routes.get(WIKI + "/review/{name}", reviews.get)
def show_draft(visit: Visit) -> Response:
    return _draft(visit)


def _accepted(visit: Visit) -> list[str]:
    """Return the findings that were on the screen, under the rules that were ticked."""
    rules = list(map(str, visit.form.getlist("accept")))
    if "shown" not in visit.form:
        return rules
    return [name for name in visit.typed("shown").split() if name.partition(":")[0] in rules]


@routes.post(WIKI + "/approve/{name}", reviews.approve)
def approve(visit: Visit) -> Response:
    try:
        approval = visit.posted(Approval, accept=_accepted(visit))
        page = reviews.approve(visit.store, visit.caller, visit.wiki, visit.number("draft"), approval)
    except Refused as refusal:
        return _draft(
            visit, 422, "The gate refuses the draft, so it stays held. These are today's findings.", refusal.findings
        )
    except (InvalidInput, Conflict) as error:
        return _draft(visit, failures.described(error)[0], str(error))
    return editor.show_landed(visit, page, from_editor=False)


@routes.post(WIKI + "/reject/{name}", reviews.reject)
def reject(visit: Visit) -> Response:
    try:
        draft = reviews.reject(visit.store, visit.caller, visit.wiki, visit.number("draft"), visit.posted(Rejection))
    except (InvalidInput, Conflict) as error:
        return _draft(visit, failures.described(error)[0], str(error))
    return visit.go("review", draft.id)
