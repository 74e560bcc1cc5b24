"""A wiki's policy: how hard each rule bites."""

from typing import Literal

from pydantic import Field, field_validator

from pincite._core.fields import Input
from pincite._core.findings import Severity
from pincite._core.rules import RULES, Rule

HoldMode = Literal["provenance-violating", "schema-violating", "low-confidence", "contradicted", "all"]
_Level = Literal["error", "warning", "off"]


class Policy(Input):
    severity: dict[str, _Level] = Field(
        default_factory=dict, description="Raises a rule's warnings. Only a rule that reads meaning can be lowered."
    )
    strict: bool = Field(default=False, description="Raises every warning.")
    hold: list[HoldMode] = Field(default_factory=list, description="The pages that wait for a reviewer.")
    on_source_change: Literal["span", "file"] = Field(
        default="span", description="Under `file`, any change of a source's text makes all its citations stale."
    )

    @field_validator("severity")
    @classmethod
    def _only_raises(cls, levels: dict[str, _Level]) -> dict[str, _Level]:
        for name, level in levels.items():
            rule = RULES.get(name)
            if rule is None:
                raise ValueError(f"there is no rule {name[:80]!r}; `pincite rules` lists them")
            if not rule.reads_meaning and (level == "off" or (level == "warning" and rule.severity == "error")):
                raise ValueError(f"{name} cannot be lowered to {level!r}: only rules that read meaning can")
        return levels

    def level(self, rule: Rule, default: Severity | None = None) -> Severity | None:
        """The severity of a finding whose own is `default`, or None where the rule is off."""
        chosen = self.severity.get(rule.name)
        if chosen == "off":
            return None
        if chosen == "warning" and rule.reads_meaning:
            return "warning"
        return "error" if chosen == "error" or self.strict else default or rule.severity
