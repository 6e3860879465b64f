"""Rows made ready for the kernels, with the metric that they are measured in."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Indices, Singles
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import inlined, lean_kernel
from stepmeans.core.runtime.progress import QUIET, Progress

ROUNDING = 1e-12
"""Standardizing rounds, so sums that are equal on paper can differ by a small fraction of this, relatively."""

_LARGEST = 1e100  # Squares and their sums stay far inside float64.
_WILD = 1e9


class Points(NamedTuple):
    """n rows of p values. The squared distance from a row x to a centroid c is sum_j multipliers_j² (x_j - c_j)².

    Values and centroids stay unmultiplied, so that a change of multipliers copies nothing.
    """

    values: Floats
    """(n, p)"""
    row_weights: Floats
    """(n,), or empty where every row weighs 1."""
    multipliers: Floats
    """(p,)"""
    tie_tolerance: float
    """Squared distances within this relative margin of the least are tied."""
    rough: Singles
    """(values - origin) / scale, flat and padded. It only rules centroids out, and picks starts."""
    origin: Floats
    scale: Floats
    extent: Floats
    """(p,) the farthest that a value lies from the origin."""

    @property
    def weights_or_none(self) -> Floats | None:
        return self.row_weights if len(self.row_weights) else None

    def with_multipliers(self, multipliers: Floats) -> "Points":
        reach = float((self.extent * multipliers).max())
        if reach > _LARGEST or 0 < reach < 1 / _LARGEST:
            raise Refusal("The multiplied values are too large or too small to square. Standardize the features.")
        return self._replace(multipliers=np.array(multipliers, dtype=np.float64))

    def with_row_weights(self, row_weights: Floats | None) -> "Points":
        return self._replace(row_weights=np.empty(0) if row_weights is None else as_floats(row_weights))

    def part(self, start: int, stop: int) -> "Points":
        """A range of the rows, with nothing copied."""
        return self._replace(
            values=self.values[start:stop],
            row_weights=self.row_weights[start:stop],
            rough=self.rough[start * self.values.shape[1] :],
        )

    def take(self, rows: Indices) -> "Points":
        row_weights = self.row_weights[rows] if len(self.row_weights) else None
        return prepare(self.values[rows], row_weights, self.tie_tolerance).with_multipliers(self.multipliers)


def as_floats(array: NDArray) -> Floats:
    """The one kind of array that the kernels are compiled for."""
    floats = np.asarray(array, np.float64, order="C")
    return floats if floats.flags.writeable else floats.copy()


def prepare(
    values: Floats, row_weights: Floats | None = None, tie_tolerance: float = 0.0, progress: Progress = QUIET
) -> Points:
    values = as_floats(values)
    if values.ndim != 2:
        raise Refusal("The points must be an array with a line for each row and a column for each feature.")
    n, p = values.shape
    if n == 0 or p == 0:
        raise Refusal("There are no values to cluster.")
    sample = np.sort(values[:: n // 32 + 1], axis=0)
    origin = sample[len(sample) // 2].copy()  # Amid the rows, where float32 then has its finest steps.
    rough = np.empty(n * p + lanes.DEPTH, np.float32)
    rough[n * p :] = 0

    def roughen(scale: Floats) -> Floats:
        extents = threads.each_range(lambda a, b: _roughen(values[a:b], origin, scale, rough[a * p :]), n, p, progress)
        return reduce(np.maximum, extents)

    # A guess at each column's size spares a pass over the rows. Only a wild one could exhaust float32's range.
    scale = np.fmax(np.abs(sample).max(axis=0), 1e-300)
    scale[~sample.any(axis=0)] = 1.0
    extent = roughen(scale)
    if not np.isfinite(extent).all():
        raise Refusal("Every value must be a finite number.")
    if ((extent > 0) & ((extent / _WILD > scale) | (scale / _WILD > extent))).any():
        roughen(scale := np.maximum(extent, 1e-300))
    points = Points(values, np.empty(0), np.ones(p), tie_tolerance, rough, origin, scale * (extent > 0), extent)
    return (points if row_weights is None else points.with_row_weights(row_weights)).with_multipliers(
        points.multipliers
    )


@inlined
def weight_of(points: Points, row: int) -> float:
    return points.row_weights[np.uint64(row)] if len(points.row_weights) else 1.0


@inlined
def squared_distance(points: Points, row: int, centroids: Floats, cluster: int) -> float:
    """The distance that every label and every reported number rests on."""
    total = 0.0
    for j in range(points.values.shape[1]):
        difference = (points.values[np.uint64(row), j] - centroids[np.uint64(cluster), j]) * points.multipliers[j]
        total += difference * difference
    return total


def _roughen(values: Floats, origin: Floats, scale: Floats, rough: Singles) -> Floats:
    """Return the extent. Narrow rows are walked 32 at a time as one flat run, so that the loop vectorizes."""
    spans = np.zeros((3, 32 if len(origin) < 64 else 1, len(origin)))
    spans[0], spans[1] = origin, 1 / scale
    _roughen_runs(values.reshape(-1), spans[0].reshape(-1), spans[1].reshape(-1), spans[2].reshape(-1), rough)
    return spans[2].max(axis=0)


@lean_kernel
def _roughen_runs(flat: Floats, origins: Floats, shrinks: Floats, widest: Floats, rough: Singles) -> None:
    for start in range(0, len(flat), len(origins)):
        for i in range(lanes.lesser(len(origins), len(flat) - start)):
            offset = flat[np.uint64(start + i)] - origins[i]
            rough[np.uint64(start + i)] = offset * shrinks[i]
            size = abs(offset) if offset == offset else np.inf
            widest[i] = size if size > widest[i] else widest[i]


def weighty_rows(points: Points) -> int:
    return int(np.count_nonzero(points.row_weights)) or len(points.values)
