"""What each format declares."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pincite._core.model import limits
from pincite._core.model.text import Text

UNWANTED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\uffff]")
"""Control characters, lone surrogates and a noncharacter, which a parser may leave in its text."""


class Extracted(NamedTuple):
    text: Text
    title: str | None = None


@dataclass(frozen=True)
class Format:
    name: str
    """As in "cannot be read as a PDF"."""
    media_types: tuple[str, ...]
    extract: Callable[[bytes, str, str], Extracted]
    """Takes the file, its declared `Content-Type`, and what to call it in an `InvalidInput`.

    Every format's module is imported to read any source, so this imports its parser late.
    """
    signature: bytes | None = None
    """How such a file starts. It outweighs the declared type and the name."""
    most_bytes: int = limits.SOURCE_BYTES
    in_subprocess: bool = True
    """Whether it is read within limits of time and memory, as a parser of untrusted files must be."""
    is_source_code: bool = False
    """Whether a repository's file of this format is taken as text, markup and all."""
