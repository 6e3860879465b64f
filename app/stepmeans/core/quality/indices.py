"""Scores for a number of clusters that need no pairs of rows. Means and sums go by row weight."""

import numpy as np

from stepmeans.core.arrays import Floats
from stepmeans.core.groups import sum_by
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.lloyd.points import Points, prepare, weighty_rows
from stepmeans.core.lloyd.run import Run
from stepmeans.core.pca import Components
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts.search import run_restart

REFERENCES = 20
REFERENCE_ROWS = 3_000
"""At most, unless k is so large that a cluster would get under 20."""
_REFERENCE_RESTARTS = 3


def calinski_harabasz(points: Points, run: Run, total_squares: float) -> float:
    """The variance between clusters over that within them. NaN for one cluster, or none with any spread."""
    n, k = weighty_rows(points), len(run.centroids)
    if k == 1 or run.objective <= 1e-24 * total_squares:
        return np.nan
    return (total_squares - run.objective) / (k - 1) / (run.objective / (n - k))


def davies_bouldin(points: Points, run: Run) -> float:
    """The mean, over clusters, of the worst ratio of two clusters' radii to the distance between their centroids."""
    k, weights = len(run.centroids), points.weights_or_none
    if k == 1:
        return np.nan
    distances = np.sqrt(own_distances(points, run.centroids, run.labels))
    radii = sum_by(run.labels, distances if weights is None else distances * weights, k)
    radii /= sum_by(run.labels, weights, k)
    worst = np.empty(k)
    for cluster, centroid in enumerate(run.centroids):
        apart = np.linalg.norm((run.centroids - centroid) * points.multipliers, axis=1)
        worst[cluster] = ((radii + radii[cluster]) / np.where(apart == 0, np.inf, apart)).max()
    return float(worst.mean())


class GapReference:
    """Tables without any groups, for the gap statistic (Tibshirani, Walther and Hastie, 2001).

    Their rows are spread evenly over the box that holds the data along its principal directions, or along its features
    if that box is smaller. In a tilted box, the corners of a square cloud would pass for groups. Objectives are
    compared per unit of row weight, so a reference can have fewer rows than the data.
    """

    def __init__(self, points: Points, components: Components, seed: int, progress: Progress = QUIET) -> None:
        weights, used = points.weights_or_none, np.flatnonzero(points.multipliers)

        def reach(start: int, stop: int) -> Floats:
            values = points.values[start:stop]
            values = values if weights is None else values[weights[start:stop] > 0]
            scores = np.hstack([components.scores(values), values[:, used] * points.multipliers[used]])
            return np.array([scores.max(axis=0, initial=-np.inf), -scores.min(axis=0, initial=np.inf)])

        reaches = threads.each_range(reach, len(points.values), 4 * points.values.shape[1], progress)
        tilted, upright = np.split(np.max(reaches, axis=0).sum(axis=0), [len(components.variances)])
        with np.errstate(divide="ignore"):
            is_smaller = len(upright) == len(tilted) and np.log(upright).sum() < np.log(tilted).sum()
        self._sides = upright if is_smaller else tilted
        self._weights = None if weights is None else weights[weights > 0]
        self._population, self._seed = weighty_rows(points), seed
        self._weight = float(self._population if weights is None else weights.sum())

    def rows(self, k: int) -> int:
        return min(self._population, max(REFERENCE_ROWS, 20 * k))

    def gap(self, k: int, objective: float, progress: Progress = QUIET) -> tuple[float, float]:
        """By how much the log of the objective is below the references', and the standard error of that."""
        rows = self.rows(k)
        if k >= rows:
            return np.nan, np.nan

        def log_objective(index: int) -> float:
            random = np.random.default_rng([self._seed, index, 4])
            values = random.random((rows, len(self._sides))) * self._sides
            weights = None if self._weights is None else random.choice(self._weights, rows, replace=False)
            reference, seed = prepare(values, weights), int(random.integers(2**63))
            runs = (run_restart(reference, k, "k-means++", seed, i, progress) for i in range(_REFERENCE_RESTARTS))
            return float(np.log(min(run.objective for run in runs) / (rows if weights is None else weights.sum())))

        logs = np.array(threads.each(log_objective, range(REFERENCES)))
        own = np.log(objective / self._weight) if objective else -np.inf
        return float(logs.mean() - own), float(logs.std() * np.sqrt(1 + 1 / REFERENCES))
