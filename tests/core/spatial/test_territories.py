from itertools import product

import numpy as np
import pytest

from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.spatial import ward
from stepmeans.core.spatial.neighbors import gabriel_edges
from stepmeans.core.spatial.network import make_network
from stepmeans.core.spatial.shares import default_share
from stepmeans.core.spatial.territories import connected_territories
from tests.core.spatial.layouts import LAYOUTS, awkward, country, pieces


def region(n, seed=0, layout="even"):
    xy, exposure, mean, _ = country(layout, "smooth", n, 1000, seed)
    return prepare((mean / exposure)[:, None], exposure), gabriel_edges(xy), exposure


def objective(values, weights, labels):
    total = 0.0
    for inside in (labels == cluster for cluster in np.unique(labels[weights > 0])):
        mean = np.average(values[inside], axis=0, weights=weights[inside])
        total += weights[inside] @ np.square(values[inside] - mean).sum(axis=1)
    return total


def cut(edges, labels):
    return np.count_nonzero(labels[edges[:, 0]] != labels[edges[:, 1]])


def check(result, points, edges, exposure, k):
    for labels, reported, cut_edges in zip(result.labels, result.objectives, result.cut_edges, strict=True):
        assert np.unique(labels).tolist() == list(range(k))
        assert pieces(edges, labels) == k
        assert np.bincount(labels, exposure).min() >= result.least_share * exposure.sum() * (1 - 1e-9)
        assert reported == pytest.approx(objective(points.values * points.multipliers, points.row_weights, labels))
        assert cut_edges == cut(edges, labels)
    assert np.isfinite(result.centroids).all() and len(result.labels) < 20
    costs = result.objectives + result.beta * result.cut_edges
    assert (np.diff(costs) <= 1e-4 * costs[0]).all()


@pytest.mark.parametrize("seed", range(4))
def test_ward_merges_the_cheapest_pair_of_neighbors_each_time(seed, monkeypatch):
    monkeypatch.setattr(ward, "_BATCH", 20)
    random = np.random.default_rng(seed)
    values, weights, edges = random.normal(size=(25, 2)), random.random(25), gabriel_edges(random.random((25, 2)))
    labels = np.arange(25)
    for a, b in ward.ward_merges(make_network(values, weights, weights, edges, np.ones(len(edges))), 2, QUIET):
        options = [np.where(labels == one, other, labels) for one, other in labels[edges] if one != other]
        labels = np.where(labels == labels[a], labels[b], labels)
        assert objective(values, weights, labels) == pytest.approx(min(objective(values, weights, o) for o in options))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n, k, share", [(900, 6, None), (200, 8, 0.1)])
def test_every_pass_is_valid_and_the_last_beats_the_first(layout, n, k, share):
    points, edges, exposure = region(n, 1, layout)
    result = connected_territories(points, edges, exposure, k, share)
    check(result, points, edges, exposure, k)
    assert result.objectives[-1] < result.objectives[0]
    assert result.least_share == (share or 0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_case_reaches_the_best_of_all_divisions(seed):
    points, edges, exposure = region(8, seed)
    result = connected_territories(points, edges, exposure, 3, 0.1)
    divisions = (np.array([0, *rest]) for rest in product(range(3), repeat=7))
    best = min(
        objective(points.values, exposure, labels) + result.beta * cut(edges, labels)
        for labels in divisions
        if np.bincount(labels, exposure, 3).min() >= 0.1 * exposure.sum() and pieces(edges, labels) == 3
    )
    assert result.objectives[-1] + result.beta * result.cut_edges[-1] == pytest.approx(best)


@pytest.mark.parametrize("name", awkward())
def test_awkward_layouts_with_zero_weights_and_tied_or_flat_values(name):
    xy, random = awkward()[name], np.random.default_rng(0)
    n, edges = len(xy), gabriel_edges(xy)
    exposure = np.append(1.0, random.integers(3, size=n - 1))
    points = prepare(random.integers(3, size=(n, 3)) + 1e6, exposure)
    for k, multipliers in (1, [1, 1, 1]), (min(n, 5), [2, 0, 0.5]), (min(n, 5), [0, 0, 0]), (n, [1, 1, 1]):
        points = points.with_multipliers(np.array(multipliers, float))
        check(connected_territories(points, edges, exposure, k), points, edges, exposure, k)


def test_threads_and_last_digits_change_nothing(monkeypatch):
    points, edges, exposure = region(300)
    exposure[::7] = 0
    first = connected_territories(prepare(points.values, exposure), edges, exposure, 7, seed=5)
    monkeypatch.setattr(threads, "count", 1)
    blur = 1 + np.random.default_rng(0).normal(0, 1e-15, (2, 300))
    nudged = prepare(points.values * blur[0, :, None], exposure * blur[1])
    assert np.array_equal(connected_territories(nudged, edges, exposure * blur[1], 7, seed=5).labels, first.labels)


def test_the_default_share_gives_way_to_k_and_to_large_places():
    assert default_share(np.ones(1000), 10) == 0.01
    assert default_share(np.ones(1000), 200) == 0.0025
    assert default_share(np.array([997.0, 1, 1, 1]), 4) == 0.0005
    assert default_share(np.array([1.0, 0, 0]), 2) == 0


def test_islands_get_their_own_territories_or_a_refusal():
    edges = np.array([[0, 1], [1, 2], [2, 3], [4, 5]])
    points, exposure = prepare(np.arange(7.0)[:, None], np.ones(7)), np.ones(7)
    for k in 3, 4:
        check(connected_territories(points, edges, exposure, k, 1 / 7), points, edges, exposure, k)
    for k, share, words in (2, 0.0, "at least 3"), (3, 0.2, "3 parts"), (8, 0.0, "7 places"), (4, 0.3, "at most 25%"):
        with pytest.raises(Refusal, match=words):
            connected_territories(points, edges, exposure, k, share)


def test_a_share_that_only_the_graph_rules_out_is_refused_but_the_default_gives_way():
    star = np.column_stack([np.zeros(200, int), np.arange(1, 201)])
    points, exposure = prepare(np.random.default_rng(0).random((201, 1)), np.ones(201)), np.ones(201)
    with pytest.raises(Refusal, match="No way was found"):
        connected_territories(points, star, exposure, 3, 0.01)
    check(connected_territories(points, star, exposure, 3), points, star, exposure, 3)


@pytest.mark.parametrize("at", ["Merging neighbors", "Giving each territory its share", "Moving borders"])
def test_each_stage_can_be_canceled(at):
    progress = Progress(lambda stage, _: progress.cancel() if stage == at else None)
    with pytest.raises(Canceled):
        connected_territories(*region(100), 5, 0.15, progress=progress)
