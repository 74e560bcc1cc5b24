"""How a graph multiplies large matrices in 8-bit integers, which is quicker and takes a quarter of the memory.

Plain rounding ruins these models, because a few activations are far larger than the rest and leave the others no
levels. So weights and activations are first turned by the same orthogonal matrix. That spreads each large value over a
block of its neighbours, and leaves every product as it was. Each token, and each output, then has a step of its own.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

BLOCK = 64
ZERO_LEVEL = np.uint8(128)
ACTIVATION_STEP = np.float32(1 / 127)
# A processor without VNNI adds two products in 16 bits, and 2 * 255 * 64 is the most that fits.
_LARGEST_WEIGHT = 64


@cache
def rotation() -> NDArray[np.float32]:
    """Return a Hadamard matrix, scaled so that it keeps lengths."""
    matrix = np.ones((1, 1))
    while len(matrix) < BLOCK:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return np.asarray(matrix / np.sqrt(BLOCK), dtype=np.float32)


def quantize_weights(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Take a matrix with a row for each output. Return its levels, with a column for each, and each one's step."""
    rotated = (matrix.reshape(-1, BLOCK) @ rotation()).reshape(matrix.shape)
    steps = np.maximum(np.abs(rotated).max(axis=1), 1e-12) / _LARGEST_WEIGHT
    return np.rint(rotated / steps[:, None]).astype(np.int8).T, steps
