import numpy as np
import pytest
from numpy.testing import assert_array_equal

from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.runtime import threads
from stepmeans.core.starts import coreset, search


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(coreset, "_LEAST_ROWS", 300)
    monkeypatch.setattr(coreset, "_ROWS_PER_CLUSTER", 10)


@pytest.mark.parametrize("seed", range(12))
def test_the_kept_restart_is_a_plain_run_on_all_rows_that_ends_no_higher_than_listed(seed):
    random = np.random.default_rng(seed)
    points = prepare(random.lognormal(size=(4000, 3)), random.integers(0, 4, 4000).astype(float))
    for keep in None, seed % 4:
        run, restarts, sample_rows = search.best_of(points, 7, "k-means++", 4, seed, keep=keep)
        assert 0 < sample_rows < 400
        assert run.converged
        assert_array_equal(run.labels, run_lloyd(points, run.trail[0]).labels)
        listed = restarts[search.winner(restarts) if keep is None else keep]
        assert run.objective <= listed.objective * (1 + 1e-12)


def test_a_start_that_leads_astray_on_all_rows_gives_way_to_the_trials_end():
    points = prepare(np.array([[0.0, 0], [0, 1], [9, 0], [9, 1]]))
    trial = run_lloyd(np.array([[0.0, 0], [9, 1]]), np.array([[4.5, 0], [4.5, 1]]))
    assert run_lloyd(points, trial.trail[0]).objective == 81
    assert search._on_all_rows(points, trial, 2.0, search.QUIET).objective == 1


@pytest.mark.parametrize("seed", range(8))
def test_one_huge_claim_gets_its_own_cluster(seed):
    values = np.random.default_rng(seed).normal(size=(20_000, 2))
    values[777] = 5_000
    run = search.best_of(prepare(values), 2, "k-means++", 2, seed).run
    assert sorted(run.sizes[-1]) == [1, 19_999]


def test_a_sample_with_too_few_distinct_rows_is_not_used():
    values = np.zeros((20_000, 1))
    values[:3, 0] = 1e6, 1e-3, 2e-3
    run, _, sample_rows = search.best_of(prepare(values), 4, "k-means++", 2, 0)
    assert (sample_rows, run.objective) == (0, 0)


def test_neither_threads_nor_further_restarts_change_a_restart(monkeypatch):
    points = prepare(np.random.default_rng(0).normal(size=(3000, 2)))
    many = search.best_of(points, 9, "random-rows", 6, 0, keep=2)
    monkeypatch.setattr(threads, "count", 1)
    few = search.best_of(points, 9, "random-rows", 3, 0, keep=2)
    assert few.restarts == many.restarts[:3]
    assert_array_equal(few.run.trail, many.run.trail)
