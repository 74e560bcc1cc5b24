"""The file formats that a source may be in. Each is one module here, with a `FORMAT` in it."""

import importlib
import pkgutil
from functools import cache

from pincite._extract.formats.base import Extracted, Format
from pincite._extract.formats.text import FORMAT as TEXT

__all__ = ["TEXT", "Extracted", "Format", "format_for", "type_by_signature"]


@cache
def _all_formats() -> list[Format]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return [module.FORMAT for module in modules if hasattr(module, "FORMAT")]


def format_for(media_type: str) -> Format:
    """Return the format that has this media type. Any other type is taken for text."""
    return next((found for found in _all_formats() if media_type in found.media_types), TEXT)


def type_by_signature(data: bytes) -> str | None:
    """Return the media type that a file's first bytes show, if they show one."""
    for found in _all_formats():
        if found.signature and data.startswith(found.signature):
            return found.media_types[0]
    return None
