"""What a wiki's pages must pin. Each contract is one module here, with a `CONTRACT` in it."""

import importlib
import pkgutil
from functools import cache

from pincite._core.contracts.base import Contract
from pincite._core.model.errors import InvalidInput
from pincite._core.model.names import shorten

__all__ = ["DEFAULT", "Contract", "all_contracts", "contract_named"]

DEFAULT = "source-files"


@cache
def all_contracts() -> dict[str, Contract]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return {module.CONTRACT.name: module.CONTRACT for module in modules if hasattr(module, "CONTRACT")}


def contract_named(name: str) -> Contract:
    if name not in all_contracts():
        raise InvalidInput(f"There is no contract {shorten(name)!r}. There are: {', '.join(all_contracts())}.")
    return all_contracts()[name]
