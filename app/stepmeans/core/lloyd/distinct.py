"""Finding rows that differ, without sorting the table."""

import numpy as np

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.points import Points, squared_distance, weight_of
from stepmeans.core.runtime.jit import kernel


def count_distinct(points: Points, enough: int) -> int:
    """How many rows have weight and differ, counting no further than `enough`."""
    return len(first_distinct(points, min(enough, len(points.values)), np.empty(0, np.int64)))


def require_distinct(points: Points, k: int) -> None:
    found = count_distinct(points, k)
    if found < k:
        rows = "is only 1 distinct row" if found == 1 else f"are only {found:,} distinct rows"
        weighty = " with a row weight above zero" if len(points.row_weights) else ""
        raise Refusal(f"k is {k:,}, but there {rows}{weighty}. Lower k, or use more features.")


@kernel
def first_distinct(points: Points, wanted: int, order: Indices) -> Indices:
    """Up to `wanted` rows that have weight and differ in the features in use, in `order` unless that is empty."""
    size = 4 * wanted + 1
    table, found = np.full(size, -1, np.int64), np.empty(wanted, np.int64)
    value = np.empty(1)
    bits = value.view(np.uint64)
    count = 0
    for i in range(len(order) if len(order) else len(points.values)):
        row = order[i] if len(order) else i
        if count == wanted:
            break
        if weight_of(points, row) == 0:
            continue
        mixed = np.uint64(0)
        for j in range(points.values.shape[1]):
            value[0] = points.values[row, j] + 0.0 if points.multipliers[j] > 0 else 0.0  # -0.0 + 0.0 is 0.0
            mixed = (mixed ^ bits[0]) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        slot = np.int64(mixed % np.uint64(size))
        while table[slot] >= 0 and squared_distance(points, row, points.values, table[slot]) > 0:
            slot = (slot + 1) % size
        if table[slot] < 0:
            table[slot] = found[count] = row
            count += 1
    return found[:count]
