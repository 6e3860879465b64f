import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans

from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.lloyd import algorithm, locality, neighborhoods
from stepmeans.core.lloyd.algorithm import run_from_grouping, run_lloyd
from stepmeans.core.lloyd.nearest import nearest_labels
from stepmeans.core.lloyd.points import ROUNDING, prepare
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import Progress
from tests.naive import naive_steps, squared_distances

TABLES = {
    "normal": lambda random, shape: random.normal(size=shape),
    "grid, with ties and duplicates": lambda random, shape: random.integers(0, 4, shape).astype(float),
    "heavy tails": lambda random, shape: random.standard_cauchy(shape),
    "far from zero": lambda random, shape: 1e9 + random.integers(0, 50, shape),
    "mixed units": lambda random, shape: random.normal(size=shape) * 10.0 ** random.integers(-9, 9, shape[1]),
    "gaps finer than float32": lambda random, shape: random.integers(0, 3, shape) + 1e-9 * random.normal(size=shape),
    "rare values, of any size": lambda random, shape: (
        (random.random(shape) < 0.03) * random.integers(1, 9, shape) * 10.0 ** random.integers(-60, 60)
    ),
    "tight groups": lambda random, shape: random.integers(0, 8, shape) + 0.15 * random.normal(size=shape),
}


def assert_same_steps(points, run, expected):
    expected = list(expected)
    assert run.step_count == len(expected)
    for index, (kind, labels, centroids, objective) in enumerate(expected):
        step = run.step(index)
        assert step.kind == kind
        assert_array_equal(run.labels_at(points, index), labels)
        assert_array_equal(step.sizes, np.bincount(labels, minlength=len(centroids)))
        assert_allclose(step.centroids, centroids, rtol=1e-13, atol=1e-14 * np.abs(points.values).max())
        assert step.objective == pytest.approx(objective, rel=1e-6, abs=1e-20)
        if kind == "assign" and index:
            assert step.moved == (labels != expected[index - 1][1]).sum()
    assert run.converged
    assert (np.diff(run.objectives) <= 0).all()


@pytest.mark.parametrize("table", TABLES)
@settings(max_examples=30)
@given(seed=st.integers(0, 10**6), weighted=st.booleans(), start=st.sampled_from(["rows", "anywhere", "grouping"]))
def test_every_step_equals_the_naive_algorithm(table, seed, weighted, start):
    random = np.random.default_rng(seed)
    n, p = random.integers(2, 400), random.choice([1, 2, 3, 5, 16, 17, 40])
    values = TABLES[table](random, (n, p))
    multipliers = np.append(1.0, random.choice([0, 0.5, 1, 2], p - 1))
    weights = np.append(1.0, random.choice([0, 0.25, 1, 8], n - 1)) if weighted else None
    distinct = len(np.unique((values * multipliers)[slice(None) if weights is None else weights > 0], axis=0))
    k = min(distinct, random.choice([1, 2, 3, 7, 40, 130]))
    points = prepare(values, weights).with_multipliers(multipliers)
    if start == "grouping":
        grouping = random.integers(k, size=n)
        run, given_start = run_from_grouping(points, grouping, k), {"grouping": grouping, "k": k}
    else:
        centroids = values[random.integers(n, size=k)] if start == "rows" else 3 * TABLES[table](random, (k, p))
        run, given_start = run_lloyd(points, centroids), {"centroids": centroids}
    assert_same_steps(points, run, naive_steps(values, **given_start, multipliers=multipliers, weights=weights))


@pytest.mark.parametrize(
    "table, p, k", [("normal", 2, 3), ("grid, with ties and duplicates", 4, 9), ("tight groups", 2, 70)]
)
def test_any_number_of_threads_gives_the_same_bits(monkeypatch, table, p, k):
    values = TABLES[table](np.random.default_rng(1), (26_000, p))
    points, runs = prepare(values), []
    monkeypatch.setattr(algorithm, "_WORTH_SHARING", 0)
    for count in 1, 2, 3, 7:
        monkeypatch.setattr(threads, "count", count)
        runs.append(run_lloyd(points, values[:k]))
    assert_same_steps(points, runs[0], naive_steps(values, values[:k]))
    for run in runs[1:]:
        for part in "labels", "trail", "objectives", "moved", "ties":
            assert_array_equal(getattr(run, part), getattr(runs[0], part))


@pytest.mark.parametrize("n, p, k", [(30_000, 6, 8), (20_000, 3, 300), (5_000, 30, 100)])
def test_agrees_with_scikit_learn(n, p, k):
    values = np.random.default_rng(2).normal(size=(n, p))
    run, peer = run_lloyd(values, values[:k]), KMeans(k, init=values[:k], tol=0, max_iter=5_000).fit(values)
    assert_array_equal(run.labels, peer.labels_)
    assert (run.iterations, run.objective) == (peer.n_iter_, pytest.approx(peer.inertia_))


def test_screening_leaves_close_calls_to_the_exact_rule():
    random = np.random.default_rng(3)
    centroids = random.normal(size=(2, 20)) + 50
    values = centroids.mean(axis=0) + np.outer(random.normal(size=5_000) * 1e-9, centroids[0] - centroids[1])
    values[0] = -1e4
    expected = squared_distances(values, centroids, np.ones(20)).argmin(axis=1)
    assert 0.4 < expected.mean() < 0.6
    assert_array_equal(nearest_labels(prepare(values), centroids), expected)


