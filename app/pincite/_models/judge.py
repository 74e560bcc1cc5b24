"""Scores claims against what they cite. Loading is cheap: a back end starts on first use."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from pincite._core.model.judging import LANGUAGE_UNREAD, PARTLY, SUPPORTED, Failure, Pair, Scored
from pincite._models.backend import Backend, Outcome, Unavailable
from pincite._models.chat import ModelSettings
from pincite._models.chat_judge import ChatBackend
from pincite._models.nli import NliBackend
from pincite._models.windows import MOST_WINDOWS, Windows

_BATCH = 32
_MULTILINGUAL_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
_TOO_LONG = Failure(
    f"the cited text is too long to read whole, and the {MOST_WINDOWS} likeliest parts of it do not support the claim "
    "(cite the lines that do)",
    lasting=True,
)


class Scores(list[int | None]):
    failure: str | None = None
    """Why the first None is None: a clause, to follow "because"."""


class Progress(Protocol):
    def __call__(self, items: Iterable[Outcome], label: str, total: int | None) -> Iterable[Outcome]: ...


@dataclass
class _Reading:
    claim: str
    windows: list[str]
    complete: bool
    best: int = 0
    failure: Failure | None = None

    def note(self, outcome: Outcome) -> None:
        if isinstance(outcome, Failure):
            self.failure, self.windows = outcome, []
        else:
            self.best = max(self.best, outcome)
            self.windows = [] if outcome == SUPPORTED else self.windows[1:]

    @property
    def outcome(self) -> Outcome:
        if self.best == SUPPORTED or (self.complete and not self.failure):
            return self.best
        return self.failure or _TOO_LONG


class Judge:
    """Safe to share between threads."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self.name = backend, backend.name
        how = f"{backend.identity}\0{backend.window}\0{MOST_WINDOWS}".encode(errors="surrogatepass")
        self.identity = f"{self.name}@{hashlib.sha256(how).hexdigest()[:12]}"
        """Equal for two judges that give the same scores."""
        self._rest = 0.0, ""

    def score(self, pairs: Iterable[Pair]) -> Scores:
        """0 unsupported, 1 partly, 2 supported, and None where it failed."""
        outcomes = list(self._outcomes(pairs))
        scores = Scores(outcome if isinstance(outcome, int) else None for outcome in outcomes)
        scores.failure = next((outcome.cause for outcome in outcomes if isinstance(outcome, Failure)), None)
        return scores

    def score_new(
        self,
        pairs: Iterable[Pair],
        known: Mapping[str, int],
        keep: Callable[[dict[str, int]], None],
        progress: Progress | None = None,
    ) -> Scored:
        """Judges what is not `known`, and hands `keep` the scores as they come, so that a run cut short is not lost."""
        distinct = {pair.digest: pair for pair in pairs}
        scored = Scored({digest: known[digest] for digest in distinct if digest in known})
        scored.cached = len(scored.scores)
        new = [pair for digest, pair in distinct.items() if digest not in known]
        outcomes = progress(self._outcomes(new), "Claims", len(new)) if progress else self._outcomes(new)
        unkept: dict[str, int] = {}
        for done, (pair, outcome) in enumerate(zip(new, outcomes, strict=True), 1):
            if isinstance(outcome, int):
                scored.scores[pair.digest] = unkept[pair.digest] = outcome
                scored.new += 1
            else:
                scored.failures[pair.digest] = outcome
            if unkept and (done % _BATCH == 0 or done == len(new)):
                keep(unkept)
                unkept = {}
        return scored

    def _outcomes(self, pairs: Iterable[Pair]) -> Iterator[Outcome]:
        windows, remaining = Windows(self._backend.window), iter(pairs)
        until, cause = self._rest
        down = cause if time.monotonic() < until else None
        while batch := list(islice(remaining, _BATCH)):
            if down:
                yield from [Failure(down)] * len(batch)
                continue
            readings = [self._readings_of(pair, windows) for pair in batch]
            down = self._read([reading for own in readings for reading in own])
            yield from (_combined([reading.outcome for reading in own]) for own in readings)

    def _readings_of(self, pair: Pair, windows: Windows) -> list[_Reading]:
        if not self._backend.reads(pair):
            cause = f"{self.name} reads only English (for other languages, set PINCITE_JUDGE={_MULTILINGUAL_MODEL})"
            return [_Reading(pair.claim, [], False, failure=Failure(cause, lasting=True, reason=LANGUAGE_UNREAD))]
        statements = self._backend.statements(pair.claim)
        return [_Reading(statement, *windows.of(statement, pair.evidence)) for statement in statements]

    def _read(self, readings: Sequence[_Reading]) -> str | None:
        """A window of each at a time, until one supports its claim. Returns the cause if the back end went down."""
        while unsettled := [reading for reading in readings if reading.windows]:
            try:
                outcomes = self._backend.read([(reading.claim, reading.windows[0]) for reading in unsettled])
                for reading, outcome in zip(unsettled, outcomes, strict=True):
                    reading.note(outcome)
            except Unavailable as error:
                for reading in readings:
                    if reading.windows:
                        reading.note(Failure(str(error)))
                self._rest = time.monotonic() + error.seconds, str(error)
                return str(error)
        return None


def _combined(outcomes: Sequence[Outcome]) -> Outcome:
    """Return a claim's outcome from those of its statements. It is supported only if they all are."""
    if failures := [outcome for outcome in outcomes if isinstance(outcome, Failure)]:
        return min(failures, key=lambda failure: failure.lasting)
    scores = {outcome for outcome in outcomes if isinstance(outcome, int)}
    return scores.pop() if len(scores) == 1 else PARTLY


def load(settings: ModelSettings) -> Judge:
    return Judge(ChatBackend(settings) if settings.url else NliBackend(settings.model))
