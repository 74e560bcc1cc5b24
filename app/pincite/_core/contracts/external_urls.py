"""Nothing is pinned, and the wiki says why. Its URLs are still rows, so that they can be retracted and audited."""

from pincite._core.contracts.base import Contract
from pincite._core.markdown.frontmatter import Frontmatter
from pincite._core.model.draft import Draft, Marker, Pin
from pincite._core.model.text import Text
from pincite._core.model.urls import url_id


class ExternalUrls(Contract):
    name = "external-urls"
    summary = "A page pins nothing, so its claims stay unverified."
    proves = False

    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        for entry in frontmatter.entries("sources"):
            if url_id(url := entry.text or entry.fields.get("url", "")):
                draft.pins.append(Marker("url", url, page.place(entry.offset), pin=Pin(entry.fields.get("id"))))


CONTRACT = ExternalUrls()
