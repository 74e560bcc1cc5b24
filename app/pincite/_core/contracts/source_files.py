"""A stored source, and optionally its lines: llmwiki's format."""

from pincite._core.contracts.base import Contract
from pincite._core.markdown.frontmatter import Frontmatter, source_body_start
from pincite._core.model.draft import Draft, Fault, Marker, Pin
from pincite._core.model.text import Text


class SourceFiles(Contract):
    name = "source-files"
    summary = "A page cites a stored source, and optionally its lines."
    tolerates_short_sources = True

    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        for entry in (*frontmatter.entries("sources"), *frontmatter.entries("source_paths")):
            path = entry.fields.get("path") or entry.fields.get("file")
            if named := entry.text or path or entry.fields.get("id"):
                pin = Pin(entry.fields.get("id") if path else None)
                draft.pins.append(Marker("marker", named, page.place(entry.offset), pin=pin))
            elif entry.text is None:
                message = "This entry names no source. Write the source's id, such as `- policy.md`."
                draft.faults.append(Fault("citation-malformed", message, page.place(entry.offset)))

    def substance(self, source: str, text: str) -> str:
        # llmwiki rewrites a timestamp in the frontmatter each time it ingests a source.
        return text[source_body_start(source, text) :]


CONTRACT = SourceFiles()
