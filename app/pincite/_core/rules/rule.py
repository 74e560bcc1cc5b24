"""What a rule is: its name, severity, traits, explanation, examples and check."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pincite._core.contracts import Contract
from pincite._core.model.draft import Fault, PageFile
from pincite._core.model.findings import Finding, Severity
from pincite._core.model.policy import Policy
from pincite._core.rules.context import Context, Lookup, Result

Scope = Literal["draft", "json", "answer", "scores", "folder", "manifest", "import"]
"""What a rule needs in order to run:

- `draft`: any page, answer or edge;
- `json`: what only JSON can say. It runs on any draft, but lint does not list it;
- `answer`: an answer;
- `scores`: the judge's scores. It runs after the others, and its context has no markers, lookups or citations;
- `folder`, `manifest`, `import`: a whole folder, `lint --manifest` or an import. It has no `check`.
"""


@dataclass(frozen=True)
class Examples:
    """An input that fails the rule and one that passes it. The tests send both through every door."""

    failing: str
    passing: str
    form: Literal["page", "answer", "answer claim", "situation"] = "page"
    """A `situation` is described in words, and needs a test of its own."""
    contract: str = "source-files"


class InManifest(NamedTuple):
    """What `lint --manifest` says of a figure that is taken from a page with such a finding."""

    rule: str
    fact: str
    """Follows "which"."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Most rules need only the first five fields."""

    name: str
    severity: Severity
    explanation: str
    examples: Examples
    check: Callable[[Context], Iterable[Result]] | None = None
    """Yields what it finds in one draft. None if only a reader can find the fault: the module then says which."""

    scope: Scope = "draft"
    applies_under: Callable[[Contract], bool] = lambda contract: True
    """Whether lint lists it among the rules that it ran under a contract. This does not stop its check."""
    order: int = 100
    """Checks run by this, then by name. Of two at one place, the first is shown first and is the claim's reason."""
    check_folder: Callable[[Sequence[PageFile], Sequence[PageFile]], Iterable[Finding]] | None = None
    """For the scope `folder`: yields what it finds, given all the pages and then the indexes."""
    suggest: Callable[[Context, Lookup, Fault], Fault] | None = None
    """Adds a suggestion to a fault of this rule that a lookup recorded."""

    reads_meaning: bool = False
    """It can be wrong, so a policy may lower it or turn it off."""
    reads_spans: bool = False
    """Its check goes through `groups_to_check`. `lint --fix` moves a range only where all such rules would pass."""
    acceptable: bool = False
    """A reviewer may accept its findings on a held page."""
    unverifies: bool = False
    """A claim that it reports is `unverified`, even if the finding is only a warning."""
    replaces_reason: bool = False
    """With `unverifies`: its name becomes the claim's reason even if another rule has given one."""
    leaves_span_sound: bool = False
    """A citation that fails it still counts among `Context.sound_citations`."""
    concerns_schema: bool = False
    """Its errors are those that the hold mode `schema-violating` covers."""
    quotes_source: bool = True
    """Its message may hold a source's words, so an erasure of that source clears the message."""
    status_note: str | None = None
    """What to tell a reader of a claim whose `reason` is this rule."""
    in_manifest: InManifest | None = None
    """Set if it shows that a page's sources no longer bear it out."""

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
