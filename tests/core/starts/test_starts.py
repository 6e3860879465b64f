import numpy as np
import pytest
from numpy.testing import assert_array_equal

from stepmeans.core.lloyd import locality
from stepmeans.core.lloyd.distinct import first_distinct
from stepmeans.core.lloyd.points import ROUNDING, prepare
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET
from stepmeans.core.starts import draws, plus_plus, search
from tests.naive import squared_distances


def naive_plus_plus(values, weights, multipliers, k, random):
    def draw(costs, shares):
        return np.searchsorted(np.cumsum(costs), shares * costs.sum(), side="right")

    chosen = list(draw(weights, random.random(1)))
    for shares in random.random((k, min(8, 2 + int(np.log(k)))))[:-1]:
        closest = squared_distances(values, values[chosen], multipliers).min(axis=1)
        candidates = draw(weights * closest, shares)
        after = np.minimum(closest[:, None], squared_distances(values, values[candidates], multipliers))
        chosen.append(candidates[(weights @ after).argmin()])
    return values[chosen]


@pytest.mark.parametrize("n, p, k", [(40, 1, 3), (700, 4, 9), (3_000, 11, 60), (70_000, 6, 5)])
@pytest.mark.parametrize("count", [1, 3])
def test_plus_plus_equals_the_naive_greedy_rule(monkeypatch, n, p, k, count):
    monkeypatch.setattr(threads, "count", count)
    random = np.random.default_rng(n)
    values, weights, multipliers = random.normal(size=(n, p)), random.choice([0, 0.5, 3], n), random.uniform(0.2, 2, p)
    found = draws.kmeans_plus_plus(prepare(values, weights).with_multipliers(multipliers), k, np.random.default_rng(5))
    assert_array_equal(found, naive_plus_plus(values, weights, multipliers, k, np.random.default_rng(5)))


@pytest.mark.parametrize("draw", [draws.kmeans_plus_plus, draws.random_rows])
def test_starts_are_distinct_rows_that_have_weight(draw):
    values = np.append(np.zeros(5_000), [1, 2, 3, 99])[:, None]
    points = prepare(values, np.append(np.ones(5_003), 0))
    for seed in range(5):
        assert sorted(draw(points, 4, np.random.default_rng(seed)).ravel()) == [0, 1, 2, 3]


def test_plus_plus_finds_rows_that_only_float64_tells_apart():
    values = np.array([0, 0, 0, 0, 0, 1, 1 + 1e-12, 1 + 2e-12])[:, None]
    found = draws.kmeans_plus_plus(prepare(values), 4, np.random.default_rng(0))
    assert sorted(found.ravel()) == sorted(set(values.ravel()))


def test_distinct_rows_ignore_unused_features_and_the_sign_of_zero():
    points = prepare(np.array([[0.0, 1], [-0.0, 2], [1, 3]])).with_multipliers(np.array([1.0, 0]))
    assert first_distinct(points, 3, np.empty(0, np.int64)).tolist() == [0, 2]


@pytest.mark.parametrize("kind", ["k-means++", "random-rows", "random-grouping"])
def test_the_best_restart_wins_and_more_restarts_only_add(kind):
    points = prepare(np.random.default_rng(0).normal(size=(400, 2)))
    (run, few, _), (_, many, _) = search.best_of(points, 9, kind, 6, 0), search.best_of(points, 9, kind, 9, 0)
    assert len({restart.objective for restart in few}) > 1
    assert (run.objective, few) == (min(restart.objective for restart in few), many[:6])


def test_restarts_a_hair_above_the_lowest_count_as_reaching_it():
    assert search.near_the_best(tuple(search.Restart(end, 1) for end in (100.02, 100, 100.009, 130))) == 2


@pytest.mark.parametrize("seed", range(40))
def test_ties_keep_their_winners_after_renumbering(seed):
    points = prepare(np.random.default_rng(seed).integers(0, 7, (14, 1)).astype(float), tie_tolerance=ROUNDING)
    run = search.run_restart(points, 3, "random-rows", seed, 0)
    before, order = run, np.argsort(run.centroids[:, 0])
    run = run.renumbered(order)
    assert_array_equal(order[run.labels], before.labels)
    for centroids, sizes in zip(run.trail, run.sizes, strict=True):
        assert_array_equal(np.bincount(run.candidates.nearest(points, centroids), minlength=3), sizes)
    assert (np.diff(run.centroids[:, 0]) > 0).all()


@pytest.mark.parametrize("weighted", [False, True])
def test_with_many_clusters_skipping_far_blocks_changes_no_draw(monkeypatch, weighted):
    random = np.random.default_rng(0)
    points = prepare(random.lognormal(size=(20_000, 3)), random.integers(3, size=20_000) if weighted else None)
    quick = plus_plus.spread_rows(points, 300, 7, np.random.default_rng(1), QUIET)
    ordered, order = locality.arranged(points)
    monkeypatch.setattr(plus_plus, "MANY", 301)
    plain = plus_plus.spread_rows(ordered, 300, order.tolist().index(7), np.random.default_rng(1), QUIET)
    assert quick.tolist() == order[plain].tolist()
