"""Searching for a better optimum, by moving centroids from where they help least to where they are needed.

Lloyd's algorithm cannot carry a centroid across a gap. First come breaths (Fritzke, 2020): add a few centroids to the
costliest clusters, settle, and take as many away where they are least missed. Then come single swaps (Fränti, 2018),
which try what that greedy rule passes over. Either way the search only chooses a start for a plain Lloyd run.
"""

from functools import partial

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.groups import sum_by
from stepmeans.core.lloyd.algorithm import contributions, run_lloyd
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.lloyd.points import ROUNDING, Points, weight_of
from stepmeans.core.lloyd.run import Run
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import kernel
from stepmeans.core.runtime.progress import QUIET, Progress

_STAGE = "Searching for a better optimum"
_WORTH_GOING_ON = 1e-4  # A smaller relative gain is kept, but earns no further tries.
_SETTLING = 20  # Iterations, enough to show which centroids are needed.
_BATCH = 4  # Swaps tried from one run. Fixed, so that the number of threads changes nothing.
_LANES = 8


def improve(points: Points, run: Run, seed: int, progress: Progress = QUIET) -> Run:
    """A converged run with a lower objective, or `run` itself."""
    n, k = len(points.values), len(run.centroids)
    depth = min(k, max(5, k // 20))
    depth = count_distinct(points, k + depth) - k
    if k == 1 or run.objective == 0:
        return run
    random = np.random.default_rng([seed, 0, 2])
    progress.report(_STAGE)
    while depth > 0:
        trial = _breathe(points, run, depth, random, progress)
        if not _beats(trial, run, _WORTH_GOING_ON):
            depth -= 1 + depth // 8
        run = trial if _beats(trial, run, ROUNDING) else run

    patience = int(np.clip(400_000 // (n * k), 2, 25))  # Batches in a row without a gain. Small tables afford more.
    idle = 0
    while idle < patience:
        starts = _swapped(points, run, random, progress)
        idle += 1
        for trial in threads.each(partial(run_lloyd, points, progress=progress), starts):
            idle *= not _beats(trial, run, _WORTH_GOING_ON)
            run = trial if _beats(trial, run, ROUNDING) else run
    return run


def _beats(trial: Run, run: Run, margin: float) -> bool:
    return trial.converged and trial.objective < run.objective * (1 - margin)


def _breathe(points: Points, run: Run, depth: int, random: np.random.Generator, progress: Progress) -> Run:
    costs = contributions(points, run.centroids, run.labels)
    errors = sum_by(run.labels, costs, len(run.centroids))
    added = []
    for cluster in np.lexsort((-_level(errors), errors == 0))[: min(depth, np.count_nonzero(errors))]:
        progress.check()
        rows = np.flatnonzero(run.labels == cluster)
        added.append(rows[_draw(costs[rows], 1, random)[0]])
    if not added:
        return run
    more = run_lloyd(
        points, np.vstack([run.centroids, points.values[added]]), max_iterations=_SETTLING, progress=progress
    )

    # Two centroids that share a group each look needless, so the neighbor of one that goes is spared.
    kept, spared = np.ones(len(more.centroids), np.bool_), set[int]()
    for cluster in np.argsort(_level(utilities(points, more.centroids, more.labels, progress)), kind="stable").tolist():
        if cluster not in spared and kept.sum() > len(run.centroids):
            kept[cluster] = False
            distances = np.square((more.centroids - more.centroids[cluster]) * points.multipliers).sum(axis=1)
            spared.add(int(np.where(kept, _level(distances), np.inf).argmin()))
    return run_lloyd(points, more.centroids[kept], progress=progress)


def _swapped(points: Points, run: Run, random: np.random.Generator, progress: Progress) -> list[Floats]:
    """Starts in which one centroid, likelier one that is little missed, moves to a row, likelier a costly one."""
    costs = contributions(points, run.centroids, run.labels)
    if not costs.any():
        return []
    ranking = np.argsort(_level(utilities(points, run.centroids, run.labels, progress)), kind="stable")
    leaving = ranking[(random.random(_BATCH) ** 2 * len(ranking)).astype(np.int64)]
    starts = [run.centroids.copy() for _ in range(_BATCH)]
    for start, cluster, row in zip(starts, leaving, _draw(costs, _BATCH, random), strict=True):
        start[cluster] = points.values[row]
    return starts


def _level(values: Floats) -> Floats:
    """Rounded, so that values equal on paper are ranked by position and not by a column's unit."""
    return (values / (values.max() or 1.0)).round(10)


def _draw(costs: Floats, count: int, random: np.random.Generator) -> Indices:
    running = np.cumsum(costs)
    return np.searchsorted(running, random.random(count) * running[-1], side="right")


def utilities(points: Points, centroids: Floats, labels: Labels, progress: Progress = QUIET) -> Floats:
    """(k,) by how much the objective would rise without each centroid, the others held still."""
    k, p = centroids.shape
    columns = np.full((p, k + -k % _LANES), np.inf)
    columns[:, :k] = ((centroids - points.origin) * points.multipliers).T
    rises = np.empty(len(labels))
    threads.each_range(
        lambda start, stop: _rises(points, columns, labels, start, stop, rises),
        len(labels),
        columns.size // 8,
        progress,
    )
    return sum_by(labels, rises, k)


@kernel
def _rises(points: Points, columns: Floats, labels: Labels, start: int, stop: int, rises: Floats) -> None:
    p, padded = columns.shape
    place, ends = np.empty(p), np.empty(2 * _LANES)
    for row in range(start, stop):
        for j in range(p):
            place[j] = (points.values[row, j] - points.origin[j]) * points.multipliers[j]
        least = second = lanes.repeat(np.inf, _LANES)
        for first in range(0, padded, _LANES):
            distance = lanes.repeat(0.0, _LANES)
            for j in range(p):
                difference = lanes.repeat(place[j], _LANES) - lanes.load(columns, j * padded + first, _LANES)
                distance = distance + difference * difference
            loser = lanes.where_less(least, distance, distance, least)
            second = lanes.where_less(loser, second, loser, second)
            least = lanes.where_less(distance, least, distance, least)
        lanes.store(ends, 0, least)
        lanes.store(ends, _LANES, second)
        own = labels[row] % _LANES  # The row's own centroid is the least in its lane.
        nearest, ends[own] = ends[own], ends[_LANES + own]
        rises[row] = weight_of(points, row) * (ends[:_LANES].min() - nearest)
