"""Silhouette widths (Rousseeuw, 1987), in memory that grows with the rows and not with their pairs.

A row's width is (b - a) / max(a, b): a is its mean distance to the other rows of its cluster, and b the least such
mean for another cluster. Means go by row weight. A row alone in its cluster has width 0.
"""

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.lloyd.nearest import TILE
from stepmeans.core.lloyd.points import Points
from stepmeans.core.quality.sampling import Sample
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import kernel
from stepmeans.core.runtime.progress import QUIET, Progress

_WIDTH = TILE // 2  # Rows measured at once, one to a float64 lane.
_WORK = 30_000_000  # Differences taken between two looks at `progress`.


def silhouette_widths(points: Points, labels: Labels, sample: Sample, progress: Progress = QUIET) -> Floats:
    """(m,) for the sample's rows, among themselves. At least two clusters must have rows."""
    used = np.flatnonzero(points.multipliers)
    places = np.ascontiguousarray((points.values[sample.rows] - points.origin)[:, used] * points.multipliers[used])
    m = len(places)
    bounds = np.concatenate([[0], np.flatnonzero(np.diff(labels[sample.rows])) + 1, [m]])
    totals = np.add.reduceat(sample.weights, bounds[:-1])
    widths = np.empty(m)
    size = _WIDTH * max(1, _WORK // (_WIDTH * m * (len(used) + 4)))

    def measure(start: int) -> None:
        progress.report("Measuring silhouettes", start / m)
        _widths(places, sample.weights, bounds, totals, start, min(start + size, m), widths)

    threads.each(measure, range(0, m, size))
    return widths


@kernel
def _widths(
    places: Floats, weights: Floats, bounds: Indices, totals: Floats, start: int, stop: int, widths: Floats
) -> None:
    """Rows come cluster by cluster, so a cluster's sum of distances stays in registers until it is complete."""
    p = places.shape[1]
    tile, sums, within, between = np.empty((p, _WIDTH)), np.empty(_WIDTH), np.empty(_WIDTH), np.empty(_WIDTH)
    zero = lanes.repeat(0.0, _WIDTH)
    for first in range(start, stop, _WIDTH):
        count = min(_WIDTH, stop - first)
        for i in range(_WIDTH):
            between[i] = np.inf
            for j in range(p):
                tile[j, i] = places[first + min(i, count - 1), j]
        for cluster in range(len(totals)):
            total = zero
            for other in range(bounds[cluster], bounds[cluster + 1]):
                squares = zero
                for j in range(p):
                    difference = lanes.load(tile, j * _WIDTH, _WIDTH) - lanes.repeat(places[other, j], _WIDTH)
                    squares = squares + difference * difference
                total = total + lanes.sqrt(squares) * lanes.repeat(weights[other], _WIDTH)
            lanes.store(sums, 0, total)
            for i in range(count):
                if bounds[cluster] <= first + i < bounds[cluster + 1]:
                    others = totals[cluster] - weights[first + i]
                    within[i] = sums[i] / others if others > 0 else np.nan
                else:
                    between[i] = min(between[i], sums[i] / totals[cluster])
        for i in range(count):
            width = (between[i] - within[i]) / max(between[i], within[i])
            widths[first + i] = 0.0 if np.isnan(width) else width
