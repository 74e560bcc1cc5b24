"""`lint --manifest`: every figure in a deliverable must still stand in the wiki section that it was taken from."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from pincite._core import contracts
from pincite._core.language.figures import Figure, FigureSet, figures, numerals
from pincite._core.locating.headings import Headings
from pincite._core.markdown.frontmatter import body_start
from pincite._core.markdown.non_prose import blank_out, find_non_prose
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, NotFound, WrongUsage
from pincite._core.model.fields import Filled, validated
from pincite._core.model.findings import Finding
from pincite._core.model.names import shorten
from pincite._core.model.text import BOM, Text, with_lf
from pincite._extract.uploads import Reader
from pincite._folder import files, layout
from pincite._folder.folder import Folder
from pincite._folder.lint import FolderEvidence

Page = tuple[str, list[Finding]]
"""Its Markdown, and today's findings on it."""
PageFinder = Callable[[str], Page | None]

_AFTER_A_WORD = re.compile(r"(?<=[^\W\d])|(?<=[^\W\d]-)")
# The digits around a decimal comma, say, or before a word for a scale or a share that is not English.
_PARTS = re.compile(
    r"[·'’_\xa0]|,(?![0-9]{3})|(?<=[0-9])[\s-]?(?!(?:thousand|[mb]illion|trillion|per ?cent)\b)[^\W\d]{3,}"
)
_UNSOUND = {
    "citation-stale": ("citation-stale", "is stale"),
    "pin-mismatch": ("citation-stale", "is stale"),
    "query-unresolved": ("citation-stale", "is stale"),
    "source-missing": ("source-missing", "cites a source that is gone"),
    "source-retracted": ("source-retracted", "cites a retracted source"),
}


class _Entry(BaseModel):
    """Other keys, such as a note, are the writer's own."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    figure: Filled
    wiki: Filled
    wiki_page: Filled
    section: Filled


class _Manifest(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    deliverable: Filled
    claims: list[_Entry]
    allowed_non_figures: list[str] = Field(default_factory=list)


def _pages_of(folder: Folder) -> PageFinder:
    evidence, pages = FolderEvidence(folder), {page.slug: page.draft for page in folder.pages}
    return lambda slug: (pages[slug].body, evidence.check(pages[slug]).findings) if slug in pages else None


def check_manifest(path: Path, linted: Path | None, stored: Callable[[str], PageFinder]) -> list[Finding]:
    """An entry's `wiki` is a folder beside the manifest, the folder being linted, or else a stored wiki."""
    try:
        manifest = validated(
            _Manifest, json.loads(files.read(path, limits.SOURCE_BYTES).decode("utf-8-sig")), path.name
        )
        deliverable = path.parent / manifest.deliverable
        data = files.read(deliverable, limits.PDF_BYTES)
        text = Reader(contracts.contract_named(contracts.DEFAULT)).read(deliverable.name, data).text
    except (ValueError, RecursionError) as error:
        raise WrongUsage(f"{path.name} is not valid UTF-8 JSON: {error}.") from None
    except InvalidInput as error:
        raise WrongUsage(str(error)) from None

    findings = list(_unlisted(manifest, text, str(deliverable)))
    wikis: dict[str, PageFinder] = {}
    pages: dict[tuple[str, str], Page | None] = {}
    for position, entry in enumerate(manifest.claims):
        if entry.wiki not in wikis:
            named = [linted] if linted and linted.resolve().name == entry.wiki else []
            root = next((p for p in (path.parent / entry.wiki, *named, Path(entry.wiki)) if layout.is_wiki(p)), None)
            try:
                wikis[entry.wiki] = _pages_of(Folder(root)) if root else stored(entry.wiki)
            except (NotFound, InvalidInput):
                wikis[entry.wiki] = lambda slug: None
        slug = layout.slug_of(Path(entry.wiki_page.strip("[] ")))
        if (entry.wiki, slug) not in pages:
            pages[entry.wiki, slug] = wikis[entry.wiki](slug)
        for rule, fact in _faults(entry, pages[entry.wiki, slug]):
            message = f'"{shorten(entry.figure)}" is taken from {shorten(entry.wiki)}/{shorten(slug)}, {fact}.'
            findings.append(Finding(rule, "error", message, str(path), claim=position, claim_text=entry.figure))
    return findings


class _Figures:
    """Numbers in digits are compared one by one, so that the year of a date may have an entry of its own."""

    def __init__(self, *texts: str) -> None:
        self._found = FigureSet(figure for text in texts for figure in (*numerals(text), *figures(text)))

    def __contains__(self, figure: Figure) -> bool:
        return figure in self._found


def _needs_no_entry(figure: Figure, prose: str, known: _Figures) -> bool:
    """It touches a word, so it may be part of a name. Or an entry has it as an English reader would take it."""
    if _AFTER_A_WORD.match(prose, figure.start) or not re.search("[0-9]", figure.written):
        return True
    parts = [each for part in _PARTS.split(figure.written) for each in numerals(part)]
    return bool(parts) and all(part in known for part in parts)


def _unlisted(manifest: _Manifest, text: Text, name: str) -> Iterator[Finding]:
    listed = [entry.figure for entry in manifest.claims]
    prose = text.value
    for allowed in filter(str.strip, manifest.allowed_non_figures):
        if [figure.written for figure in numerals(allowed)] == [allowed.strip()]:
            listed.append(allowed)
        else:
            # "Table 2" excuses that 2 and no other.
            prose = re.sub(rf"(?<!\w){re.escape(allowed)}(?!\w|[.,][0-9])", " " * len(allowed), prose)
    known = _Figures(*listed)
    for figure in numerals(prose):
        if figure not in known and not _needs_no_entry(figure, prose, known):
            message = (
                f'"{shorten(figure.written)}" has no entry. Add one to `claims`, or list it in `allowed_non_figures`.'
            )
            yield Finding("figure-unlisted", "error", message, name, *text.place(figure.start))


def _faults(entry: _Entry, page: Page | None) -> Iterator[tuple[str, str]]:
    if page is None:
        yield "figure-moved", "but there is no such page or wiki"
        return
    markdown, findings = page
    text = Text(with_lf(markdown.removeprefix(BOM)))
    span = Headings(text).section(entry.section.lstrip("#§ "))
    wanted = list(numerals(entry.figure))
    if span is None:
        yield "figure-moved", f'which has no section "{shorten(entry.section)}"'
    else:
        # A footnote's page and line numbers are not the section's figures, and nor is a model's leaked reasoning.
        hidden = [(region.start, region.end) for region in find_non_prose(text.value, body_start(text.value))]
        section = blank_out(text.value, hidden)[span.start : span.end]
        if not (
            all(map(_Figures(section).__contains__, wanted))
            if wanted
            else entry.figure.casefold() in section.casefold()
        ):
            yield "figure-moved", f'but it is no longer in the section "{shorten(entry.section)}"'
    # Text that has only moved, for which there is a suggestion, still holds.
    unsound = (f.rule for f in findings if f.rule in _UNSOUND and not (f.rule == "citation-stale" and f.suggestion))
    for rule, fact in dict.fromkeys(_UNSOUND[name] for name in unsound):
        yield rule, f"which {fact}"
    for name in dict.fromkeys(f.rule for f in findings if f.severity == "error" and f.rule not in _UNSOUND):
        yield name, "which the gate would refuse"
