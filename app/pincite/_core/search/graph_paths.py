"""Paths through a graph, shortest first. None visits a node twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pincite._core.model import limits
from pincite._core.model.errors import TooLarge


class Step(NamedTuple):
    start: str
    edge: int
    end: str


def distances(pairs: Iterable[tuple[str, str]], origin: str) -> dict[str, int]:
    following = defaultdict(list)
    for node, other in pairs:
        following[node].append(other)
    found, queue = {origin: 0}, [origin]
    for node in queue:
        for other in following[node]:
            if other not in found:
                found[other] = found[node] + 1
                queue.append(other)
    return found


def on_the_way(steps: list[Step], start: str, end: str, depth: int) -> list[Step]:
    """Return the steps that a walk of at most `depth` could take."""
    behind = distances(((step.start, step.end) for step in steps), start)
    ahead = distances(((step.end, step.start) for step in steps), end)
    return [step for step in steps if behind.get(step.start, depth) + 1 + ahead.get(step.end, depth) <= depth]


def paths(steps: list[Step], start: str, end: str, depth: int) -> Iterator[list[Step]]:
    """Yield each path. Raise `TooLarge` if finding the next would take too long, as it can in a dense graph."""
    ahead = distances(((step.end, step.start) for step in steps), end)
    leaving = defaultdict(list)
    for step in sorted(steps, key=lambda step: step.edge):
        leaving[step.start].append(step)
    effort = 0

    def extend(path: list[Step], seen: set[str], node: str, left: int) -> Iterator[list[Step]]:
        nonlocal effort
        effort += len(leaving[node])
        if effort > 10 * limits.PATH_EDGES:
            raise TooLarge("The search for paths", 10 * limits.PATH_EDGES, "steps")
        for step in leaving[node]:
            if step.end == end:
                if left == 1:
                    yield [*path, step]
            elif step.end not in seen and ahead.get(step.end, left) < left:
                yield from extend([*path, step], seen | {step.end}, step.end, left - 1)

    for length in range(1, depth + 1):
        yield from extend([], {start}, start, length)
