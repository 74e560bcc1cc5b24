"""BM25 in plain tables.

Writers only add rows of their own, so none waits for another over a common word. A small write adds its entries to
`fresh_entries`, a large one adds a segment of packed blocks, and a removal adds to `dead_entries`. A query reads all
three, so its scores are exact whether or not `merge` has tidied up.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, islice, pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from pincite._store.database.connections import Transaction, as_json
from pincite._store.search.blocks import Integers, Postings, pack, unpack

K1, B = 1.2, 0.75
SEGMENT_ENTRIES = 128
"""Fewer than this are not worth a segment of their own."""

_EVERY_ENTRY = ""  # a term that no text has, whose block lists the whole segment
_FAN_IN = 4
_RUN_BYTES = 1_900  # four to a page
_RUNS_AT_ONCE = 200

Counted = tuple[int, Counter[str]]
"""An entry's id, and how often it has each term."""


def add(tx: Transaction, wiki: int, entries: Sequence[Counted]) -> None:
    if len(entries) >= SEGMENT_ENTRIES:
        _add_segment(tx, wiki, _invert(entries))
    else:
        rows = [
            {"entry_id": entry, "length": counts.total(), "terms": list(counts), "frequencies": list(counts.values())}
            for entry, counts in entries
        ]
        tx.run("keywords.add_fresh", wiki=wiki, rows=as_json(rows))


def _invert(entries: Iterable[Counted]) -> Iterator[tuple[str, Postings]]:
    rows: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for entry, counts in entries:
        length = counts.total()
        rows[_EVERY_ENTRY].append((entry, 1, length))
        for term, frequency in counts.items():
            rows[term].append((entry, frequency, length))
    return ((term, Postings.of(rows[term])) for term in sorted(rows))


def _add_segment(tx: Transaction, wiki: int, terms: Iterator[tuple[str, Postings]]) -> None:
    """`terms` is in order, so it starts with `_EVERY_ENTRY` unless there is no entry at all."""
    if not (first := next(terms, None)):
        return
    size = {"entries": len(first[1].entries), "length": int(first[1].lengths.sum())}
    segment = tx.one("keywords.add_segment", wiki=wiki, **size).segment
    runs = _runs((term, pack(postings)) for term, postings in chain([first], terms))
    while batch := list(islice(runs, _RUNS_AT_ONCE)):
        heads = [{"terms": list(run), "offsets": list(accumulate(map(len, run.values()), initial=0))} for run in batch]
        blocks = [b"".join(run.values()) for run in batch]
        tx.run("keywords.add_runs", wiki=wiki, segment=segment, runs=as_json(heads), blocks=blocks)


def _runs(blocks: Iterable[tuple[str, bytes]]) -> Iterator[dict[str, bytes]]:
    run, size = dict[str, bytes](), 0
    for term, block in blocks:
        more = len(term.encode()) + len(block) + 10
        if run and size + more > _RUN_BYTES:
            yield run
            run, size = {}, 0
        run[term], size = block, size + more
    yield run


def _ids(packed: bytes | None) -> Integers:
    return np.sort(np.frombuffer(packed or b"", ">i8").astype(np.int64))


class Index:
    """What one statement saw of some terms."""

    def __init__(self, tx: Transaction, wiki: int, terms: list[str]) -> None:
        row = tx.one_in_binary("keywords.read", wiki=wiki, terms=terms)
        self.size, self._length = int(row.entries), int(row.length)
        parts: dict[str, list[Postings]] = defaultdict(list)
        offset, packed = 0, memoryview(row.blocks or b"")
        for term, size in zip(row.terms or (), row.sizes or (), strict=True):
            parts[term].append(unpack(packed[offset : offset + size]))
            offset += size
        for term, rows in (row.fresh or {}).items():
            parts[term].append(Postings.of(rows))
        dead = _ids(row.dead)
        self.postings = {term: Postings.joined(found).without(dead) for term, found in sorted(parts.items())}

    def scores(self, query: Counter[str]) -> tuple[Integers, NDArray[np.float64]]:
        """Okapi BM25 with Lucene's idf, which is never negative, for every entry that has a term."""
        found = [(term, postings) for term, postings in self.postings.items() if len(postings.entries)]
        if not found:
            return np.empty(0, np.int64), np.empty(0)
        first = min(postings.entries.min() for _, postings in found)
        spread = max(postings.entries.max() for _, postings in found) - first + 1
        # One place for each id, unless they are so far apart that sorting them is cheaper.
        sparse = spread > 50 * sum(len(postings.entries) for _, postings in found)
        ids = np.unique(np.concatenate([postings.entries for _, postings in found])) if sparse else None
        totals = np.zeros(spread if ids is None else len(ids))
        for term, (entries, frequencies, lengths) in found:
            idf = math.log(1 + (self.size - len(entries) + 0.5) / (len(entries) + 0.5))
            share = lengths * (K1 * B * self.size / self._length)
            share += K1 * (1 - B)
            share += frequencies
            np.divide(frequencies, share, out=share)
            share *= query[term] * (K1 + 1) * idf
            np.add.at(totals, entries - first if ids is None else np.searchsorted(ids, entries), share)
        if ids is not None:
            return ids, totals
        places = np.flatnonzero(totals > 0)
        return places + first, totals[places]


