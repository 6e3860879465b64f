"""Finding rows that differ, without sorting the table."""

import numpy as np

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.points import Points, squared_distance, weight_of
from stepmeans.core.runtime import lanes
from stepmeans.core.runtime.jit import lean_kernel


def count_distinct(points: Points, enough: int) -> int:
    """How many rows have weight and differ, counting no further than `enough`."""
    return len(first_distinct(points, min(enough, len(points.values)), np.empty(0, np.int64)))


def require_distinct(points: Points, k: int) -> None:
    found = count_distinct(points, k)
    if found < k:
        rows = "is only 1 distinct row" if found == 1 else f"are only {found:,} distinct rows"
        weighty = " with a row weight above zero" if len(points.row_weights) else ""
        raise Refusal(f"k is {k:,}, but there {rows}{weighty}. Lower k, or use more features.")


def first_distinct(points: Points, wanted: int, order: Indices) -> Indices:
    """Up to `wanted` rows that have weight and differ in the features in use, in `order` unless that is empty."""
    found = np.empty(wanted, np.int64)
    return found[: _find(points, order, np.full(4 * wanted + 1, -1, np.int64), found)]


@lean_kernel
def _find(points: Points, order: Indices, table: Indices, found: Indices) -> int:
    count = 0
    for i in range(len(order) if len(order) else len(points.values)):
        row = order[i] if len(order) else i
        if count == len(found):
            break
        if weight_of(points, row) == 0:
            continue
        mixed = np.uint64(0)
        for j in range(points.values.shape[1]):
            value = points.values[row, j] + 0.0 if points.multipliers[j] > 0 else 0.0  # -0.0 + 0.0 is 0.0
            mixed = (mixed ^ lanes.bits_of(value)) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        slot = np.int64(mixed % np.uint64(len(table)))
        while table[slot] >= 0:
            if not squared_distance(points, row, points.values, table[slot]) > 0:
                break
            slot = slot + 1 if slot + 1 < len(table) else np.int64(0)
        if table[slot] < 0:
            table[slot] = found[count] = row
            count += 1
    return count
