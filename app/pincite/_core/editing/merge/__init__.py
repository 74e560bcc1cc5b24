"""Combines contributions to one page: `fields` their frontmatter, `notes` their footnotes and `sections` their text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pincite._core.contracts import Contract
from pincite._core.editing.merge.fields import merge_frontmatter
from pincite._core.editing.merge.notes import Footnotes, Pinned
from pincite._core.editing.merge.sections import Outline
from pincite._core.markdown.frontmatter import body_start
from pincite._core.markdown.pages import parse_page
from pincite._core.model import limits
from pincite._core.model.draft import Draft
from pincite._core.model.errors import InvalidInput, TooLarge
from pincite._core.model.json_claims import JsonClaim
from pincite._core.model.names import shorten
from pincite._core.model.text import BOM, with_lf

_MOST_CONTRIBUTIONS = 100
_MOST_BYTES = 4 * limits.PAGE_BYTES


@dataclass(frozen=True)
class Contribution:
    name: str
    """For messages."""
    data: bytes
    json_claims: Sequence[JsonClaim] = ()


def merge(slug: str, contributions: Sequence[Contribution], contract: Contract) -> Draft:
    """Return the merged page. Where there is a choice, the earlier contribution wins, and a notice says so."""
    if len(contributions) > _MOST_CONTRIBUTIONS:
        raise TooLarge("The merge", _MOST_CONTRIBUTIONS, "contributions")
    if sum(len(contribution.data) for contribution in contributions) > _MOST_BYTES:
        raise TooLarge("The merge", _MOST_BYTES, "bytes")
    # Any contribution may repeat a paragraph of the live page.
    json_claims = [claim for contribution in contributions for claim in contribution.json_claims]
    read = [(each.name, *_read(slug, replace(each, json_claims=json_claims), contract)) for each in contributions]
    notices: list[str] = []
    head = merge_frontmatter([(name, text[: body_start(text)]) for name, text, _ in read], notices)
    pinned = Pinned(_read(slug, Contribution("The merged frontmatter", head.encode()), contract)[1], contract)

    footnotes, outline = Footnotes([draft for _, _, draft in read], notices), Outline(notices)
    meant: dict[tuple[str, frozenset[object]], str] = {}
    for name, text, draft in read:
        cites = pinned.reader(draft)
        lines, compared = footnotes.take(name, text, draft, cites)
        outline.add(name, lines, compared, {claim.place[0] - 1 for claim in draft.claims if claim.place})
        meant |= {(claim.text, frozenset(map(cites, claim.markers))): name for claim in draft.claims}

    markdown = "\n\n".join(filter(None, (head, *outline.blocks(), footnotes.markdown()))) + "\n"
    merged = _read(slug, Contribution("The merged page", markdown.encode(), json_claims), contract)[1]
    cites = pinned.reader(merged)
    _check_meaning(meant, {(claim.text, frozenset(map(cites, claim.markers))) for claim in merged.claims})
    merged.notices[:0] = notices
    return merged


def _read(slug: str, contribution: Contribution, contract: Contract) -> tuple[str, Draft]:
    draft = parse_page(slug, contribution.data, contract, contribution.json_claims)
    text = with_lf(draft.body.removeprefix(BOM))
    for fault in draft.faults:
        # Reasoning in front of the frontmatter would hide it.
        hides = fault.rule == "reasoning-leaked" and text.lstrip().startswith("<think>")
        if hides or fault.rule in ("page-unreadable", "citation-malformed"):
            raise InvalidInput(f"{contribution.name}, line {(fault.place or (1, 1))[0]}: {fault.message}")
    return text, draft


def _check_meaning(meant: dict[tuple[str, frozenset[object]], str], found: set[tuple[str, frozenset[object]]]) -> None:
    """Refuse a merge in which a claim does not cite just what it did before: Markdown is read in context."""
    for (text, cited), name in meant.items():
        # An uncited line that ends in a colon is a claim or a lead-in, by what follows it.
        if (text, cited) not in found and (cited or not text.rstrip("*_").endswith((":", "："))):
            raise InvalidInput(
                f'{name}: merging would drop "{shorten(text)}", or change what it cites. Close any code fence, '
                "comment or <think> that a contribution leaves open, and name each file in its footnotes in full."
            )
    if gained := [text for text, cited in found if cited and (text, cited) not in meant]:
        raise InvalidInput(
            f'Merging would give "{shorten(min(gained))}" a citation that no contribution gives it. '
            "Put the same headings above it in each contribution."
        )
