"""A weighted sample on which the restarts of a large table are tried (after Bachem, Lucic and Krause, 2018)."""

import numpy as np

from stepmeans.core.lloyd.algorithm import contributions
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.lloyd.points import Points, weighty_rows

_LEAST_ROWS, _ROWS_PER_CLUSTER = 50_000, 1_000
_LEAST_SAVING = 4


def coreset(points: Points, k: int, seed: int) -> Points | None:
    """None where it would save little, or could not hold k clusters.

    Half of a row's chance comes from its row weight, and half from what it adds to the total sum of squares. A plain
    sample would miss the few far rows, such as large claims, that earn a cluster of their own.
    """
    n, size = len(points.values), max(_LEAST_ROWS, _ROWS_PER_CLUSTER * k)
    weights = points.row_weights if len(points.row_weights) else np.broadcast_to(1.0, n)
    if weighty_rows(points) < _LEAST_SAVING * size:
        return None
    chances = contributions(points, points.origin[None], np.zeros(n, np.int32))
    chances *= size / 2 / (chances.sum() or 1.0)
    chances += weights * (size / 2 / weights.sum())
    rows = np.flatnonzero(np.random.default_rng([seed, 0, 6]).random(n) < chances)
    sample = points.take(rows).with_row_weights(weights[rows] / np.minimum(chances[rows], 1))
    return sample if count_distinct(sample, k) == k else None
