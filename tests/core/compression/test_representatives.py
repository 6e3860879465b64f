import numpy as np
import pytest

from stepmeans.core.compression import representatives
from stepmeans.core.compression.representatives import balanced_rows, nearest_rows
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.runtime import threads
from stepmeans.core.starts.search import run_restart


def clustered(seed, n=3000, k=40):
    points = prepare(np.random.default_rng(seed).gamma(2, size=(n, 4)))
    return points, run_restart(points, k, "k-means++", seed, 0)


def balanced(values, labels, k):
    return balanced_rows(values, np.zeros(values.shape[1]), labels, k, np.random.default_rng(0))


def test_nearest_is_the_first_among_equals():
    assert nearest_rows(np.array([4.0, 1, 1, 0.5, 9]), np.array([0, 0, 0, 1, 1], np.int32), 2).tolist() == [1, 3]


@pytest.mark.parametrize("candidates", [40_000, 400])
def test_balanced_rows_halve_the_error_in_curved_totals(monkeypatch, candidates):
    monkeypatch.setattr(representatives, "_CANDIDATES", candidates)
    errors = []
    for seed in range(6):
        points, run = clustered(seed)
        x = points.values
        unseen = np.column_stack([np.maximum(x[:, 0] - x[:, 1], 0), x[:, 2] ** 2, np.hypot(x[:, 0], x[:, 3])])
        nearest = nearest_rows(own_distances(points, run.centroids, run.labels), run.labels, 40)
        choices = balanced(x, run.labels, 40), nearest
        assert all(run.labels[rows].tolist() == list(range(40)) for rows in choices)
        errors.append([np.abs(run.sizes[-1] @ unseen[rows] / unseen.sum(axis=0) - 1).mean() for rows in choices])
    ours, plain = np.mean(errors, axis=0)
    assert ours < plain / 2


def test_the_same_on_one_thread(monkeypatch):
    points, run = clustered(0, n=20_000)
    shared = balanced(points.values, run.labels, 40)
    monkeypatch.setattr(threads, "count", 1)
    assert balanced(points.values, run.labels, 40).tolist() == shared.tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [[[0.0]], [[2.0, 2]] * 5, [[0.0, 1], [1, 1], [1, 1]]])
def test_one_cluster_of_few_or_equal_rows(values):
    rows = balanced(np.array(values), np.zeros(len(values), np.int32), 1)
    assert values[rows[0]] == values[-1]
