"""The findings that a reviewer has accepted, now or before."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from pincite._core.model.findings import Finding
from pincite._core.model.verdict import Verdict

OVERRIDDEN = "overridden"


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
        """Lower what is accepted to a warning, and leave its claim unverified. Return what is newly accepted."""
        accepted = set()
        for position, finding in enumerate(verdict.findings):
            if self.cover(finding):
                accepted.add(self._key(finding))
                message = f"{finding.message} A reviewer has accepted this."
                verdict.findings[position] = replace(finding, severity="warning", message=message)
                if finding.claim is not None:
                    verdict.reasons[finding.claim] = OVERRIDDEN
        return accepted - self._earlier
