"""Finds every rule, and checks a policy against them."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import Annotated

from pydantic import AfterValidator, BaseModel, field_validator

from pincite._core import rules
from pincite._core.contracts import Contract
from pincite._core.model.policy import Policy
from pincite._core.rules.rule import Rule, Scope


def _children(package: ModuleType, only_packages: bool = False) -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(package.__path__):
        if found.ispkg or not only_packages:
            yield importlib.import_module(f"{package.__name__}.{found.name}")


@cache
def all_rules() -> dict[str, Rule]:
    """Return each rule by its name, in alphabetical order."""
    modules = [module for group in _children(rules, only_packages=True) for module in _children(group)]
    found: list[Rule] = [module.RULE for module in modules if hasattr(module, "RULE")]
    return {rule.name: rule for rule in sorted(found, key=lambda rule: rule.name)}


@cache
def rules_in(*scopes: Scope) -> list[Rule]:
    """Return the rules of these scopes, in the order in which they run."""
    return sorted((rule for rule in all_rules().values() if rule.scope in scopes), key=lambda rule: rule.order)


def rules_run(contract: Contract, policy: Policy, *, folder: bool = False, scores: bool = False) -> list[str]:
    """Return the names of the rules that lint runs on a wiki's pages, in alphabetical order."""
    scopes = {"draft": True, "folder": folder, "scores": scores}
    in_scope = (rule for rule in all_rules().values() if scopes.get(rule.scope))
    return [rule.name for rule in in_scope if rule.applies_under(contract) and policy.is_on(rule.name)]


class _Severities(BaseModel):
    """A model of its own, so that an error names the field `severity`."""

    severity: dict[str, str]

    @field_validator("severity")
    @classmethod
    def _only_raises(cls, levels: dict[str, str]) -> dict[str, str]:
        for name, level in levels.items():
            rule = all_rules().get(name)
            if rule is None:
                raise ValueError(f"there is no rule {name[:80]!r}; `pincite rules` lists them")
            lowers = level == "off" or (level == "warning" and rule.severity == "error")
            if lowers and not rule.reads_meaning:
                raise ValueError(f"{name} cannot be lowered to {level!r}: only rules that read meaning can")
        return levels


def _checked(policy: Policy) -> Policy:
    _Severities.model_validate({"severity": policy.severity})
    return policy


CheckedPolicy = Annotated[Policy, AfterValidator(_checked)]
"""A policy as a user gives it: each rule that it names must exist, and may be set as it asks."""
