"""What a wiki's pages must pin. Each contract is one module."""

from pincite._core.contracts.base import Contract
from pincite._core.contracts.source_files import SourceFiles
from pincite._core.errors import InvalidInput
from pincite._core.names import shorten

__all__ = ["DEFAULT", "Contract", "contract_named"]

DEFAULT = SourceFiles.name
_CONTRACTS: dict[str, Contract] = {contract.name: contract for contract in (SourceFiles(),)}


def contract_named(name: str) -> Contract:
    if name not in _CONTRACTS:
        raise InvalidInput(f"There is no contract {shorten(name)!r}. This version has: {', '.join(_CONTRACTS)}.")
    return _CONTRACTS[name]
