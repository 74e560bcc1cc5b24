"""Finds the figures in a deliverable that its manifest does not list."""

import re
from collections.abc import Iterator, Sequence

from pincite._core.language.figures import Figure, FigureSet, numerals
from pincite._core.model.draft import Fault
from pincite._core.model.names import shorten
from pincite._core.model.text import Text
from pincite._core.rules.folders.figure_moved.figure_sets import figures_in

_AFTER_A_WORD = re.compile(r"(?<=[^\W\d])|(?<=[^\W\d]-)")
# The digits around a decimal comma, say, or before a word for a scale or a share that is not English.
_PARTS = re.compile(
    r"[·'’_\xa0]|,(?![0-9]{3})|(?<=[0-9])[\s-]?(?!(?:thousand|[mb]illion|trillion|per ?cent)\b)[^\W\d]{3,}"
)


def faults(deliverable: Text, listed: Sequence[str], allowed_non_figures: Sequence[str]) -> Iterator[Fault]:
    excused, prose = list(listed), deliverable.value
    for allowed in filter(str.strip, allowed_non_figures):
        if [figure.written for figure in numerals(allowed)] == [allowed.strip()]:
            excused.append(allowed)
        else:
            # "Table 2" excuses that 2 and no other.
            prose = re.sub(rf"(?<!\w){re.escape(allowed)}(?!\w|[.,][0-9])", " " * len(allowed), prose)
    known = figures_in(*excused)
    for figure in numerals(prose):
        if figure not in known and not _needs_no_entry(figure, prose, known):
            mend = "Add one to `claims`, or list it in `allowed_non_figures`."
            message = f'"{shorten(figure.written)}" has no entry. {mend}'
            yield Fault("figure-unlisted", message, deliverable.place(figure.start))


def _needs_no_entry(figure: Figure, prose: str, known: FigureSet) -> bool:
    """Return whether it may be part of a name, or an entry has it as an English reader would take it."""
    if _AFTER_A_WORD.match(prose, figure.start) or not re.search("[0-9]", figure.written):
        return True
    parts = [each for part in _PARTS.split(figure.written) for each in numerals(part)]
    return bool(parts) and all(part in known for part in parts)
