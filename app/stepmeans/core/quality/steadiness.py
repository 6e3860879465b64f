"""How far a multiplier can move before a row may change cluster."""

from collections.abc import Sequence

import numpy as np

from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import Progress

_MARGIN = 1e-6  # Far more than rounding or the tolerance of a tie, even at four times a multiplier.
_WORTH_IT = 100
"""Coordinates. With fewer, the engine labels all the rows again sooner than this spares it some."""


def steady_ranges(
    points: Points, centroids: Floats, labels: Labels, blocks: Sequence[slice], progress: Progress
) -> tuple[Floats, Floats]:
    """Return (blocks, n) lows and highs. While the square of a factor on one block's multipliers lies strictly
    between them, the row is certain to keep its label.

    A squared distance is linear in that square, so one pass over the rows serves every block and every factor.
    """
    (n, p), starts = points.values.shape, [block.start for block in blocks]
    if p < _WORTH_IT or len(centroids) == 1:
        nowhere = np.broadcast_to(1.0, (len(blocks), n))
        return nowhere, nowhere
    lows, highs = np.empty((len(blocks), n)), np.empty((len(blocks), n))

    @np.errstate(divide="ignore", over="ignore")
    def bound(start: int, stop: int) -> None:
        def parts(centroid: Floats) -> Floats:
            return np.add.reduceat(np.square((points.values[start:stop] - centroid) * points.multipliers), starts, 1)

        own = parts(centroids[labels[start:stop]]) * (1 + _MARGIN)
        least, most = np.zeros_like(own), np.zeros_like(own)
        for cluster, centroid in enumerate(centroids):
            progress.check()
            leads = parts(centroid) - own
            # Each block's part of the lead over this rival. A row with no lead is never certain.
            totals = leads.sum(axis=1, keepdims=True)
            rivals, ahead = (labels[start:stop] != cluster)[:, None], totals > 0
            shares = leads / np.where(ahead, totals, np.inf)
            np.minimum(least, np.where(ahead, shares, -np.inf), out=least, where=rivals)
            np.maximum(most, np.where(ahead, shares, np.inf), out=most, where=rivals)
        lows[:, start:stop], highs[:, start:stop] = (1 - 1 / np.abs(most)).T, (1 + 1 / np.abs(least)).T

    threads.each_range(bound, n, 16 * p, progress)
    return lows, highs
