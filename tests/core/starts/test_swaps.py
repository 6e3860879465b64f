import numpy as np
import pytest

from stepmeans.core.errors import Canceled
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.starts.search import run_restart
from stepmeans.core.starts.swaps import improve, utilities
from tests.naive import squared_distances


def grid(side=6, rows=30):
    centers = np.array([(x, y) for x in range(side) for y in range(side)]) * 10.0
    return prepare(
        np.repeat(centers, rows, axis=0) + np.random.default_rng(0).normal(size=(side**2 * rows, 2))
    ), centers


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_every_group_from_a_poor_start(seed):
    points, centers = grid()
    poor, best = run_restart(points, 36, "random-rows", seed, 0), run_lloyd(points, centers)
    assert poor.objective > 2 * best.objective
    assert improve(points, poor, seed).objective == pytest.approx(best.objective)


def test_the_result_is_a_plain_run_from_its_own_start():
    points, _ = grid()
    better = improve(points, run_restart(points, 36, "random-rows", 0, 0), 0)
    again = run_lloyd(points, better.trail[0])
    assert better.converged
    assert np.array_equal(again.trail, better.trail)
    assert np.array_equal(again.labels, better.labels)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    points = prepare(np.random.default_rng(1).random((2000, 3)))
    start = run_restart(points, 12, "random-rows", 0, 0)
    trails = []
    for count in 1, 4:
        monkeypatch.setattr(threads, "count", count)
        trails.append(improve(points, start, 3).trail)
    assert np.array_equal(*trails)


@pytest.mark.parametrize("seed", range(40))
def test_awkward_tables_keep_k_and_never_get_worse(seed):
    random = np.random.default_rng(seed)
    values = random.integers(3, size=(random.integers(2, 25), 2)) * 0.1
    weights = np.append(1.0, random.integers(3, size=len(values) - 1))
    points = prepare(values, weights, 1e-12).with_multipliers(np.array([1.0, seed % 3]))
    distinct = len(np.unique((values * points.multipliers)[weights > 0], axis=0))
    start = run_restart(points, int(random.integers(distinct)) + 1, "random-rows", seed, 0)
    better = improve(points, start, seed)
    assert better.objective <= start.objective
    assert better.centroids.shape == start.centroids.shape


@pytest.mark.parametrize("k", [2, 8, 9, 20])
def test_utility_is_the_rise_in_the_objective_without_that_centroid(k):
    random = np.random.default_rng(k)
    points = prepare(random.normal(size=(300, 3)), random.random(300)).with_multipliers(np.array([2.0, 0.0, 0.5]))
    run = run_restart(points, k, "k-means++", 0, 0)
    distances = squared_distances(points.values, run.centroids, points.multipliers)
    without = [np.delete(distances, cluster, axis=1).min(axis=1) @ points.row_weights for cluster in range(k)]
    assert utilities(points, run.centroids, run.labels) == pytest.approx(np.array(without) - run.objective)


def test_it_can_be_canceled():
    points, _ = grid()
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Canceled):
        improve(points, run_restart(points, 36, "random-rows", 0, 0), 0, progress)


def test_a_cluster_with_no_error_is_passed_over_for_one_with_next_to_none():
    points = prepare(np.array([[0.0], [0.0], [50.0], [50 + 1e-9], [100.0], [110.0], [120.0]]))
    run = run_lloyd(points, np.array([[0.0], [50.0], [110.0]]))
    assert improve(points, run, 0).objective == pytest.approx(200)
