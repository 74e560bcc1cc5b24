"""What stands beside a document: its citations, numbered, and the source behind the one that is open."""

from dataclasses import dataclass, field

from pincite._core.model.text import Layout, Text
from pincite._core.retraction.erasure import Erased
from pincite._core.staleness.indexed_text import IndexedText
from pincite._core.staleness.similar_lines import then_and_now
from pincite._schemas import replies
from pincite._store.sources import sources
from pincite._web import diffs, excerpts
from pincite._web.visit import Visit


@dataclass
class Note:
    number: int
    citation: replies.Citation
    claims: dict[int, replies.Claim] = field(default_factory=dict)
    """By position. None for a pin."""
    routes: dict[tuple[str, ...], None] = field(default_factory=dict)
    """The paths of edges that it came through."""


class Notes:
    def __init__(self, claims: list[replies.Claim], pins: list[replies.Citation]) -> None:
        self._notes: dict[object, Note] = {}
        self.of_claim: list[list[Note]] = []
        for position, claim in enumerate(claims):
            own = {note.number: note for note in map(self._note, claim.citations)}
            for note in own.values():
                note.claims[position] = claim
            self.of_claim.append(list(own.values()))
        for pin in pins:
            self._note(pin)
        self.all = list(self._notes.values())

    def _note(self, cited: replies.Citation) -> Note:
        note = self._notes.setdefault((cited.ref, cited.status), Note(len(self._notes) + 1, cited))
        if cited.edge_path:
            note.routes[tuple(cited.edge_path)] = None
        return note


@dataclass
class Opened:
    note: Note
    source: replies.Source | None = None
    """None if it has been erased, or is an excerpt that an app supplied."""
    excerpt: excerpts.Excerpt | None = None
    words: tuple[diffs.Pieces, diffs.Pieces] | None = None
    """For a stale span: its text, and what is most like it now."""


def open_note(visit: Visit, note: Note) -> Opened:
    cited = note.citation
    if cited.supplied_by_app:
        return Opened(note)
    try:
        source = sources.get(visit.store, visit.caller, visit.wiki, cited.renamed_to or cited.source_id, cited.version)
    except Erased:
        return Opened(note)
    span = cited.span if cited.quote is not None else None
    size = excerpts.ABOVE_A_PICTURE if excerpts.is_drawn(source) else excerpts.BESIDE
    excerpt = excerpts.excerpt(excerpts.text_of(source), size, (span.start, span.end) if span else None)
    opened = Opened(note, source, excerpt)
    if cited.cause == "changed" and span and source.version != source.current_version:
        now = sources.get(visit.store, visit.caller, visit.wiki, source.id, source.current_version)
        if texts := then_and_now(_indexed(source), span, _indexed(now), excerpts.FULL.characters):
            opened.words = diffs.by_words(*texts)
    return opened


def _indexed(source: replies.Source) -> IndexedText:
    layout = Layout(source.extractor, tuple(source.pages), headings=tuple(source.headings))
    return IndexedText(source.id, Text(source.text, layout), source.media_type)
