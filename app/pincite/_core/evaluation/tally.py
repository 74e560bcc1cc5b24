"""Counts a wiki's paragraphs, citations, claims and deductions, a page at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pincite._core import contracts
from pincite._core.contracts import Contract
from pincite._core.evaluation import health
from pincite._core.evaluation.markers import count_marker, ignored_markers
from pincite._core.evaluation.sample import Sample
from pincite._core.locating.locators import Locating
from pincite._core.markdown.frontmatter import Frontmatter, Unreadable, body_start
from pincite._core.markdown.provenance import read_provenance
from pincite._core.markdown.wikilinks import link_targets, page_keys
from pincite._core.model.draft import Draft, Place
from pincite._core.model.evidence import Evidence
from pincite._core.model.names import is_hub, link_keys
from pincite._core.model.text import BOM, with_lf
from pincite._core.model.verdict import Verdict


@dataclass
class Counts:
    pages: int = 0
    prose_paragraphs: int = 0
    cited_paragraphs: int = 0
    citations: int = 0
    valid_citations: int = 0
    ranged_citations: int = 0
    sources: int = 0
    cited_sources: int = 0
    claims: int = 0
    verified_claims: int = 0


@dataclass(frozen=True)
class Deduction:
    kind: str
    points: int
    page: str
    line: int | None = None


@dataclass
class Tally:
    contract: Contract
    sources: set[str]
    sample: Sample | None = None
    counts: Counts = field(default_factory=Counts)
    deductions: list[Deduction] = field(default_factory=list)
    uncited_sources: list[str] = field(default_factory=list)
    source_warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    _cited: set[str] = field(default_factory=set)
    _titles: dict[str, list[str]] = field(default_factory=dict)
    _keys: set[str] = field(default_factory=set)
    _links: list[tuple[str, str, Place]] = field(default_factory=list)

    def add(self, draft: Draft, verdict: Verdict, evidence: Evidence, verified_claims: int) -> None:
        slug, text = draft.slug or "", with_lf(draft.body.removeprefix(BOM))
        self.counts.pages += 1
        self.counts.claims += len(draft.claims)
        self.counts.verified_claims += verified_claims
        self._keys.update(page_keys(draft))
        self._links += [(slug, link, place) for link, place in draft.wikilinks]
        if self.sample:
            self.sample.offer(draft, verdict, evidence)
        if not draft.readable:
            self.notices.append(f"{slug} cannot be read, or only in part. `pincite lint` says why.")
        try:
            frontmatter = Frontmatter(text)
        except Unreadable:
            frontmatter = Frontmatter()
        start = body_start(text)
        # What llmwiki brings in from another wiki cites that wiki's sources, and is not held to these.
        foreign = "imported" in frontmatter.texts("provenancestate")
        uncited = self._count_citations(draft, evidence, text, start, foreign)
        kinds = list(health.declared(frontmatter, read_provenance(text[:start])))
        if any(citation.binding.status == "stale" for citation in verdict.citations):
            kinds.append("stale-page")
        if self.contract.name == contracts.DEFAULT and not is_hub(slug):
            kinds += health.out_of_form(frontmatter, text[start:], len(draft.wikilinks), uncited)
        self._deduct(kinds, slug)
        for title in frontmatter.texts("title")[:1]:
            self._titles.setdefault(title.strip().lower(), []).append(slug)

    def _count_citations(self, draft: Draft, evidence: Evidence, text: str, start: int, foreign: bool) -> int:
        """Count the page's citations and paragraphs. Return how many prose paragraphs have no marker."""
        slug, locating = draft.slug or "", Locating(draft, evidence, self.contract, ())
        lines = _paragraphs(text, start, prose=not is_hub(slug))
        read = ((marker, locating.of(marker)) for marker in draft.markers())
        marked, cited = set[int | None](), set[int]()
        for real, markers in ((True, read), (False, ignored_markers(draft, text, start, self.sources))):
            for marker, located in markers:
                if marker.pin or marker.place is None or marker.place[0] not in lines:
                    continue
                counted, paragraph = count_marker(marker, located, evidence, self.sources), lines[marker.place[0]]
                marked.add(paragraph)
                if real:
                    self._deduct(["broken-citation"] * (0 if foreign else counted.broken), slug, marker.place[0])
                    self._deduct(["malformed-claim-citation"] * counted.malformed, slug, marker.place[0])
                if paragraph and counted.citations:
                    cited.add(paragraph)
                    self.counts.citations += counted.citations
                    self.counts.valid_citations += len(counted.existing)
                    self.counts.ranged_citations += counted.ranged
                    self._cited.update(counted.existing)
        prose = set(lines.values()) - {None}
        self.counts.prose_paragraphs += len(prose)
        self.counts.cited_paragraphs += len(cited)
        return len(prose - marked)

    def _deduct(self, kinds: Iterable[str], slug: str, line: int | None = None) -> None:
        self.deductions += [Deduction(kind, health.cost(kind), slug, line) for kind in kinds]

    def add_held(self, slugs: set[str]) -> None:
        """Note the pages that await review. They are not measured, and a link to one is not broken."""
        self._keys.update(key for slug in slugs for key in link_keys(slug, ()))
        if slugs:
            self.notices.append(f"Drafts that await review ({len(slugs):,}) are not measured.")

    def close(self, companions: Iterable[str]) -> None:
        """Count what needs every page. `companions` are the paths of index.md and the like, which a link may name."""
        self._deduct_broken_links(companions)
        for slug in (slug for slugs in self._titles.values() if len(slugs) > 1 for slug in slugs):
            self._deduct(["duplicate-concept"], slug)
        self.deductions.sort(key=lambda deduction: (deduction.page, deduction.line or 0, deduction.kind))
        stored = {source for source in self.sources if not source.startswith(("http://", "https://"))}
        self.uncited_sources = sorted(stored - self._cited)
        self.counts.sources, self.counts.cited_sources = len(stored), len(stored & self._cited)

    def _deduct_broken_links(self, companions: Iterable[str]) -> None:
        names = (path.lower().rpartition("/")[2] for path in companions)
        self._keys |= {name.removesuffix(".md") for name in names if name.endswith(".md")}
        for slug, link, (line, _) in self._links:
            if (keys := link_targets(link)) and self._keys.isdisjoint(keys):
                self._deduct(["broken-wikilink"], slug, line)


def _paragraphs(text: str, start: int, prose: bool) -> dict[int, int | None]:
    """Map each line of the body with text on it to its paragraph's first line, if that starts with a letter."""
    paragraphs: dict[int, int | None] = {}
    for number, line in enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1):
        if line := line.strip():
            paragraphs[number] = paragraphs.get(number - 1, number if prose and line[0].isalpha() else None)
    return paragraphs
