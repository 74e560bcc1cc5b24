"""URLs as sources. pincite never fetches one: it is only a name that can be cited, retracted and audited."""

import re

from pincite._core.model import limits
from pincite._core.model.names import nfc, path_name

MEDIA_TYPE = "text/uri-list"
IN_TEXT = re.compile(r"https?://(?:[^\s<>()\[\]\"`“”\x00-\x1f\x7f-\x9f]|\([^\s<>()]*+\))++", re.IGNORECASE)
_PARTS = re.compile(r"(https?://[^/?#\s\x00-\x1f]+)([^#\s\x00-\x1f\ud800-\udfff]*)(?:#.*)?", re.IGNORECASE)


def trimmed(found: str) -> str:
    """Return a URL found in prose without the punctuation of the sentence around it."""
    return found.rstrip(".,;:!?*_'")


def url_id(text: str) -> str | None:
    """Return one id for all spellings of an address: the host in lower case, no fragment and no final slash."""
    match = _PARTS.fullmatch(nfc(text.strip()))
    url = match and re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", match[1].lower()) + match[2].rstrip("/")
    return url if url and len(url.encode(errors="replace")) <= limits.NAME_BYTES else None


def source_name(text: str) -> str:
    return url_id(text) or path_name(text, "source id")
