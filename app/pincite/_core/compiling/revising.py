"""A page while it is being compiled: the sentences that stay, those that go, and those that are new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pincite._core.citing.marking import has_own_marker
from pincite._core.citing.passages import Passage
from pincite._core.compiling import layout
from pincite._core.compiling.groups import joined
from pincite._core.compiling.layout import DETAILS, DISAGREEMENTS, SUMMARY, Layout
from pincite._core.compiling.sentences import Cited, in_paragraphs, markers_for
from pincite._core.language.terms import words
from pincite._core.model.draft import Claim, Draft
from pincite._core.model.text import Text

_IN_A_SUMMARY = 2

Place = tuple[str, int, int]
"""A source's name, and a span of its current version."""


@dataclass(eq=False)
class Line:
    """A claim of the page as it will be."""

    claim: Claim
    places: list[Place]
    written: str
    """With its markers."""
    span: tuple[int, int] | None = None
    """Where it stands now. None if it is new."""
    section: str = DETAILS
    """Where a new one belongs."""
    can_move: bool = True
    """Its markers are its own, and cover no other claim."""
    is_settled: bool = False
    """It has been compared with every sentence that the page was given before."""

    @property
    def sources(self) -> set[str]:
        return {source for source, _, _ in self.places}

    def covers(self, sentence: Passage) -> bool:
        source, end = sentence.version.source, sentence.span.end
        return any(name == source and first < end <= last for name, first, last in self.places)


def places_of(support: Sequence[Passage]) -> list[Place]:
    return [(passage.version.source, passage.span.start, passage.span.end) for passage in support]


@dataclass
class Revising:
    page: Draft
    lines: list[Line] = field(default_factory=list)
    removed: list[Claim] = field(default_factory=list)
    _pairs: list[tuple[Line, Line]] = field(default_factory=list)
    _groups_before: list[list[Line]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._text, self._covered = Text(self.page.body), self.page.markers()
        self._wordings: set[tuple[str, ...]] = set()
        self._by_source: dict[str, list[Line]] = defaultdict(list)

    @property
    def added(self) -> list[Line]:
        return [line for line in self.lines if line.span is None]

    @property
    def has_changes(self) -> bool:
        is_cited_anew = any(line.span and line.written != self._written(line.claim) for line in self.lines)
        return bool(self.added or self.removed) or is_cited_anew or self._groups() != self._groups_before

    def keep(self, claim: Claim, places: list[Place]) -> None:
        """Keep a claim byte for byte."""
        can_move = has_own_marker(claim, self._text) and all(len(self._covered[each]) == 1 for each in claim.markers)
        can_move = can_move and not claim.lead_in
        self._add(Line(claim, places, self._written(claim), claim.span, can_move=can_move, is_settled=True))

    def cite_again(self, claim: Claim, support: Sequence[Passage]) -> None:
        """Keep a claim's words, with other citations."""
        written = layout.with_markers(self._written(claim), markers_for(support))
        self._add(Line(claim, places_of(support), written, claim.span, can_move=not claim.lead_in))

    def add(self, cited: Cited) -> Line | None:
        """Add a new sentence, unless the page has one with the same words."""
        if tuple(words(cited.claim.text)) in self._wordings:
            return None
        line = Line(cited.claim, places_of(cited.support), cited.written, section=cited.section)
        self._add(line)
        return line

    def _add(self, line: Line) -> None:
        self.lines.append(line)
        self._wordings.add(tuple(words(line.claim.text)))
        for source in line.sources:
            self._by_source[source].append(line)

    def _written(self, claim: Claim) -> str:
        return self.page.body[slice(*(claim.span or (0, 0)))]

    def citing(self, sentence: Passage) -> Iterator[Line]:
        return (line for line in self._by_source.get(sentence.version.source, ()) if line.covers(sentence))

    def carry_disagreements(self) -> None:
        """Keep each list of disagreeing claims that is whole. What is left of another must be compared anew."""
        by_place = {line.claim.place: line for line in self.lines if line.span and line.is_settled}
        for claims in _lists_of([claim for claim in self.page.claims if claim.heading == DISAGREEMENTS]):
            members = [by_place[claim.place] for claim in claims if claim.place in by_place]
            if len(members) == len(claims) > 1:
                self._groups_before.append(members)
                self._pairs += [(members[0], other) for other in members]
            else:
                for line in members:
                    line.is_settled = False

    def disagree(self, one: Line, other: Line) -> None:
        self._pairs.append((one, other))

    def _groups(self) -> list[list[Line]]:
        positions = {line: position for position, line in enumerate(self.lines)}
        pairs = [(positions[one], positions[other]) for one, other in self._pairs]
        return [[self.lines[position] for position in group] for group in joined(pairs)]

    def rivals(self) -> dict[str, set[str]]:
        """Return for each source the others with which it disagrees."""
        found: dict[str, set[str]] = {}
        for group in self._groups():
            sources = {source for line in group for source in line.sources}
            for line in group:
                for source in line.sources:
                    found.setdefault(source, set()).update(sources - line.sources)
        return found

    def laid_out(self) -> Layout:
        groups = self._groups()
        grouped = {line for group in groups for line in group}
        new_groups = [group for group in groups if group not in self._groups_before]
        strays = [line for line in self.lines if line.claim.heading == DISAGREEMENTS and line not in grouped]
        moved = {line for group in new_groups for line in group} | set(strays)

        laid = self._without(moved)
        homeless = [*strays, *(line for line in self.added if line not in grouped)]
        for section, own in _by_section(homeless, self._has_summary(moved)).items():
            for paragraph in in_paragraphs([line.written for line in own]):
                laid.add_paragraph(section, paragraph)
        for group in new_groups:
            laid.add_list(DISAGREEMENTS, [line.written for line in group])
        return laid

    def _without(self, moved: set[Line]) -> Layout:
        changes = [(claim.span, "") for claim in self.removed if claim.span]
        changes += [(line.span, "" if line in moved else line.written) for line in self.lines if line.span]
        return Layout(layout.replaced(self.page.body, changes))

    def _has_summary(self, moved: set[Line]) -> bool:
        staying = (line for line in self.lines if line.span and line not in moved)
        return any(line.claim.heading in (None, self.page.title) for line in staying)

    def is_kept_by(self, revised: Draft) -> bool:
        """Return whether each claim is still one, with what it cited. Markdown is read in context."""
        found = {(claim.text, tuple(marker.content for marker in claim.markers)) for claim in revised.claims}
        texts = {text for text, cited in found if cited}
        for line in self.lines:
            if line.span and line.written == self._written(line.claim):
                if (line.claim.text, tuple(marker.content for marker in line.claim.markers)) not in found:
                    return False
            elif line.claim.text not in texts:
                return False
        return True


def _lists_of(claims: Sequence[Claim]) -> Iterator[list[Claim]]:
    """Yield each run of claims that no empty line parts."""
    run: list[Claim] = []
    for claim in claims:
        if run and claim.place and run[-1].place and claim.place[0] > run[-1].place[0] + 1:
            yield run
            run = []
        run.append(claim)
    yield run


def _by_section(lines: Sequence[Line], has_summary: bool) -> dict[str, list[Line]]:
    """A page that has no summary gets the sentences that were meant for one, or else the first."""
    meant = [line for line in lines if line.section == SUMMARY] or lines[:1]
    summary = [] if has_summary else list(meant[:_IN_A_SUMMARY])
    sections = {SUMMARY: summary}
    for line in lines:
        if line not in summary:
            sections.setdefault(DETAILS if line.section == SUMMARY else line.section, []).append(line)
    return sections
