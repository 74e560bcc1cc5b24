"""What a contract decides."""

from abc import ABC, abstractmethod

from pincite._core.draft import Draft
from pincite._core.frontmatter import Frontmatter
from pincite._core.text import Text


class Contract(ABC):
    name: str
    tolerates_short_sources = False
    """Whether a page may land with a range that runs past the end of its source."""

    @abstractmethod
    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        """Adds to the draft the pins that the frontmatter names, and what is wrong with them."""

    def substance(self, text: str) -> str:
        """The part of a source whose change makes a whole-file citation stale. Lines end in LF."""
        return text
