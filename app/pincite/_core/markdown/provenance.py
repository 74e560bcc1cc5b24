"""What a page's frontmatter says of its own standing: `confidence` and `contradictedBy`."""

from dataclasses import dataclass, field

from pincite._core.markdown.frontmatter import Frontmatter, Unreadable
from pincite._core.model.names import shorten
from pincite._core.model.text import BOM, with_lf

LOW = 0.5
"""A confidence below this is low."""

_LEVELS = {"high": 0.9, "medium": 0.6, "low": 0.3}


@dataclass
class Provenance:
    confidence: float | None = None
    contradicted_by: list[tuple[str, str | None]] = field(default_factory=list)
    """Each slug, with the reason if one is given."""
    problems: list[str] = field(default_factory=list)
    """What could not be read."""


def read_confidence(written: str) -> float | None:
    """Read `0.8`, `0,8`, `80%`, or a level in words. Return None for anything else."""
    text = written.strip().lower()
    try:
        value = _LEVELS.get(text) or float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        return None
    return value if 0 <= value <= 1 else None


def read_provenance(markdown: str) -> Provenance:
    found = Provenance()
    try:
        frontmatter = Frontmatter(with_lf(markdown.removeprefix(BOM)))
    except Unreadable:
        return found  # `page-unreadable` says so
    for entry in frontmatter.entries("confidence"):
        if (value := read_confidence(entry.text or "")) is None:
            said = shorten(entry.text or "{…}")
            found.problems.append(f'`confidence` is "{said}", and must be from 0 to 1, or high, medium or low.')
        else:
            found.confidence = value if found.confidence is None else min(value, found.confidence)
    for entry in (*frontmatter.entries("contradictedby"), *frontmatter.entries("contradicted_by")):
        fields = {name.lower(): value for name, value in entry.fields.items()}
        if slug := (entry.text or "").strip() or fields.get("slug"):
            found.contradicted_by.append((slug, fields.get("reason")))
        elif entry.text is None:
            found.problems.append("An entry of `contradictedBy` has no `slug`.")
    return found
