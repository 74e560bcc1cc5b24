"""A source as `compile` has read it: its sentences, and the concepts that each bears on.

A sentence is known by a digest of its words and its setting, so it is the same sentence wherever a new version has it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, TypeVar

from pincite._core.citing.candidates import Candidate, candidates_in
from pincite._core.citing.passages import Passage
from pincite._core.compiling.names import has_numbers_of
from pincite._core.judging.cited_text import setting_of, text_of
from pincite._core.locating.context import Outline
from pincite._core.model.evidence import Version
from pincite._core.search.passages import passages, wording_of

Confidence = Literal["low", "medium", "high"]
CONFIDENCES: tuple[Confidence, ...] = ("low", "medium", "high")

_DIGEST_CHARS = 16
_Item = TypeVar("_Item")


@dataclass
class Sentence:
    """Or a row, or a line of code."""

    start: int
    end: int
    digest: str
    concepts: list[str] = field(default_factory=list)

    def within(self, version: Version) -> Passage:
        return Passage(version, version.text.span(self.start, self.end))


@dataclass
class Reading:
    passages: list[list[Sentence]] = field(default_factory=list)
    confidence: dict[str, Confidence] = field(default_factory=dict)
    """For each concept that the source has."""
    skipped: str | None = None
    """Why no page can rest on it."""


def cut(version: Version, language: str) -> list[list[Sentence]]:
    """Return all a version's sentences, in passages that each stand under one heading."""
    outline, found = version.derived(Outline), []

    def headings(candidate: Candidate) -> list[str]:
        return list(outline.headings_over(candidate.passage.span))

    for span in passages(outline):
        for _, candidates in groupby(candidates_in(Passage(version, span), language), headings):
            found.append([_sentence(candidate.passage) for candidate in candidates])
    return found


def _sentence(passage: Passage) -> Sentence:
    digest = wording_of(setting_of(passage.version, passage.span), passage.text)
    return Sentence(passage.span.start, passage.span.end, digest[:_DIGEST_CHARS])


def as_passage(version: Version, sentences: Sequence[Sentence]) -> Passage:
    return Passage(version, version.text.span(sentences[0].start, sentences[-1].end))


def as_evidence(passage: Passage) -> dict[str, object]:
    """Return a passage as a model is shown it. That is how the judge will read it."""
    version, span = passage.version, passage.span
    context = setting_of(version, span).removesuffix(": ")
    return {"source": version.source, "context": context, "text": text_of(version, span)}


def in_parts(items: Sequence[_Item], sizes: Sequence[int], most: int) -> Iterator[list[_Item]]:
    """Yield the items in order, in parts whose sizes add up to at most `most`, unless one alone is larger."""
    part: list[_Item] = []
    total = 0
    for item, size in zip(items, sizes, strict=True):
        if part and total + size > most:
            yield part
            part, total = [], 0
        part.append(item)
        total += size
    if part:
        yield part


def size_of(passage: Passage) -> int:
    """Return the bytes that it takes in a prompt, which follow tokens more closely than characters do."""
    return len(str(as_evidence(passage)).encode())


class Rereading:
    """A version's reading, made from the last one. Only the passages that have a new sentence need a model."""

    def __init__(self, version: Version, language: str, earlier: Reading) -> None:
        self._passages = cut(version, language)
        self._known = {sentence.digest: sentence.concepts for passage in earlier.passages for sentence in passage}
        self._confidence = dict(earlier.confidence)
        self.unread = [passage for passage in self._passages if any(s.digest not in self._known for s in passage)]
        for passage in self._passages:
            # A sentence that was reworded most likely belongs where its neighbours do.
            names = {name for sentence in passage for name in self._known.get(sentence.digest, ())}
            of_neighbours = sorted(name for name in names if _can_name(name, as_passage(version, passage)))
            for sentence in passage:
                sentence.concepts = list(self._known.get(sentence.digest, of_neighbours))

    def add(self, passage: Sequence[Sentence], concepts: Mapping[str, Confidence]) -> None:
        """Give the new sentences of a passage these concepts. The others keep theirs, so that no page is disturbed."""
        for sentence in passage:
            if sentence.digest not in self._known:
                sentence.concepts = sorted({*sentence.concepts, *concepts})
        for name, confidence in concepts.items():
            self._confidence[name] = lowest([confidence, self._confidence.get(name, confidence)])

    @property
    def reading(self) -> Reading:
        names = {name for passage in self._passages for sentence in passage for name in sentence.concepts}
        return Reading(self._passages, {name: self._confidence[name] for name in sorted(names)})

    @property
    def unchanged(self) -> Reading:
        """Return what the last reading tells of this version. Its new sentences have no concept."""
        passages = [
            [replace(sentence, concepts=self._known.get(sentence.digest, [])) for sentence in passage]
            for passage in self._passages
        ]
        return Reading(passages, self._confidence)


def _can_name(name: str, passage: Passage) -> bool:
    return not any(map(str.isdigit, name)) or has_numbers_of(str(as_evidence(passage)), name)


def lowest(confidences: Sequence[Confidence]) -> Confidence:
    return min(confidences, key=CONFIDENCES.index)
