"""Turns a page's Markdown into a draft."""

from pincite._core import limits, rules
from pincite._core.asides import blank_out, find_asides
from pincite._core.blocks import parse_blocks
from pincite._core.claims import ClaimReader
from pincite._core.contracts import Contract
from pincite._core.draft import Draft, Fault
from pincite._core.errors import InvalidInput, TooLarge
from pincite._core.frontmatter import Frontmatter, Unreadable, body_start
from pincite._core.names import is_hub, shorten
from pincite._core.text import BOM, Text, decode, with_lf


def unreadable_page(slug: str, message: str, body: str = "") -> Draft:
    return Draft("page", slug, body, faults=[Fault(rules.PAGE_UNREADABLE, message, (1, 1))])


def parse_page(slug: str, data: bytes, contract: Contract) -> Draft:
    """Never raises: what cannot be read becomes a `page-unreadable` fault."""
    try:
        if len(data) > limits.PAGE_BYTES:
            raise TooLarge("The page", limits.PAGE_BYTES, "bytes")
        body = decode(data, "The page")
    except InvalidInput as error:
        # Kept for the log of refusals.
        shown = data[: limits.PAGE_BYTES].decode(errors="replace").replace("\0", "\ufffd")
        return unreadable_page(slug, str(error), shown)
    draft = Draft("page", slug, body)
    text = Text(with_lf(body.removeprefix(BOM)))
    for read in (_read_frontmatter, _read_prose):
        try:
            read(draft, text, contract)
        except (Unreadable, TooLarge) as error:
            place = text.place(error.offset if isinstance(error, Unreadable) else 0)
            draft.faults.append(Fault(rules.PAGE_UNREADABLE, str(error), place))
    return draft


def _read_frontmatter(draft: Draft, text: Text, contract: Contract) -> None:
    frontmatter = Frontmatter(text.value)
    draft.title = next((shorten(title, limits.TITLE_CHARS) for title in frontmatter.texts("title")), None)
    draft.aliases = frontmatter.texts("aliases") + frontmatter.texts("alias")
    contract.read_pins(frontmatter, text, draft)


def _read_prose(draft: Draft, text: Text, contract: Contract) -> None:
    start = body_start(text.value)
    asides = find_asides(text.value, start)
    for aside in asides:
        if aside.reasoning:
            extent = f"to line {text.line_at(aside.end - 1)}" if aside.closed else "to the end, as it is never closed"
            message = f"A model's <think> block runs from here {extent}. It makes no claims; delete it."
            draft.faults.append(Fault(rules.REASONING_LEAKED, message, text.place(aside.start)))
    visible = Text(blank_out(text.value, [(0, start), *((aside.start, aside.end) for aside in asides)]))
    reader = ClaimReader(visible, Text(draft.body))
    claims = reader.read(parse_blocks(visible))
    draft.claims = [claim for claim in claims if claim.markers or not is_hub(draft.slug or "")]
    covering = {marker for claim in claims for marker in claim.markers}
    draft.pins += sorted((m for m in reader.markers if m not in covering), key=lambda marker: marker.place or (0, 0))
    draft.wikilinks = reader.wikilinks
    draft.title = draft.title or reader.first_heading
