"""Lloyd's algorithm, from one start to convergence. The window, the commands and the benchmarks all run this."""

import math
from functools import partial

import numpy as np

from stepmeans.core.arrays import Floats, Labels, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd import engine
from stepmeans.core.lloyd.distinct import require_distinct
from stepmeans.core.lloyd.locality import MANY, arranged
from stepmeans.core.lloyd.nearest import nearest_labels, own_distances
from stepmeans.core.lloyd.neighborhoods import make_neighborhoods
from stepmeans.core.lloyd.points import Points, as_floats, prepare
from stepmeans.core.lloyd.run import Run
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress

MAX_ITERATIONS = 10_000  # `State.settled` counts them in 16 bits.

# Work is counted in about nanoseconds. Waking a thread costs some 50,000; a cancel is heard between batches.
_WORTH_SHARING = 150_000
_BATCH = 20_000_000


def run_lloyd(
    points: Floats | Points, centroids: Floats, *, max_iterations: int = MAX_ITERATIONS, progress: Progress = QUIET
) -> Run:
    """Start from (k, p) centroids with an assign step. `points` is (n, p), or Points for multipliers and weights."""
    points = points if isinstance(points, Points) else prepare(points)
    centroids = as_floats(centroids)
    if centroids.shape[1:] != points.values.shape[1:] or not len(centroids) or not np.isfinite(centroids).all():
        raise Refusal("Every starting centroid needs one finite number for each feature.")
    return _converge(points, centroids, None, min(max_iterations, MAX_ITERATIONS), progress)


def run_from_grouping(points: Points, grouping: Labels, k: int, progress: Progress = QUIET) -> Run:
    """Start from (n,) labels below k, with an update step."""
    grouping = np.array(grouping, np.int32)
    if grouping.shape != points.values.shape[:1] or grouping.min() < 0 or grouping.max() >= k:
        raise Refusal("A starting grouping needs one cluster for each row.")
    return _converge(points, np.tile(points.origin, (k, 1)), grouping, MAX_ITERATIONS, progress)


def _converge(given: Points, centroids: Floats, grouping: Labels | None, limit: int, progress: Progress) -> Run:
    (n, p), k = given.values.shape, len(centroids)
    around = make_neighborhoods(given, centroids)
    points, order = arranged(given) if k >= MANY and around is None else (given, None)
    state, desks = engine.make_state(points, centroids, around), [engine.make_desk(points, k, around)]
    empty = np.zeros(k, np.bool_)
    if grouping is not None:
        engine.adopt(points, state, grouping if order is None else grouping[order], desks[0].screen.unit, empty)

    def as_given(values: np.ndarray) -> np.ndarray:
        if order is None:
            return values
        restored = np.empty_like(values)
        restored[order] = values
        return restored

    log, stripes, refills = engine.make_log(min(limit, max(4, 2**16 // (k * p)), 512), k, p), len(state.gains), {}
    done, looked_at, converged = 0, n, False
    while not converged and done < limit:
        progress.check()
        if empty.any():
            refills[done] = _refill(given, state.centroids, as_given(state.labels), empty)
            (state.keys if around is None else around.bounds).fill(-np.inf)
        if done == len(log.gains):
            log = engine.Log._make(np.concatenate([part, np.zeros_like(part)]) for part in log)
        work = n // 2 + looked_at * (4 + p // 2 + k * (p + 3) // 100)
        shares = min(stripes, max(threads.count if work > _WORTH_SHARING else 1, work // _BATCH))
        if shares > 1:
            desks += [engine.make_desk(points, k, around) for _ in range(len(desks), min(shares, threads.count))]
            threads.each(partial(_assign, points, state, desks, shares, log, empty, progress), range(shares))
        stop = min(done + (1 if shares > 1 else min(32, 1 + _BATCH // (work + k * p))), limit, len(log.gains))
        done = engine.advance(points, state, desks[0], (stripes if shares > 1 else 0, 1), log, done, stop, empty)
        moved, _, looked_at = log.tallies[done - 1].tolist()
        converged = moved == 0

    trail, tallies, labels = log.centroids[:done].copy(), log.tallies[:done], as_given(state.labels)
    # Counting back from the last objective only ever adds, so no digits cancel and no step can rise.
    gains = log.gains[:done].ravel()[1 if grouping is None else 0 : -1]
    objectives = np.cumsum(np.append(gains, objective(given, trail[-1], labels))[::-1])[::-1]
    moved, ties = tallies[:, engine.MOVED], tallies[:, engine.TIES]
    sizes = log.sizes[:done]
    return Run(labels, as_given(state.settled), trail, sizes, moved, ties, objectives, refills, grouping, converged)


def _assign(
    points: Points,
    state: engine.State,
    desks: list[engine.Desk],
    shares: int,
    log: engine.Log,
    empty: Mask,
    progress: Progress,
    share: int,
) -> None:
    """Make one share of an assign step, at whichever desk is free."""
    progress.check()
    desk = desks.pop()
    engine.advance(points, state, desk, (share, shares), log, 0, 0, empty)
    desks.append(desk)


def objective(points: Points, centroids: Floats, labels: Labels | None = None, progress: Progress = QUIET) -> float:
    """With no labels, each row counts to its nearest centroid."""

    def total(start: int, stop: int) -> float:
        part = points.part(start, stop)
        own = nearest_labels(part, centroids) if labels is None else labels[start:stop]
        return float(contributions(part, centroids, own).sum())

    return math.fsum(threads.each_range(total, len(points.values), centroids.shape[1], progress))


def variation(points: Points, run: Run, step: int) -> float:
    """Return the within-cluster variation after a step: twice the sum of squares about the clusters' own means.

    It belongs to the grouping alone, wherever the centroids stand.
    """
    step %= run.step_count
    if step + 1 < run.step_count:
        # An assign step's grouping is measured about its means by the update step that follows.
        return 2 * float(run.objectives[step + run.position(step)[1]])
    if run.converged:
        return 2 * run.objective
    k, weights = len(run.centroids), points.weights_or_none
    sums = [np.bincount(run.labels, column if weights is None else column * weights, k) for column in points.values.T]
    means = np.column_stack(sums) / np.maximum(np.bincount(run.labels, weights, k), 1e-300)[:, None]
    return 2 * objective(points, means, run.labels)


def cluster_objectives(points: Points, centroids: Floats, labels: Labels) -> Floats:
    """(k,) each cluster's part of the objective."""

    def totals(start: int, stop: int) -> np.ndarray:
        own = labels[start:stop]
        return np.bincount(own, contributions(points.part(start, stop), centroids, own), len(centroids))

    return np.sum(threads.each_range(totals, len(labels), centroids.shape[1]), axis=0)


def contributions(points: Points, centroids: Floats, labels: Labels) -> Floats:
    """(n,) what each row adds to the objective."""
    distances = own_distances(points, centroids, labels)
    if len(points.row_weights):
        distances *= points.row_weights
    return distances


def _refill(points: Points, centroids: Floats, labels: Labels, empty: Mask) -> dict[int, int]:
    """Give each empty cluster the row that adds most to the objective, counting the rows already given away."""
    require_distinct(points, len(empty))
    costs = contributions(points, centroids, labels)
    refills = {}
    for cluster in np.flatnonzero(empty).tolist():
        row = int(np.argmax(costs >= costs.max() * (1 - points.tie_tolerance)))
        refills[cluster] = row
        centroids[cluster] = points.values[row]
        np.minimum(costs, contributions(points, centroids, np.full_like(labels, cluster)), out=costs)
    return refills
