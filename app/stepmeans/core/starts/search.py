"""Choosing a start. Whatever is returned is a plain Lloyd run, from its own start."""

from dataclasses import dataclass
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np

from stepmeans.core.lloyd.algorithm import objective, run_from_grouping, run_lloyd
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.lloyd.points import ROUNDING, Points
from stepmeans.core.lloyd.run import Run
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts import draws
from stepmeans.core.starts.coreset import coreset

RandomStart = Literal["k-means++", "random-rows", "random-grouping"]

# On a sample, each restart is the best of this many runs. They are cheap, and make up for the sample's noise.
_TRIES = 3


@dataclass(frozen=True)
class Restart:
    objective: float
    iterations: int


class Search(NamedTuple):
    run: Run
    restarts: tuple[Restart, ...]
    sample_rows: int = 0
    """Where the restarts were tried on a sample, its size. Their objectives are still those of all the rows."""


def run_restart(points: Points, k: int, kind: RandomStart, seed: int, index: int, progress: Progress = QUIET) -> Run:
    """Each restart has its own random stream, so it is the same however many others there are."""
    random = np.random.default_rng([seed, index])
    if kind == "random-grouping":
        return run_from_grouping(points, draws.random_grouping(len(points.values), k, random), k, progress)
    draw = draws.kmeans_plus_plus if kind == "k-means++" else draws.random_rows
    return run_lloyd(points, draw(points, k, random, progress), progress=progress)


def best_of(
    points: Points,
    k: int,
    kind: RandomStart,
    restarts: int,
    seed: int,
    progress: Progress = QUIET,
    keep: int | None = None,
) -> Search:
    """The winning run, or restart number `keep`, and how every restart ended. There must be k distinct rows."""
    progress.report("Clustering", 0.0)
    sample = None if kind == "random-grouping" else coreset(points, k, seed)
    lock = Lock()
    leader: dict[int, tuple[float, Run]] = {}  # Every run's labels together would not fit.
    finished = 0

    def restart(index: int) -> Run:
        if sample is None:
            return run_restart(points, k, kind, seed, index, progress)
        tries = range(_TRIES * index, _TRIES * (index + 1))
        return min((run_restart(sample, k, kind, seed, i, progress) for i in tries), key=lambda run: run.objective)

    def attempt(index: int) -> Restart:
        nonlocal finished
        run = restart(index)
        reached = objective(points, run.centroids, progress=progress) if sample else run.objective
        with lock:
            leader[index] = reached, run
            if len(leader) > 1:
                del leader[max(leader, key=lambda i: (leader[i][0], i))]
            finished += 1
            progress.report("Clustering", finished / (restarts * (2 if sample else 1)))
        return Restart(reached, run.iterations)

    outcomes = tuple(threads.each(attempt, range(restarts)))
    kept = winner(outcomes) if keep is None else keep
    run = leader[kept][1] if kept in leader else restart(kept)
    if sample is None:
        return Search(run, outcomes)
    return Search(_on_all_rows(points, run, outcomes[kept].objective, progress), outcomes, len(sample.values))


def quick_objectives(points: Points, most: int, seed: int, progress: Progress = QUIET) -> dict[int, float]:
    """Return an objective on all rows for each k up to `most`, or the distinct rows: enough to draw an elbow."""
    most = count_distinct(points, most)
    sample = coreset(points, most, seed) or points

    def reached(k: int) -> float:
        runs = (run_restart(sample, k, "k-means++", seed, index, progress) for index in range(_TRIES))
        return objective(points, min(runs, key=lambda run: run.objective).centroids, progress=progress)

    return dict(enumerate(threads.each(reached, range(1, most + 1)), 1))


def _on_all_rows(points: Points, trial: Run, promised: float, progress: Progress) -> Run:
    """From the trial's own start, which shows the whole way. If that ends in a worse optimum, from the trial's end."""
    run = run_lloyd(points, trial.trail[0], progress=progress)
    return run if run.objective <= promised * (1 + ROUNDING) else run_lloyd(points, trial.centroids, progress=progress)


def winner(restarts: tuple[Restart, ...]) -> int:
    """The first of those that end lowest."""
    least = min(restart.objective for restart in restarts)
    return next(index for index, restart in enumerate(restarts) if restart.objective <= least * (1 + ROUNDING))


def near_the_best(restarts: tuple[Restart, ...]) -> int:
    """How many end within 0.01% of the lowest. On many rows, runs into one optimum still differ by a few rows."""
    least = min(restart.objective for restart in restarts)
    return sum(restart.objective <= least * 1.0001 for restart in restarts)
