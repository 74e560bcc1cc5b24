"""Finds the figures in a text, and compares them by value: `1,200` is `1200`, and `$1.2m` is `1.2 million`."""

from pincite._core.language.figures.figure import Figure, FigureSet, Value
from pincite._core.language.figures.numerals import numerals
from pincite._core.language.figures.reading import figures, offered

__all__ = ["Figure", "FigureSet", "Value", "figures", "numerals", "offered"]
