"""What a rule is: its name, severity, traits, explanation and examples."""

from dataclasses import dataclass
from typing import Literal

from pincite._core.model.findings import Severity
from pincite._core.model.policy import Policy


@dataclass(frozen=True)
class Examples:
    """An input that fails the rule and one that passes it. The tests send both through every door."""

    failing: str
    passing: str
    form: Literal["page", "answer", "answer claim", "situation"] = "page"
    """A `situation` is described in words, and needs a test of its own."""
    contract: str = "source-files"


@dataclass(frozen=True, kw_only=True)
class Rule:
    name: str
    severity: Severity
    explanation: str
    examples: Examples
    reads_meaning: bool = False
    """It can be wrong, so a policy may lower it or turn it off."""
    acceptable: bool = False
    """A reviewer may accept its findings on a held page."""
    unverifies: bool = False
    """A claim that it reports is `unverified`, even if the finding is only a warning."""
    concerns_schema: bool = False
    """Its errors are those that the hold mode `schema-violating` covers."""
    quotes_source: bool = True
    """Its message may hold a source's words, so an erasure of that source clears the message."""
    status_note: str | None = None
    """What to tell a reader of a claim whose `reason` is this rule."""

    def severity_under(self, policy: Policy, default: Severity | None = None) -> Severity | None:
        """Return the severity of a finding whose own is `default`, or None if the policy turns the rule off."""
        chosen = policy.severity.get(self.name)
        if chosen == "off":
            return None
        if chosen == "warning" and self.reads_meaning:
            return "warning"
        if chosen == "error" or policy.strict:
            return "error"
        return default or self.severity

    def as_markdown(self) -> str:
        """Return the rule's section of the reference."""
        examples = self.examples
        parts = [f"## {self.name}", f"Default: {self.severity}. {self.explanation}"]
        under = "" if examples.contract == "source-files" else f", under `{examples.contract}`"
        for label, text in (("Fails", examples.failing), ("Passes", examples.passing)):
            if examples.form == "situation":
                parts.append(f"{label}: {text}")
            else:
                parts.append(f"{label} ({examples.form}{under}):\n\n```\n{text}\n```")
        return "\n\n".join(parts) + "\n"
