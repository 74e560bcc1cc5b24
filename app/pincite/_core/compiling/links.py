"""The links between compiled pages, and their index."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping

from pincite._core.compiling.layout import RELATED, Layout
from pincite._core.compiling.names import plain
from pincite._core.language.terms import words

INDEX = "index"

_MOST_RELATED, _LONGEST_TITLE = 8, 8
_MENTION, _SHARED_PASSAGE, _SHARED_SOURCE = 5, 3, 1
_LINK_LINE = re.compile(r"^- \[\[([^|\]\n]+)\|[^\]\n]*\]\]\n", re.MULTILINE)
_UNLINKABLE = re.compile(r"[\[\]|#^\\`<]")


def link_lines(slugs: Iterable[str], titles: Mapping[str, str]) -> list[str]:
    in_order = sorted(slugs, key=lambda slug: (titles[slug].casefold(), slug))
    return [f"- [[{slug}|{plain(titles[slug]) or slug}]]" for slug in in_order if not _UNLINKABLE.search(slug)]


class Neighbours:
    """Says which pages are related: those that a page names, and those that share its passages or its sources."""

    def __init__(self, titles: Mapping[str, str], passages: Mapping[str, Collection[tuple[str, int]]]) -> None:
        """`titles` has the pages that exist. `passages` has, by slug, each one's source and its place there."""
        self._titles, self._passages = titles, passages
        self._by_title = {tuple(words(title)): slug for slug, title in sorted(titles.items())}
        self._sharing: dict[Hashable, set[str]] = defaultdict(set)
        for slug in passages.keys() & titles.keys():
            for passage in passages[slug]:
                self._sharing[passage].add(slug)
                self._sharing[passage[0]].add(slug)

    def with_related(self, slug: str, markdown: str, sentences: str) -> str:
        layout = Layout(markdown)
        layout.remove(RELATED)
        if lines := link_lines(self._related(slug, sentences), self._titles):
            layout.add_paragraph(RELATED, lines)
        return layout.markdown()

    def _related(self, slug: str, sentences: str) -> list[str]:
        scores, said = Counter[str](), words(sentences)
        phrases = {tuple(said[at : at + size]) for at in range(len(said)) for size in range(1, _LONGEST_TITLE + 1)}
        scores.update({self._by_title[phrase]: _MENTION for phrase in phrases if phrase in self._by_title})
        for passage in self._passages.get(slug, ()):
            scores.update(dict.fromkeys(self._sharing[passage], _SHARED_PASSAGE))
        for source in {source for source, _ in self._passages.get(slug, ())}:
            scores.update(dict.fromkeys(self._sharing[source], _SHARED_SOURCE))
        del scores[slug]
        return sorted(scores, key=lambda other: (-scores[other], other))[:_MOST_RELATED]


def without_dead_links(markdown: str, live: Collection[str]) -> str:
    """Return a compiled page without its links to pages that are gone."""
    kept = _LINK_LINE.sub(lambda line: line[0] if line[1] in live else "", markdown)
    if kept == markdown:
        return markdown
    layout = Layout(kept)
    layout.drop_empty_sections()
    return layout.markdown()


def new_index(titles: Mapping[str, str]) -> str:
    return "\n".join(["# Index", "", *link_lines(titles, titles), ""])
