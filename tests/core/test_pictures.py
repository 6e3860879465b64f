from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from stepmeans.core.boundaries import boundary_segments
from stepmeans.core.raster import nearest_dot, project, render

COLORS = np.array([[255, 0, 0], [0, 0, 255]], np.uint8)


def test_overlapping_clusters_mix_by_count_in_any_order():
    xy, labels = np.full((2, 400), 0.5), np.repeat(np.int32([0, 1]), [300, 100])
    image = render(xy, labels, COLORS, (0, 1, 0, 1), (21, 21))
    assert image[10, 10, :3].tolist() == [191, 0, 64]
    assert_array_equal(image, render(xy, labels[::-1].copy(), COLORS, (0, 1, 0, 1), (21, 21)))


def test_one_row_among_a_million_still_shows():
    xy = np.full((2, 1_000_000), 0.25)
    xy[:, 0] = 0.8, 0.6
    image = render(xy, np.zeros(xy.shape[1], np.int32), COLORS, (0, 1, 0, 1), (100, 50))
    assert image[30, 80, 3] > 100
    assert image[5, 5, 3] == 0


@pytest.mark.parametrize("zoom", [1.0, 2.0])
def test_a_dot_looks_the_same_on_every_line_and_rows_out_of_view_leave_no_mark(zoom):
    def drawn(*places):
        xy = np.array(places).T.copy()
        return render(xy, np.zeros(len(places), np.int32), COLORS, (0, 30, 0, 150), (30, 150), zoom)

    first = drawn((15.5, 10.5))
    assert first[10, 15, 3] > 200
    for up in range(130):
        outside = [(-0.01, 9.0), (30.0, 9.0), (9.0, 150.0), (9.0, -0.01), (1e300, -1e300)]
        assert_array_equal(drawn((15.5, 10.5 + up), *outside), np.roll(first, up, axis=0))


def test_projection_and_picking():
    random = np.random.default_rng(0)
    values, matrix = random.normal(size=(500, 4)), random.normal(size=(2, 4))
    xy, ends = project(values, matrix, np.array([1.0, 2.0]))
    assert_allclose(xy, (values @ matrix.T + (1, 2)).T)
    assert_allclose(ends, np.column_stack([xy.min(axis=1), xy.max(axis=1)]))
    assert (nearest_dot(xy, *xy[:, 77], 0.1, 0.1), nearest_dot(xy, 99.0, 99.0, 0.1, 0.1)) == (77, -1)


@pytest.mark.parametrize("seed", range(10))
def test_boundaries_are_where_the_two_nearest_centroids_tie(seed):
    random = np.random.default_rng(seed)
    centroids, root = random.normal(size=(7, 2)), random.normal(size=(2, 2))
    segments = boundary_segments(centroids, root.T @ root, np.array([1e4, 1e4]))

    def distances(points):
        return np.square((points[:, None] - centroids) @ root.T).sum(axis=2)

    for share in 0.01, 0.5, 0.99:
        nearest = np.sort(distances(segments[:, 0] * share + segments[:, 1] * (1 - share)), axis=1)
        assert_allclose(nearest[:, 0], nearest[:, 1], rtol=1e-8)
    drawn = {frozenset(pair) for pair in np.argsort(distances(segments.mean(axis=1)), axis=1)[:, :2]}
    walk = distances(np.linspace(random.normal(size=2), random.normal(size=2) * 3, 5_000)).argmin(axis=1)
    assert {frozenset(pair) for pair in pairwise(walk) if pair[0] != pair[1]} <= drawn
