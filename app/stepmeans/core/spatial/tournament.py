"""A priority queue for kernels, whose keys can rise and fall.

It is a knockout tournament: entry i stands at `winners[len(keys) + i]`, and `winners[1]` has the least key.
"""

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.runtime.jit import inlined


def empty_queue(size: int) -> tuple[Floats, Indices]:
    """Return keys, all infinite, and their winners."""
    size = 1 << max(size - 1, 1).bit_length()
    rounds = [np.arange(0, size, size >> depth) for depth in range(size.bit_length())]
    return np.full(size, np.inf), np.concatenate([[0], *rounds])


@inlined
def set_key(keys: Floats, winners: Indices, entry: int, key: float) -> None:
    """Replay the entry's matches. The lower entry wins a tie."""
    keys[entry] = key
    match = (len(keys) + entry) >> 1
    while match:
        left, right, before = winners[2 * match], winners[2 * match + 1], winners[match]
        winners[match] = left if keys[left] <= keys[right] else right
        if winners[match] == before and before != entry:
            break
        match >>= 1
