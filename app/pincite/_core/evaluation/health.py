"""What the health score deducts for. The kinds have llmwiki's names, and are not pincite's rules."""

from collections.abc import Iterator

from pincite._core.markdown.frontmatter import Frontmatter
from pincite._core.markdown.provenance import LOW, Provenance

_COSTS = {"broken-citation": 4, "broken-wikilink": 4, "duplicate-concept": 4, "contradicted-page": 2}
_FEWEST_LINKS = {"entity": 1, "comparison": 2, "overview": 3}
_SHORTEST_BODY = 50
_MOST_UNCITED_PARAGRAPHS = 2


def cost(kind: str) -> int:
    return _COSTS.get(kind, 1)


def declared(frontmatter: Frontmatter, provenance: Provenance) -> Iterator[str]:
    """Yield the deductions for what a page admits of itself."""
    if provenance.contradicted_by:
        yield "contradicted-page"
    if provenance.confidence is not None and provenance.confidence < LOW:
        yield "low-confidence"
    if "true" in map(str.lower, frontmatter.texts("orphaned")):
        yield "orphaned-page"


def out_of_form(frontmatter: Frontmatter, body: str, links: int, uncited_paragraphs: int) -> Iterator[str]:
    """Yield the deductions for where a page falls short of what the llmwiki format asks."""
    if not any(entry.text is None or entry.text.strip() for entry in frontmatter.entries("summary")):
        yield "missing-summary"
    if frontmatter.texts("title") and len(body.strip()) < _SHORTEST_BODY:
        yield "empty-page"
    if uncited_paragraphs > _MOST_UNCITED_PARAGRAPHS:
        yield "excess-inferred-paragraphs"
    if any(links < _FEWEST_LINKS.get(kind, 0) for kind in frontmatter.texts("kind")):
        yield "schema-cross-link-minimum"
