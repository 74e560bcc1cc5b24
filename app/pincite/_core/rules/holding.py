"""Which pages a policy holds for review, and which findings a reviewer may accept."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from pincite._core.markdown.provenance import LOW, read_provenance
from pincite._core.model.draft import Draft
from pincite._core.model.findings import Finding
from pincite._core.model.policy import HoldMode
from pincite._core.model.verdict import Verdict
from pincite._core.rules.registry import all_rules

OVERRIDDEN = "overridden"


def held_for(draft: Draft, findings: list[Finding], modes: Collection[HoldMode]) -> dict[HoldMode, str]:
    """Each of `modes` that holds the page, and why. None does if the page has an error that none of them covers."""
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
    said = read_provenance("" if draft.structured else draft.body)
    failing = {mode: f"It fails {', '.join(sorted(names))}." for mode, names in covered.items() if names}
    why: dict[HoldMode, str | None] = {
        "provenance-violating": failing.get("provenance-violating"),
        "schema-violating": failing.get("schema-violating") or " ".join(said.problems),
        "low-confidence": None,
        "contradicted": None,
        "all": "The wiki holds every page.",
    }
    if said.confidence is not None and said.confidence < LOW:
        why["low-confidence"] = f"Its confidence is below {LOW}."
    if said.contradicted_by:
        why["contradicted"] = f"It is contradicted by {', '.join(slug for slug, _ in said.contradicted_by[:10])}."
    return {mode: reason for mode, reason in why.items() if reason and mode in modes}


@dataclass(frozen=True)
class Acceptance:
    rules: Collection[str] = ()
    claims: Collection[int] | None = None
    """Positions. None for every claim."""
    reason: str | None = None


class Overrides:
    def __init__(self, ids: list[str], earlier: set[tuple[str, str]], now: Acceptance | None) -> None:
        """`earlier` has each claim id and rule that a reviewer has accepted before."""
        self._ids, self._earlier, self._now = ids, earlier, now or Acceptance()

    def _key(self, finding: Finding) -> tuple[str, str]:
        return "" if finding.claim is None else self._ids[finding.claim], finding.rule

    def cover(self, finding: Finding) -> bool:
        now = self._now
        accepted = finding.rule in now.rules and (now.claims is None or finding.claim in now.claims)
        return accepted or self._key(finding) in self._earlier

    def apply(self, verdict: Verdict) -> set[tuple[str, str]]:
        """Lowers what is accepted to a warning, and leaves its claim unverified. Returns what is newly accepted."""
        accepted = set()
        for position, finding in enumerate(verdict.findings):
            if self.cover(finding):
                accepted.add(self._key(finding))
                message = f"{finding.message} A reviewer has accepted this."
                verdict.findings[position] = replace(finding, severity="warning", message=message)
                if finding.claim is not None:
                    verdict.reasons[finding.claim] = OVERRIDDEN
        return accepted - self._earlier
