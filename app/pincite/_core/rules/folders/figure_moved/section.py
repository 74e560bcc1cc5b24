"""Finds whether a figure still stands in the section that it was taken from."""

from pincite._core.language.figures import numerals
from pincite._core.locating.headings import Headings
from pincite._core.markdown.frontmatter import body_start
from pincite._core.markdown.non_prose import blank_out, find_non_prose
from pincite._core.model.names import shorten
from pincite._core.model.text import BOM, Text, with_lf
from pincite._core.rules.folders.figure_moved.figure_sets import figures_in


def describe_loss(figure: str, section: str, markdown: str | None) -> str | None:
    """Return a clause that says how the figure was lost, or None if it is there. A missing page has no Markdown."""
    if markdown is None:
        return "but there is no such page or wiki"
    text = Text(with_lf(markdown.removeprefix(BOM)))
    span = Headings(text).section(section.lstrip("#§ "))
    if span is None:
        return f'which has no section "{shorten(section)}"'
    # A footnote's page and line numbers are not the section's figures, and nor is a model's leaked reasoning.
    hidden = [(region.start, region.end) for region in find_non_prose(text.value, body_start(text.value))]
    if not _stands_in(figure, blank_out(text.value, hidden)[span.start : span.end]):
        return f'but it is no longer in the section "{shorten(section)}"'
    return None


def _stands_in(figure: str, prose: str) -> bool:
    wanted = list(numerals(figure))
    if not wanted:
        return figure.casefold() in prose.casefold()
    present = figures_in(prose)
    return all(number in present for number in wanted)
