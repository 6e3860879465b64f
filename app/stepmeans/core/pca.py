"""Principal components, from the covariance of the unmultiplied values."""

from dataclasses import dataclass

import numpy as np

from stepmeans.core.arrays import Floats
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.scaling import degrees_of_freedom


@dataclass(frozen=True, eq=False)
class Moments:
    means: Floats
    """(p,)"""
    covariance: Floats
    """(p, p) with the n - 1 divisor."""


@dataclass(frozen=True, eq=False)
class Components:
    """One component for each coordinate whose multiplier is above zero, the largest variance first."""

    means: Floats
    multipliers: Floats
    loadings: Floats
    """(components, p)"""
    variances: Floats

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


def moments(points: Points, progress: Progress = QUIET) -> Moments:
    (n, p), weights = points.values.shape, points.weights_or_none
    total = n if weights is None else weights.sum()

    def summed(start: int, stop: int) -> Floats:
        offsets = points.values[start:stop] - points.origin
        return np.einsum("ij->j", offsets) if weights is None else np.einsum("i,ij->j", weights[start:stop], offsets)

    means = points.origin + np.sum(threads.each_range(summed, n, 16 * p, progress), axis=0) / total
    products = np.zeros((p, p))
    size = max(1024, 2**17 // p)
    for start in range(0, n, size):
        progress.check()
        offsets = points.values[start : start + size] - means
        if weights is not None:
            offsets *= np.sqrt(weights[start : start + size, None])
        products += offsets.T @ offsets
    return Moments(means, products / (total * degrees_of_freedom(n, weights)))


def principal_components(spread: Moments, multipliers: Floats) -> Components:
    used = np.flatnonzero(multipliers > 0)
    covariance = spread.covariance[np.ix_(used, used)] * np.outer(multipliers[used], multipliers[used])
    variances, vectors = np.linalg.eigh(covariance)
    order = np.argsort(-variances, kind="stable")
    loadings = np.zeros((len(used), len(multipliers)))
    loadings[:, used] = vectors.T[order]
    sizes = np.abs(loadings)
    largest = np.argmax(sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-9), axis=1)
    loadings *= np.sign(loadings[np.arange(len(used)), largest])[:, None]
    return Components(spread.means, multipliers, loadings + 0.0, np.maximum(variances[order], 0.0))
