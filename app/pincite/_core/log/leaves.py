"""A leaf of the log: a commitment to each part of one record.

Each part has a salt of its own. An erasure destroys the salts of the parts that it touches, so nothing is left against
which to try a guess. The leaf stays as it was, and the other parts can still be proved.
"""

import hmac
import json
from collections.abc import Mapping
from dataclasses import dataclass

from pincite._core.log import merkle

SALT_BYTES = 16


def canonical(value: object) -> bytes:
    """Return JSON in the form of RFC 8785, given that every key is ASCII and every number a whole one."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def commitment(salt: bytes, part: object) -> str:
    return hmac.digest(salt, canonical(part), "sha256").hex()


@dataclass(frozen=True)
class Leaf:
    kind: str
    entered_at: str
    late: bool
    """Whether the record was stored before there was a log."""
    commitments: Mapping[str, str]

    @property
    def hash(self) -> bytes:
        return merkle.leaf_hash(canonical(vars(self)))

    def commits_to(self, name: str, part: object, salt: bytes) -> bool:
        return self.commitments.get(name) == commitment(salt, part)
