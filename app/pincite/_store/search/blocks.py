"""A term's postings, packed: gaps between entry ids, frequencies and lengths, each as narrow as it fits."""

import struct
from collections.abc import Iterable
from itertools import chain
from operator import sub
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
_TYPES = [np.dtype(f"<u{size}") for size in (1, 2, 4, 8)]
_FEW = 16  # as most terms have; NumPy takes longer to start than Python does to pack them
_HEADER = 9  # the first entry id, and two bits for each column's width


class Postings(NamedTuple):
    entries: Integers
    frequencies: NDArray[np.integer]
    lengths: NDArray[np.integer]

    @classmethod
    def of(cls, rows: list[tuple[int, int, int]]) -> "Postings":
        return cls(*np.array(rows, dtype=np.int64).reshape(-1, 3).T)

    @classmethod
    def joined(cls, parts: list["Postings"]) -> "Postings":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def without(self, dead: Integers) -> "Postings":
        """Return these postings less those of the `dead` entries, which must be sorted."""
        if not len(dead):
            return self
        alive = dead.take(np.searchsorted(dead, self.entries), mode="clip") != self.entries
        return Postings(self.entries[alive], self.frequencies[alive], self.lengths[alive])


def _header(first: int, most: Iterable[int]) -> tuple[bytes, list[int]]:
    """Return a block's header, and each column's width as an index into `_TYPES`, given its largest value."""
    extra_bytes = [(max(value, 1).bit_length() - 1) // 8 for value in most]
    widths = [extra.bit_length() for extra in extra_bytes]
    return first.to_bytes(8, "little") + bytes([widths[0] | widths[1] << 2 | widths[2] << 4]), widths


def _pack_few(postings: Postings) -> bytes:
    entries, *rest = zip(*sorted(zip(*(column.tolist() for column in postings), strict=True)), strict=True)
    columns = [0, *map(sub, entries[1:], entries)], *rest
    header, widths = _header(entries[0], map(max, columns))
    layout = "".join("BHIQ"[width] * len(entries) for width in widths)
    return header + struct.pack(f"<{layout}", *chain(*columns))


def pack(postings: Postings) -> bytes:
    if len(postings.entries) <= _FEW:
        return _pack_few(postings)
    order = np.argsort(postings.entries, kind="stable")
    entries = postings.entries[order]
    gaps = entries - entries[0]
    gaps[1:] = entries[1:] - entries[:-1]
    columns = gaps, postings.frequencies[order], postings.lengths[order]
    header, widths = _header(int(entries[0]), (int(column.max()) for column in columns))
    return header + b"".join(column.astype(_TYPES[w]).tobytes() for column, w in zip(columns, widths, strict=True))


def unpack(block: bytes | memoryview) -> Postings:
    types = [_TYPES[block[8] >> shift & 3] for shift in (0, 2, 4)]
    count = (len(block) - _HEADER) // sum(kind.itemsize for kind in types)
    columns, offset = [], _HEADER
    for kind in types:
        columns.append(np.frombuffer(block, kind, count, offset))
        offset += count * kind.itemsize
    entries = columns[0].cumsum(dtype=np.int64)
    entries += int.from_bytes(block[:8], "little")
    return Postings(entries, columns[1], columns[2])
