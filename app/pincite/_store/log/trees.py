"""Reads a wiki's stored tree."""

from dataclasses import dataclass

from pincite._core.log import merkle
from pincite._core.log.leaves import Leaf
from pincite._core.log.receipts import Json
from pincite._core.model.errors import Conflict
from pincite._store.database.transactions import Transaction, as_json


class Altered(Conflict):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what}, so nothing was signed. History may have been altered. Run: pincite verify")


@dataclass(slots=True)
class StoredLeaf:
    position: int
    kind: str
    key: Json
    late: bool
    entered_at: str
    commitments: dict[str, str]
    salts: dict[str, str]
    hashes: list[bytes]

    @property
    def leaf(self) -> Leaf:
        return Leaf(self.kind, self.entered_at, self.late, self.commitments)

    def differing_parts(self, parts: Json, erased: set[str]) -> list[str]:
        """Return the names of the parts that are not what was entered, and that no erasure accounts for."""
        leaf, differing = self.leaf, []
        for name in sorted({*parts, *self.commitments}):
            if name in self.salts:
                holds = name in parts and leaf.commits_to(name, parts[name], _salt(self.salts[name]))
            else:
                holds = name in self.commitments and name in erased
            if not holds:
                differing.append(name)
        return differing


def _salt(stored: str) -> bytes:
    try:
        return bytes.fromhex(stored)
    except (TypeError, ValueError):
        return b""  # which matches no commitment


def _hashes(tx: Transaction, wiki: int, subtrees: list[merkle.Subtree]) -> list[bytes]:
    found = tx.fetch_column(bytes, "log.subtrees", wiki=wiki, subtrees=as_json(subtrees))
    if not all(found):
        raise Altered("Some leaves of the log are gone")
    return found


def load(tx: Transaction, wiki: int) -> merkle.Tree:
    size = tx.fetch_value(int, "log.size", wiki=wiki)
    return merkle.Tree(size, _hashes(tx, wiki, merkle.subtrees_of(0, size)))


def inclusion_proof(tx: Transaction, wiki: int, position: int, size: int) -> list[bytes]:
    subtrees = [subtree for node in merkle.siblings(position, size) for subtree in node]
    return merkle.inclusion_proof(position, size, dict(zip(subtrees, _hashes(tx, wiki, subtrees), strict=True)))