def test_a_tie_on_paper_is_a_tie_despite_rounding():
    values, centroids = np.array([[0.3], [0.5], [0.1]]), np.array([[0.5], [0.1]])
    assert (0.3 - 0.5) ** 2 > (0.3 - 0.1) ** 2
    first = run_lloyd(prepare(values, tie_tolerance=ROUNDING), centroids).step(0)
    assert (first.sizes.tolist(), first.ties) == ([2, 1], 1)


def test_an_outlier_that_leaves_a_cluster_leaves_no_rounding_behind():
    values = np.array([[0.1], [0.2], [0.3], [1e15], [1.1e15]])
    run = run_from_grouping(prepare(values), np.array([0, 0, 0, 0, 1]), 2)
    assert run.centroids[0, 0] == pytest.approx(0.2, rel=1e-15)


def test_empty_clusters_take_different_rows():
    values = np.array([[0.0], [1], [2], [3], [50], [50]])
    step = run_lloyd(values, np.array([[1.0], [900], [901]])).step(1)
    assert step.refills == {1: 4, 2: 0}


def test_the_cap_is_reported():
    values = np.random.default_rng(0).normal(size=(2_000, 2))
    points = prepare(values)
    run = run_lloyd(points, values[:5], max_iterations=3)
    assert (run.iterations, run.converged, run.step(-1).kind) == (3, False, "assign")
    assert_array_equal(run.labels, nearest_labels(points, run.centroids))


def test_inputs_are_left_alone_and_may_be_of_any_layout():
    values = np.asfortranarray(np.random.default_rng(0).normal(size=(300, 4)))
    values.flags.writeable = False
    start = values[:3].copy()
    assert_array_equal(run_lloyd(values, start).labels, run_lloyd(np.ascontiguousarray(values), start).labels)
    assert_array_equal(start, values[:3])


@pytest.mark.parametrize(
    "values, centroids, word",
    [
        ([[1.0], [np.nan]], [[1.0]], "finite"),
        ([[1.0], [2.0]], [[1.0, 2.0]], "each feature"),
        ([[0.1], [0.1], [0.1]], [[0.0], [1.0]], "distinct"),
        ([[1e200], [-1e200]], [[0.0], [1.0]], "too large"),
    ],
)
def test_unusable_input_is_refused(values, centroids, word):
    with pytest.raises(Refusal, match=word):
        run_lloyd(np.array(values), np.array(centroids))


def test_a_canceled_run_stops():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Canceled):
        run_lloyd(np.eye(3), np.eye(3), progress=progress)


@pytest.mark.parametrize("table", ["normal", "heavy tails", "tight groups", "far from zero"])
@pytest.mark.parametrize("p", [2, 4])
def test_with_many_clusters_ruling_centroids_out_changes_no_step(table, p):
    random = np.random.default_rng(p)
    values, weights = TABLES[table](random, (2_500, p)), random.choice([0, 0.25, 1, 8], 2_500)
    centroids = values[random.integers(2_500, size=locality.MANY + 3)]  # Some repeat, and are refilled.
    points = prepare(values, weights)
    assert_same_steps(points, run_lloyd(points, centroids), naive_steps(values, centroids, weights=weights))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("reach", [1, 1e25])
def test_in_many_dimensions_skipping_neighborhoods_changes_no_step(table, reach, monkeypatch):
    monkeypatch.setattr(neighborhoods, "_is_crowded", lambda centroids: True)
    random = np.random.default_rng(1)
    values, weights = TABLES[table](random, (900, 20)), random.choice([0, 0.25, 1, 8], 900)
    centroids = values[random.integers(900, size=locality.MANY + 3)]  # Some repeat, and are refilled.
    centroids[:40] *= reach
    points = prepare(values, weights)
    assert_same_steps(points, run_lloyd(points, centroids), naive_steps(values, centroids, weights=weights))


def test_neighborhoods_and_boxes_take_the_same_steps_over_several_stripes(monkeypatch):
    values = np.random.default_rng(2).normal(size=(20_001, 9))
    runs = []
    for is_crowded in True, False:
        monkeypatch.setattr(neighborhoods, "_is_crowded", lambda centroids, answer=is_crowded: answer)
        runs.append(run_lloyd(values, values[:300]))
    assert_array_equal(runs[0].labels, runs[1].labels)
    assert_array_equal(runs[0].moved, runs[1].moved)
    assert_allclose(runs[0].trail, runs[1].trail, atol=1e-14)


def test_neighborhoods_serve_only_where_the_centroids_really_spread_in_many_dimensions():
    random = np.random.default_rng(0)
    spread, flat = random.normal(size=(500, 12)), random.normal(size=(500, 2)) @ random.normal(size=(2, 12))
    around = neighborhoods.make_neighborhoods(prepare(spread), spread)
    assert sorted(around.members[around.members < 500]) == list(range(500))
    assert neighborhoods.make_neighborhoods(prepare(flat), flat) is None


def test_arranged_rows_are_the_same_rows_with_neighbors_together():
    values = np.random.default_rng(0).random((5_000, 2))
    points, order = locality.arranged(prepare(values))
    assert_array_equal(np.sort(order), np.arange(5_000))
    assert_array_equal(points.values, values[order])
    assert np.median(np.abs(np.diff(points.values, axis=0))) < 0.03
