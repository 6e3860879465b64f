"""How well each cluster comes back when the rows are resampled and clustered afresh (Hennig, 2007)."""

import numpy as np

from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.lloyd.points import Points
from stepmeans.core.lloyd.run import Run
from stepmeans.core.quality.sampling import Sample
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts.search import Restart, run_restart, winner

FRESH_STARTS = 5
MANY_CLUSTERS = 200
"""Beyond this, the luck of a start evens out among the clusters, and one start does as well as the best of five."""
CLEAR_MISS = 0.03


def jaccard_overlaps(
    points: Points, run: Run, sample: Sample, refits: int, seed: int, progress: Progress = QUIET
) -> Floats:
    """(refits, k) each cluster's best overlap with a cluster of the refit, by row weight, among the rows drawn.

    NaN where none of a cluster's rows was drawn.
    """
    m, k = len(sample.rows), len(run.centroids)
    order = np.argsort(sample.rows)  # So that the clusters' numbers change no draw.

    def refit(index: int) -> Floats:
        progress.report("Checking stability", index / refits)
        random = np.random.default_rng([seed, index, 5])
        times = np.bincount(random.integers(m, size=m), minlength=m)
        rows, weights = sample.rows[order[times > 0]], sample.weights[order[times > 0]]
        drawn = points.take(rows).with_row_weights(weights * times[times > 0])
        again = _cluster(drawn, run.centroids, int(random.integers(2**63)), progress)
        return _best_overlaps(run.labels[rows], again.labels, k, weights)

    return np.array(threads.each(refit, range(refits)))


def _cluster(drawn: Points, centroids: Floats, seed: int, progress: Progress) -> Run:
    """The best of fresh starts, unless they all clearly missed an optimum that the fit's own centroids lead to.

    Without that exception, a refit's bad luck would be blamed on the fit. With no margin, noise would look stable.
    """
    k = count_distinct(drawn, len(centroids))
    starts = FRESH_STARTS if k <= MANY_CLUSTERS else 1
    runs = [run_restart(drawn, k, "k-means++", seed, index, progress) for index in range(starts)]
    fresh = runs[winner(tuple(Restart(run.objective, run.iterations) for run in runs))]
    if k < len(centroids):
        return fresh
    known = run_lloyd(drawn, centroids, progress=progress)
    return known if known.objective < fresh.objective * (1 - CLEAR_MISS) else fresh


def _best_overlaps(first: Labels, second: Labels, k: int, weights: Floats) -> Floats:
    """Only the pairs of clusters that share a row are listed, since a table of all pairs grows with k squared."""
    pairs, places = np.unique(first.astype(np.int64) * k + second, return_inverse=True)
    shared, (own, other) = np.bincount(places, weights), np.divmod(pairs, k)
    either = np.bincount(first, weights, k)[own] + np.bincount(second, weights, k)[other] - shared
    best = np.full(k, np.nan)
    np.fmax.at(best, own, shared / either)
    return best
