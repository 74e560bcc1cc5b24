"""Decides which pages a policy holds for review."""

from collections.abc import Collection, Iterator

from pincite._core.markdown.provenance import LOW, read_provenance
from pincite._core.model.draft import Draft
from pincite._core.model.findings import Finding
from pincite._core.model.policy import HoldMode
from pincite._core.rules.registry import all_rules


def held_for(draft: Draft, findings: list[Finding], modes: Collection[HoldMode]) -> dict[HoldMode, str]:
    """Return each of `modes` that holds the page, and why. None does if it has an error that none of them covers."""
    if not modes:
        return {}
    errors = {finding.rule for finding in findings if finding.severity == "error"}
    covered: dict[HoldMode, set[str]] = {
        "provenance-violating": errors - {"page-unreadable"},
        "schema-violating": {name for name in errors if all_rules()[name].concerns_schema},
        "all": errors,
    }
    if errors.difference(*(covered.get(mode, ()) for mode in modes)):
        return {}
    return {mode: reason for mode, reason in _reasons(draft, covered) if mode in modes}


def _reasons(draft: Draft, covered: dict[HoldMode, set[str]]) -> Iterator[tuple[HoldMode, str]]:
    """Yield each mode that would hold the page, and why. `covered` has the failed rules that each mode covers."""
    said = read_provenance("" if draft.structured else draft.body)
    if failed := covered["provenance-violating"]:
        yield "provenance-violating", _fails(failed)
    if failed := covered["schema-violating"]:
        yield "schema-violating", _fails(failed)
    elif said.problems:
        yield "schema-violating", " ".join(said.problems)
    if said.confidence is not None and said.confidence < LOW:
        yield "low-confidence", f"Its confidence is below {LOW}."
    if said.contradicted_by:
        yield "contradicted", f"It is contradicted by {', '.join(slug for slug, _ in said.contradicted_by[:10])}."
    yield "all", "The wiki holds every page."


def _fails(rules: set[str]) -> str:
    return f"It fails {', '.join(sorted(rules))}."
