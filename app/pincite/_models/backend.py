"""What a judge needs of a model."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from pincite._core.model.judging import Failure, Pair

Outcome = int | Failure
"""A score, or why there is none."""


class Unavailable(Exception):
    """The model can judge nothing now, so the other pairs need not be tried."""

    def __init__(self, cause: str, seconds: float = 0) -> None:
        super().__init__(cause)
        self.seconds = seconds
        """How long to leave it alone, where finding out again would be slow."""


class Backend(Protocol):
    name: str
    identity: str
    """All but its name that its scores depend on."""
    window: int
    """The characters of evidence that it reads at once."""

    def statements(self, claim: str) -> list[str]:
        """Return the parts of a claim that it reads one by one."""

    def reads(self, pair: Pair) -> bool:
        """Return whether it knows the languages of the claim and the evidence."""

    def read(self, readings: Sequence[tuple[str, str]]) -> Iterable[Outcome]:
        """For each claim and window, in order."""
