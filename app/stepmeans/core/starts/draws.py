"""Ways to start a run. Each draws rows in proportion to their row weights."""

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.lloyd.distinct import first_distinct
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts.plus_plus import spread_rows


def kmeans_plus_plus(points: Points, k: int, random: np.random.Generator, progress: Progress = QUIET) -> Floats:
    return _distinct(points, k, spread_rows(points, k, _draw(points, 1, random)[0], random, progress), random)


def random_rows(points: Points, k: int, random: np.random.Generator, progress: Progress = QUIET) -> Floats:
    return _distinct(points, k, _draw(points, 4 * k + 64, random), random)


def _distinct(points: Points, k: int, drawn: Indices, random: np.random.Generator) -> Floats:
    rows = first_distinct(points, k, drawn)
    if len(rows) < k:  # The others have next to no weight, or differ by next to nothing: go through them too.
        rows = first_distinct(points, k, np.append(rows, random.permutation(len(points.values))))
    return points.values[rows]


def random_grouping(rows: int, k: int, random: np.random.Generator) -> Labels:
    """Groups of equal size, so that none is empty."""
    return random.permutation(np.arange(rows, dtype=np.int32) % k)


def _draw(points: Points, count: int, random: np.random.Generator) -> Indices:
    shares = random.random(count)
    if not len(points.row_weights):
        return (shares * len(points.values)).astype(np.int64)
    running = np.cumsum(points.row_weights)
    return np.searchsorted(running, shares * running[-1], side="right")
