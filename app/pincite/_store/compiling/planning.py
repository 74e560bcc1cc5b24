"""What a run finds in the store, and which pages need work. It calls no model and writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

from pincite._core.compiling.readings import Confidence, Reading, Sentence, lowest
from pincite._core.model.names import is_hub
from pincite._store.database.transactions import Transaction
from pincite._store.gate import holds

Given = dict[str, list[str]]
"""By a source's id, the sorted digests of some of its sentences."""


class Source(BaseModel):
    id: str
    name: str
    version: int
    version_read: int | None
    reading: Reading | None
    unchanged: Reading | None = None
    """What still holds of `reading`, if this version could not be read."""

    @property
    def is_read(self) -> bool:
        return self.version == self.version_read

    def forget_unused(self) -> None:
        """Count the sentences in which no concept was found as unread."""
        passages = self.reading.passages if self.reading else []
        for passage in passages:
            if not all(sentence.concepts for sentence in passage):
                passage[:] = [sentence for sentence in passage if sentence.concepts]
                self.version_read = None


@dataclass
class Page:
    slug: str
    revision: int
    is_live: bool
    link_keys: list[str]
    title: str | None
    is_edited: bool
    """Some revision of it is not `compile`'s."""


@dataclass
class State:
    """How far a page has been written. migrations/versions/0024_compile.sql explains the columns."""

    slug: str
    given: Given = field(default_factory=dict)
    settled: str = ""
    is_emptied: bool = False
    draft_given: Given | None = None
    draft_settled: str | None = None
    has_landed: bool = False
    hold_id: int | None = None
    """That of its draft. Once it is read, only of one that a reviewer can still approve."""


@dataclass
class _Concept:
    name: str
    slug: str


@dataclass
class _Setback:
    slug: str
    label: str
    sources: list[str]


@dataclass
class Work:
    """A page, and all that bears on it."""

    slug: str
    page: Page | None
    state: State
    setbacks: str
    """A label for its stale and retracted citations. Empty if it has none."""
    setback_sources: set[str]
    """The ids of their sources."""
    passages: dict[str, dict[int, list[Sentence]]] = field(default_factory=dict)
    """By a source's id, and then by a passage's position there."""
    confidence: dict[str, Confidence] = field(default_factory=dict)
    names: Counter[str] = field(default_factory=Counter)

    @property
    def title(self) -> str:
        """Return the page's own, or else the name that most of its sentences were given."""
        if self.page and self.page.title:
            return self.page.title
        return min(self.names, key=lambda name: (-self.names[name], name), default=self.slug)

    @property
    def wanted(self) -> Given:
        return {
            source: sorted({sentence.digest for sentences in own.values() for sentence in sentences})
            for source, own in self.passages.items()
        }

    @property
    def is_waiting_for_review(self) -> bool:
        """Return whether a held draft has all that it needs."""
        state = self.state
        return state.hold_id is not None and (state.draft_given, state.draft_settled) == (self.wanted, self.setbacks)

    @property
    def sources_with_news(self) -> set[str]:
        """Return the ids of those that have new text for it, or whose citations have ceased to hold."""
        given = self.state.given
        with_new_text = {source for source, own in self.wanted.items() if set(own).difference(given.get(source, ()))}
        if self.setbacks == self.state.settled:
            return with_new_text
        return with_new_text | self.setback_sources

    @property
    def has_news(self) -> bool:
        return bool(self.sources_with_news)

    @property
    def was_archived_by_somebody(self) -> bool:
        return self.page is not None and not self.page.is_live and not self.state.is_emptied


def sources(tx: Transaction, wiki: int, again: bool) -> list[Source]:
    found = tx.fetch_all(Source, "compiling.sources", wiki=wiki)
    if again:
        for source in found:
            source.forget_unused()
    return found


def pages(tx: Transaction, wiki: int) -> dict[str, Page]:
    return {page.slug: page for page in tx.fetch_all(Page, "compiling.pages", wiki=wiki)}


def titles(stored: Mapping[str, Page]) -> dict[str, str]:
    """Return by slug the titles of the pages that can be linked to."""
    return {slug: page.title or slug for slug, page in stored.items() if page.is_live and not is_hub(slug)}


def concepts(tx: Transaction, wiki: int) -> dict[str, str]:
    """Return the slug for each name."""
    return {row.name: row.slug for row in tx.fetch_all(_Concept, "compiling.concepts", wiki=wiki)}


def all_work(tx: Transaction, wiki: int, live: list[Source]) -> list[Work]:
    """Return each page that a concept belongs to, or did."""
    stored, slugs, states = pages(tx, wiki), concepts(tx, wiki), {state.slug: state for state in _states(tx, wiki)}
    setbacks = {row.slug: row for row in tx.fetch_all(_Setback, "compiling.setbacks", wiki=wiki)}
    works = {}
    for slug in sorted({*slugs.values(), *states}):
        setback = setbacks.get(slug) or _Setback(slug, "", [])
        works[slug] = Work(slug, stored.get(slug), states.get(slug) or State(slug), setback.label, set(setback.sources))
    for source in live:
        if reading := source.reading if source.is_read else source.unchanged:
            _share_out(source.id, reading, slugs, works)
    return [work for work in works.values() if work.passages or work.slug in states]


def _share_out(source: str, reading: Reading, slugs: dict[str, str], works: dict[str, Work]) -> None:
    for position, passage in enumerate(reading.passages):
        for sentence in passage:
            by_page = defaultdict(list)
            for name in filter(slugs.__contains__, sentence.concepts):
                by_page[slugs[name]].append(name)
            for slug, names in by_page.items():
                work = works[slug]
                work.passages.setdefault(source, {}).setdefault(position, []).append(sentence)
                work.names.update(names)
                levels = [reading.confidence[name] for name in names]
                work.confidence[source] = lowest([*levels, work.confidence.get(source, "high")])


def _states(tx: Transaction, wiki: int) -> Iterator[State]:
    """Yield each page's state, after whatever has become of its last draft."""
    for state in tx.fetch_all(State, "compiling.states", wiki=wiki):
        held = holds.find(tx, wiki, state.hold_id) if state.hold_id else None
        if state.has_landed:
            state.given, state.settled, state.is_emptied = state.draft_given or {}, "", False
        elif held and held.state == "rejected":
            state.given, state.settled = state.draft_given or {}, state.draft_settled or ""
        if not held or held.state != "held" or held.outdated:
            state.hold_id = None
        yield state
