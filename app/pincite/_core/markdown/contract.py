"""What the page parser needs to know of a wiki's contract. The contracts themselves are built on the parser."""

from typing import Protocol

from pincite._core.markdown.frontmatter import Frontmatter
from pincite._core.model.draft import Draft
from pincite._core.model.text import Text


class PageContract(Protocol):
    """`contracts.Contract` has these members, and says what each means."""

    @property
    def proves(self) -> bool: ...

    @property
    def cites_only_pins(self) -> bool: ...

    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None: ...
