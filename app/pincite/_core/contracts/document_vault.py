"""A query that resolves to at least one live document. The page cites what it matched."""

from pincite._core.contracts.base import Contract, complete_entries
from pincite._core.markdown.frontmatter import Frontmatter
from pincite._core.model.draft import Draft, Marker, Pin
from pincite._core.model.text import Text


class DocumentVault(Contract):
    name = "document-vault"
    summary = "A page pins a query that must find a live document."
    demands = "`sources`, each with `id` and `vault_query`"
    cites_only_pins = pins_queries = True

    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        for entry in complete_entries(frontmatter, page, draft, "vault_query"):
            place = page.place(entry.offsets["vault_query"])
            draft.pins.append(Marker("query", entry.fields["vault_query"], place, pin=Pin(entry.fields.get("id"))))


CONTRACT = DocumentVault()
