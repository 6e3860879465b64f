from itertools import combinations

import numpy as np
import pytest

from stepmeans.core.spatial.neighbors import gabriel_edges, nearest_place
from tests.core.spatial.layouts import LAYOUTS, awkward, pieces, places


def naive_edges(xy):
    return [
        [a, b]
        for a, b in combinations(range(len(xy)), 2)
        if (np.delete(((xy - xy[a]) * (xy - xy[b])).sum(axis=1), [a, b]) > 1e-12).all()
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n", [3, 4, 90])
def test_edges_are_those_with_an_empty_diameter_circle(layout, n):
    xy = places(layout, n, np.random.default_rng(n))
    assert gabriel_edges(xy).tolist() == naive_edges(xy)


@pytest.mark.parametrize("name", ["one", "two", "line", "upright line", "grid", "circle", "one far away"])
def test_the_rule_holds_where_triangles_are_flat_or_tied(name):
    xy = awkward()[name]
    assert gabriel_edges(xy).tolist() == naive_edges(xy)


@pytest.mark.parametrize("name", awkward())
def test_the_graph_is_one_piece_with_few_edges(name):
    xy = awkward()[name]
    edges = gabriel_edges(xy)
    assert edges.shape[1] == 2 and len(edges) <= 6 * len(xy)
    assert (edges[:, 0] < edges[:, 1]).all()
    assert pieces(edges, np.zeros(len(xy))) == 1


def test_places_at_one_point_are_neighbors():
    counts = [1, 2, 3, 8, 9, 2000]
    point = np.repeat(np.arange(6), counts)
    edges = gabriel_edges(np.random.default_rng(0).random((6, 2))[point])
    assert pieces(edges, point) == 6
    within = point[edges[point[edges[:, 0]] == point[edges[:, 1]], 0]]
    assert np.bincount(within)[:4].tolist() == [0, 1, 3, 28]
    assert len(edges) < 3 * len(point)


def test_a_new_place_finds_the_first_of_the_nearest():
    random = np.random.default_rng(0)
    known, new = np.tile(random.random((20, 2)), (3, 1)), random.random((50, 2))
    assert np.array_equal(nearest_place(known, new), np.linalg.norm(new[:, None] - known, axis=2).argmin(axis=1))
    assert nearest_place(known, np.array([[np.nan, 0.0]])).tolist() == [-1]
