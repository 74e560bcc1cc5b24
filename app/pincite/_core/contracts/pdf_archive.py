"""A stored PDF, its SHA-256, and its document id in the vault."""

from collections.abc import Iterator

from pincite._core.contracts.base import Contract, Pinnable, complete_entries, new_entry, pin_file
from pincite._core.markdown.frontmatter import Frontmatter
from pincite._core.model.draft import Draft, Fault, Marker, Pin
from pincite._core.model.evidence import Version
from pincite._core.model.media_types import PDF
from pincite._core.model.text import Text


class PdfArchive(Contract):
    name = "pdf-archive"
    summary = "A page pins a stored PDF, its SHA-256, and its id in the vault."
    demands = "`sources`, each with `id`, `local_pdf`, `local_pdf_sha256` and `vault_id`"
    cites_only_pins = pins_bytes = True
    source_suffixes = (".pdf",)

    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        for entry in complete_entries(frontmatter, page, draft, "local_pdf", "local_pdf_sha256", "vault_id"):
            draft.pins.append(pin_file(entry, "local_pdf", page))
            if entry.fields["vault_id"] != entry.fields["local_pdf"]:
                place = page.place(entry.offsets["vault_id"])
                draft.pins.append(Marker("name", entry.fields["vault_id"], place, pin=Pin()))

    def write_pin(self, source: Pinnable, draft: Draft) -> dict[str, list[str]]:
        return new_entry(source, draft, local_pdf=source.id, local_pdf_sha256=source.sha256, vault_id=source.id)

    def verify(self, pin: Pin, version: Version) -> Iterator[Fault]:
        if pin.digest and version.media_type != PDF:
            yield Fault("pin-mismatch", f"{version.source} is {version.media_type}, not a PDF.")


CONTRACT = PdfArchive()
