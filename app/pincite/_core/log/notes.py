"""Ed25519 keys and signed notes, as c2sp.org/signed-note has them."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from pincite._core.model.errors import InvalidInput

_ED25519 = b"\x01"
_PRIVATE = "PRIVATE+KEY+"
_KEY = re.compile(r"([^\s+\x00-\x1f]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
_SIGNATURE_LINE = re.compile(r"— ([^\s+]+) (\S+)")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")
_MOST_SIGNATURES = 100


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def from_base64(text: str) -> bytes:
    """Decode base64 that has only its one right spelling. Anything else gives no bytes, and so matches nothing."""
    try:
        data = base64.b64decode(text)
    except ValueError:
        return b""
    return data if to_base64(data) == text else b""


def _name_and_bytes(text: str) -> tuple[str, bytes] | None:
    found = _KEY.fullmatch(text)
    if found is None:
        return None
    data = from_base64(found[3])
    return (found[1], data[1:]) if data.startswith(_ED25519) else None


@dataclass(frozen=True)
class VerifierKey:
    name: str
    public: bytes

    @classmethod
    def read(cls, text: str) -> "VerifierKey":
        text = text.strip()
        if text.startswith(_PRIVATE):
            raise InvalidInput("That is a private key, which must stay secret. `pincite key` prints the public one.")
        found = _name_and_bytes(text)
        if found is None or str(cls(*found)) != text:
            raise InvalidInput("That is no verifier key. It must be the whole line that `pincite key` prints.")
        return cls(*found)

    @property
    def id(self) -> bytes:
        return hashlib.sha256(self.name.encode() + b"\n" + _ED25519 + self.public).digest()[:4]

    @property
    def label(self) -> str:
        """Return what tells it from other keys, in a message."""
        return f"{self.name}+{self.id.hex()}"

    def __str__(self) -> str:
        return f"{self.label}+{to_base64(_ED25519 + self.public)}"

    def verifies(self, message: bytes, signature: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, message)
        except InvalidSignature:
            return False
        return True


@dataclass(frozen=True)
class SigningKey:
    name: str
    private: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate, repr=False)

    @classmethod
    def read(cls, text: str) -> "SigningKey":
        text = text.strip()
        if found := _name_and_bytes(text.removeprefix(_PRIVATE)):
            key = cls(found[0], Ed25519PrivateKey.from_private_bytes(found[1]))
            if key.as_text() == text:
                return key
        raise InvalidInput("That is no signing key. It must be the whole line that `pincite key new` prints.")

    @property
    def verifier(self) -> VerifierKey:
        return VerifierKey(self.name, self.private.public_key().public_bytes_raw())

    def as_text(self) -> str:
        return f"{_PRIVATE}{self.verifier.label}+{to_base64(_ED25519 + self.private.private_bytes_raw())}"

    def sign_note(self, text: str) -> str:
        signature = self.verifier.id + self.private.sign(text.encode())
        return f"{text}\n— {self.name} {to_base64(signature)}\n"


def open_note(note: str, keys: Sequence[VerifierKey], what: str) -> str:
    """Return a note's text, if one of the keys has signed it. The signatures of other keys are ignored."""
    text, _, block = note.rpartition("\n\n")
    lines = [_SIGNATURE_LINE.fullmatch(line) for line in block.removesuffix("\n").split("\n", _MOST_SIGNATURES)]
    if not (text and block.endswith("\n") and all(lines)) or _CONTROL.search(note):
        raise InvalidInput(f"{what} is no signed note: that is some lines, an empty one, and a signature after `—`.")
    text += "\n"
    signatures = [(line[1], from_base64(line[2])) for line in lines if line]
    results = [
        key.verifies(text.encode(), signature[4:])
        for name, signature in signatures
        for key in keys
        if (key.name, key.id) == (name, signature[:4])
    ]
    if not results:
        signers = ", ".join(f"{name}+{signature[:4].hex()}" for name, signature in signatures)
        raise InvalidInput(f"{what} is signed by {signers}, and not by {' or '.join(key.label for key in keys)}.")
    if not all(results):
        raise InvalidInput(f"{what} was changed after it was signed.")
    return text
