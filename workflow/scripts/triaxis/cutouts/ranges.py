"""Subfind stores each group's and each subhalo's particles as one range of rows."""

import numpy as np

from triaxis.simulations.base import Block


def owners(block: Block, first: np.ndarray, count: np.ndarray) -> np.ndarray:
    """For each particle of the block, the index of the range that holds it, or -1."""
    size = len(block.coordinates)
    owner = np.full(size, -1, np.int32)
    low, high = first - block.start, first + count - block.start
    for index in np.flatnonzero((low < size) & (high > 0) & (count > 0)):
        owner[max(low[index], 0) : high[index]] = index
    return owner
