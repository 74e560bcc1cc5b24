"""What a rule reports."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pincite._core.model.errors import PinciteError

Severity = Literal["error", "warning"]
Status = Literal["verified", "unverified", "stale", "retracted"]


@dataclass(frozen=True, slots=True)
class Fix:
    """A replacement in the page's Markdown, by code points. `sure` where one answer clearly fits."""

    start: int
    end: int
    text: str
    sure: bool


@dataclass(frozen=True, slots=True)
class Finding:
    """The place, the fact and the mend. `claim` is the claim's 0-based position in the page or answer."""

    rule: str
    severity: Severity
    message: str
    page: str | None = None
    line: int | None = None
    column: int | None = None
    claim: int | None = None
    claim_text: str | None = None
    suggestion: str | None = None
    fix: Fix | None = None

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.line or 0, finding.column or 0, finding.claim or 0))


def worst(statuses: Iterable[Status]) -> Status:
    """Where there is nothing to go by, nothing is verified."""
    order: tuple[Status, ...] = ("retracted", "stale", "unverified", "verified")
    return min(statuses, key=order.index, default="unverified")


class Refused(PinciteError):
    def __init__(self, findings: list[Finding]) -> None:
        errors = sum(finding.severity == "error" for finding in findings)
        super().__init__(f"The write was refused with {errors} error{'s' * (errors != 1)}, and nothing of it was kept.")
        self.findings = findings
