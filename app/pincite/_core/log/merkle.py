"""The Merkle tree of RFC 9162, section 2.1, with SHA-256.

A tree is kept as its complete subtrees, which never change. Any root or proof is made of a few of them.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Subtree(NamedTuple):
    """The 2 ** `level` leaves that end with the one at `last`."""

    last: int
    level: int


def leaf_hash(data: bytes) -> bytes:
    return hashlib.sha256(b"\x00" + data).digest()


def _node_hash(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\x01" + left + right).digest()


def subtrees_of(start: int, end: int) -> list[Subtree]:
    """Return the complete subtrees of which a node's leaves are made, largest first."""
    found = []
    while start < end:
        level = (end - start).bit_length() - 1
        start += 1 << level
        found.append(Subtree(start - 1, level))
    return found


def _joined(hashes: Sequence[bytes]) -> bytes:
    """Return the hash of a node, given those of its complete subtrees."""
    if not hashes:
        return hashlib.sha256().digest()
    joined = hashes[-1]
    for left in reversed(hashes[:-1]):
        joined = _node_hash(left, joined)
    return joined


class Tree:
    """As much of a tree as it takes to add leaves: the hashes of `subtrees_of(0, size)`."""

    def __init__(self, size: int = 0, hashes: Sequence[bytes] = ()) -> None:
        self.size, self._hashes = size, list(hashes)

    @property
    def root(self) -> bytes:
        return _joined(self._hashes)

    def add(self, leaf: bytes) -> list[bytes]:
        """Add a leaf's hash. Return, by level, the hashes of the subtrees that end with it."""
        completed = [leaf]
        self.size += 1
        while self.size % (1 << len(completed)) == 0:
            completed.append(_node_hash(self._hashes.pop(), completed[-1]))
        self._hashes.append(completed[-1])
        return completed


def siblings(index: int, size: int) -> list[list[Subtree]]:
    """Return the nodes whose hashes prove that a leaf is in a tree, from the leaf up."""
    start, end, nodes = 0, size, []
    while end - start > 1:
        middle = start + (1 << ((end - start - 1).bit_length() - 1))
        if index < middle:
            nodes.append(subtrees_of(middle, end))
            end = middle
        else:
            nodes.append(subtrees_of(start, middle))
            start = middle
    return nodes[::-1]


def inclusion_proof(index: int, size: int, hashes: Mapping[Subtree, bytes]) -> list[bytes]:
    """`hashes` must have each subtree of the leaf's `siblings`."""
    return [_joined([hashes[subtree] for subtree in node]) for node in siblings(index, size)]


def is_included(leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size:
        return False
    nodes = siblings(index, size)
    if len(nodes) != len(proof):
        return False
    for node, sibling in zip(nodes, proof, strict=True):
        is_on_left = node[0].last < index
        leaf = _node_hash(sibling, leaf) if is_on_left else _node_hash(leaf, sibling)
    return leaf == root
