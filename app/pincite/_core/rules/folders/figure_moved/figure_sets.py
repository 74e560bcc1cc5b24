"""Reads figures as `lint --manifest` compares them, for this rule and for `figure-unlisted`."""

from pincite._core.language.figures import FigureSet, figures, numerals


def figures_in(*texts: str) -> FigureSet:
    """Return the texts' figures. Numbers in digits count one by one too, so a date's year may have its own entry."""
    return FigureSet(figure for text in texts for figure in (*numerals(text), *figures(text)))
