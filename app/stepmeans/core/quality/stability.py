"""How well each cluster comes back when the rows are resampled and clustered afresh (Hennig, 2007)."""

import numpy as np

from stepmeans.core.arrays import Floats
from stepmeans.core.groups import contingency
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.lloyd.points import Points
from stepmeans.core.lloyd.run import Run
from stepmeans.core.quality.sampling import Sample
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts.search import Restart, run_restart, winner

FRESH_STARTS = 5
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
        shared = contingency(run.labels[rows], again.labels, (k, len(again.centroids)), weights)
        own = shared.sum(axis=1, keepdims=True)
        return (shared / np.where(own == 0, np.nan, own + shared.sum(axis=0) - shared)).max(axis=1)

    return np.array(threads.each(refit, range(refits)))


def _cluster(drawn: Points, centroids: Floats, seed: int, progress: Progress) -> Run:
    """The best of fresh starts, unless they all clearly missed an optimum that the fit's own centroids lead to.

    Without that exception, a refit's bad luck would be blamed on the fit. With no margin, noise would look stable.
    """
    k = count_distinct(drawn, len(centroids))
    runs = [run_restart(drawn, k, "k-means++", seed, index, progress) for index in range(FRESH_STARTS)]
    fresh = runs[winner(tuple(Restart(run.objective, run.iterations) for run in runs))]
    if k < len(centroids):
        return fresh
    known = run_lloyd(drawn, centroids, progress=progress)
    return known if known.objective < fresh.objective * (1 - CLEAR_MISS) else fresh
