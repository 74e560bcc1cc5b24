"""Reads a footnote as people write it: what it points at, where in it, and the words that it quotes."""

from pincite._core.markdown.footnotes.reader import COMMIT, FootnoteReader, Note

__all__ = ["COMMIT", "FootnoteReader", "Note"]