def merge(tx: Transaction, wiki: int) -> bool:
    """One step of tidying. False if none is due, or another process is at it."""
    if not tx.one("keywords.try_lock", wiki=wiki).locked:
        return False
    state = tx.one("keywords.state", wiki=wiki)
    dead, sizes = _ids(state.dead), {int(segment): size for segment, size in (state.segments or {}).items()}
    crowded_with_dead = len(dead) > max(SEGMENT_ENTRIES, sum(sizes.values()) // 50)
    if state.fresh >= SEGMENT_ENTRIES or (state.fresh and crowded_with_dead):
        rows = tx.all("keywords.take_fresh", wiki=wiki)
        gone = set(dead.tolist()) & {row.entry_id for row in rows}
        kept = (row for row in rows if row.entry_id not in gone)
        _add_segment(
            tx, wiki, _invert((r.entry_id, Counter(dict(zip(r.terms, r.frequencies, strict=True)))) for r in kept)
        )
        tx.run("keywords.forget_dead", wiki=wiki, entries=list(gone))
        return True
    chosen = list(sizes) if crowded_with_dead else _due(sizes)
    if chosen:
        _add_segment(tx, wiki, _merged(tx, wiki, chosen, dead))
        tx.run("keywords.drop_segments", wiki=wiki, segments=chosen)
    return bool(chosen)


def purge(tx: Transaction, wiki: int) -> None:
    """Leaves no term of any removed entry. The caller holds the lock of a merge."""
    tx.run("keywords.forget_dead_fresh", wiki=wiki)
    state = tx.one("keywords.state", wiki=wiki)
    segments = [int(segment) for segment in state.segments or ()]
    _add_segment(tx, wiki, _merged(tx, wiki, segments, _ids(state.dead)))
    tx.run("keywords.drop_segments", wiki=wiki, segments=segments)


def _due(sizes: dict[int, int]) -> list[int]:
    """The smallest segments, once enough of them outweigh the next. So an entry is rewritten a few times in all."""
    ordered = sorted(sizes, key=sizes.__getitem__)
    for count in range(len(ordered), _FAN_IN - 1, -1):
        if sum(sizes[segment] for segment in ordered[: count - 1]) >= sizes[ordered[count - 1]]:
            return ordered[:count]
    return []


def _blocks(tx: Transaction, wiki: int, segment: int) -> Iterator[tuple[str, bytes]]:
    start = ""
    while runs := tx.all("keywords.runs", wiki=wiki, segment=segment, start=start, limit=_RUNS_AT_ONCE):
        for run in runs:
            yield from zip(run.terms, (run.blocks[a:b] for a, b in pairwise(run.offsets)), strict=True)
        start = runs[-1].first_term + "\1"


def _merged(tx: Transaction, wiki: int, segments: list[int], dead: Integers) -> Iterator[tuple[str, Postings]]:
    in_order = heapq.merge(*(_blocks(tx, wiki, segment) for segment in segments), key=itemgetter(0))
    for term, blocks in groupby(in_order, itemgetter(0)):
        postings = Postings.joined([unpack(block) for _, block in blocks])
        if term == _EVERY_ENTRY:
            tx.run("keywords.forget_dead", wiki=wiki, entries=np.intersect1d(dead, postings.entries).tolist())
        if len((postings := postings.without(dead)).entries):
            yield term, postings
