"""Principal components, from the moments of the unmultiplied values."""

from dataclasses import dataclass, field

import numpy as np

from stepmeans.core.arrays import Floats
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.scaling import degrees_of_freedom

WIDE_FROM = 200
"""Coordinates. With as many, and fewer rows, a table is wide."""
MOST_DIRECTIONS = 20
"""Enough for any export of scores, and any picture."""


@dataclass(frozen=True, eq=False)
class Moments:
    means: Floats
    """(p,)"""
    variances: Floats
    """(p,) with the n - 1 divisor."""
    covariance: Floats | None
    """(p, p), unless the table is wide."""
    offsets: Floats | None = None
    """(n, p) for a wide table, scaled so that their products add up to the covariance, which would be far larger."""
    _latest: dict[bytes, "Components"] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Components:
    """One component for each coordinate whose multiplier is above zero, the largest variance first.

    A wide table has only as many as it has rows, since the others hold no variance.
    """

    means: Floats
    multipliers: Floats
    loadings: Floats
    """(components, p)"""
    variances: Floats

    @property
    def leading(self) -> Floats:
        """The loadings worth writing down. For many coordinates, all of them would grow with the square."""
        return self.loadings if len(self.multipliers) < WIDE_FROM else self.loadings[:MOST_DIRECTIONS]

    @property
    def shares(self) -> Floats:
        return self.variances / (self.variances.sum() or 1.0)

    @property
    def reconstruction_errors(self) -> Floats:
        """The variance left out by the first 1, 2, ... components."""
        return np.append(np.cumsum(self.variances[::-1])[::-1][1:], 0.0)

    def scores(self, values: Floats, count: int | None = None) -> Floats:
        """(n, count) for (n, p) unmultiplied values."""
        directions = (self.loadings[:count] * self.multipliers).T
        return np.concatenate(
            [(values[start : start + 2**15] - self.means) @ directions for start in range(0, len(values) or 1, 2**15)]
        )


def is_wide(rows: int, coordinates: int) -> bool:
    return coordinates >= WIDE_FROM and coordinates > rows


def moments(points: Points, progress: Progress = QUIET) -> Moments:
    (n, p), weights = points.values.shape, points.weights_or_none
    total = n if weights is None else weights.sum()

    def summed(start: int, stop: int) -> Floats:
        offsets = points.values[start:stop] - points.origin
        return np.einsum("ij->j", offsets) if weights is None else np.einsum("i,ij->j", weights[start:stop], offsets)

    means = points.origin + np.sum(threads.each_range(summed, n, 16 * p, progress), axis=0) / total
    divisor = total * degrees_of_freedom(n, weights)
    if is_wide(n, p):
        offsets = (points.values - means) * np.sqrt((1.0 if weights is None else weights[:, None]) / divisor)
        return Moments(means, np.einsum("ij,ij->j", offsets, offsets), None, offsets)
    products = np.zeros((p, p))
    size = max(1024, 2**17 // p)
    for start in range(0, n, size):
        progress.check()
        offsets = points.values[start : start + size] - means
        if weights is not None:
            offsets *= np.sqrt(weights[start : start + size, None])
        products += offsets.T @ offsets
    products /= divisor
    return Moments(means, products.diagonal().copy(), products)


def principal_components(spread: Moments, multipliers: Floats) -> Components:
    """Return the components under these multipliers. The latest are kept, as a fit asks for the same ones twice."""
    if (known := spread._latest.get(key := multipliers.tobytes())) is not None:
        return known
    used = np.flatnonzero(multipliers > 0)
    if spread.offsets is not None:
        _, lengths, directions = np.linalg.svd(spread.offsets[:, used] * multipliers[used], full_matrices=False)
        variances = np.square(lengths)
    else:
        assert spread.covariance is not None
        covariance = spread.covariance[np.ix_(used, used)] * np.outer(multipliers[used], multipliers[used])
        variances, vectors = np.linalg.eigh(covariance)
        directions = vectors.T
    order = np.argsort(-variances, kind="stable")
    loadings = np.zeros((len(order), len(multipliers)))
    loadings[:, used] = directions[order]
    sizes = np.abs(loadings)
    largest = np.argmax(sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-9), axis=1)
    loadings *= np.sign(loadings[np.arange(len(order)), largest])[:, None]
    components = Components(spread.means, multipliers.copy(), loadings + 0.0, np.maximum(variances[order], 0.0))
    spread._latest.clear()
    spread._latest[key] = components
    return components
