"""Names for a pack's files that any system can store, and that no source's or page's name can steer."""

import mimetypes
import re

from pincite._core.model import media_types

_LONGEST_BYTES = 100
# Python's own table, not the machine's, so that a file gets the same name everywhere.
_TYPES = mimetypes.MimeTypes()
# The usual suffix comes first. Office will not open a template, or a file with macros, under that one.
_SUFFIXES = {
    "text/plain": [".txt"],
    "text/markdown": [".md", ".markdown"],
    "image/webp": [".webp"],
    media_types.DOCX: [".docx", ".docm", ".dotx", ".dotm"],
    media_types.XLSX: [".xlsx", ".xlsm", ".xlsb", ".xltx", ".xltm"],
    media_types.PPTX: [".pptx", ".pptm", ".ppsx", ".potx"],
    media_types.OUTLOOK: [".msg"],
} | {media_types.BY_SUFFIX[suffix]: [f".{suffix}"] for suffix in ("xls", "odt", "ods", "epub", "eml")}


def safe(name: str) -> str:
    """Return the end of a name, in letters, digits, dots and dashes. Put something before it, as `CON` is reserved."""
    plain = re.sub(r"[^\w.]+", "-", name)
    return plain.encode()[-_LONGEST_BYTES:].decode(errors="ignore").strip(".-")


def of_file(name: str, media_type: str) -> str:
    """Return a safe name for a source's file. It gains a suffix unless it has one of its type."""
    suffixes = _SUFFIXES.get(media_type) or _TYPES.guess_all_extensions(media_type)
    plain = safe(name.rpartition("/")[2]) or "source"
    if plain.lower().endswith(tuple(suffixes)):
        return plain
    # Whatever else pincite stores is text.
    return plain + next(iter(suffixes), ".txt")
