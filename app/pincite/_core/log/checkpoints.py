"""A signed statement of a log's size and root, as c2sp.org/tlog-checkpoint has it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pincite._core.log.notes import SigningKey, VerifierKey, from_base64, open_note, to_base64
from pincite._core.model.errors import InvalidInput

_TEXT = re.compile(r"(?P<origin>.+)\n(?P<size>0|[1-9][0-9]{0,17})\n(?P<root>.{44})\n(?:.+\n)*")


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    """Which log it is of."""
    size: int
    root: bytes

    @classmethod
    def open(cls, note: str, keys: Sequence[VerifierKey]) -> "Checkpoint":
        found = _TEXT.fullmatch(open_note(note, keys, "The checkpoint"))
        if found is None:
            raise InvalidInput("The note is no checkpoint: that has an origin, a size and a root, each on a line.")
        return cls(found["origin"], int(found["size"]), from_base64(found["root"]))

    def signed_by(self, key: SigningKey) -> str:
        return key.sign_note(f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n")


def as_signed(saved: str) -> str:
    """Undo what an editor, a shell or an e-mail does to the ends of a checkpoint's lines."""
    return "".join(line.strip() + "\n" for line in saved.strip().splitlines())
