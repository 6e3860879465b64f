import numpy as np
import pytest

from stepmeans.core.spatial.cells import land_edges, map_cells
from stepmeans.core.spatial.neighbors import gabriel_edges
from tests.core.spatial.layouts import LAYOUTS, awkward, pieces, places

EVERY_LAYOUT = awkward() | {layout: places(layout, 500, np.random.default_rng(0)) for layout in LAYOUTS}


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def polygons(cells):
    return np.split(cells.vertices, cells.offsets[1:-1])


def covering(cells, spots):
    """Return (cells, spots) whether each spot is inside each cell."""
    sides = ((corners[:, None], np.roll(corners, -1, axis=0)[:, None]) for corners in polygons(cells))
    return np.array([(cross(end - start, spots - start) > -1e-9).all(axis=0) for start, end in sides])


@pytest.mark.parametrize("name", EVERY_LAYOUT)
def test_cells_tile_the_outline_and_sides_lie_midway(name):
    xy = EVERY_LAYOUT[name]
    cells, width = map_cells(xy), np.ptp(xy, axis=0).max() or 1
    areas = np.array([cross(p - xy[0], np.roll(p, -1, axis=0) - xy[0]).sum() / 2 for p in polygons(cells)])
    assert len(areas) == len(xy) and (areas > 0).all()
    assert areas.sum() == pytest.approx(cross(*(cells.outline - xy[0]).swapaxes(0, 1)).sum() / 2)
    assert np.abs(cells.vertices - xy.mean(axis=0)).max() < 1.5 * width
    assert pieces(land_edges(xy, gabriel_edges(xy), cells), np.zeros(len(xy))) == 1
    if "repeats" not in name:
        one, other = (np.linalg.norm(cells.sides - xy[side, None], axis=2) for side in cells.side_places.T)
        assert one == pytest.approx(other, abs=0.1 if name == "one point" else 1e-7 * width)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_land_belongs_to_the_nearest_place_and_none_is_far_from_one(layout):
    xy = EVERY_LAYOUT[layout]
    spots = np.concatenate([xy, np.random.default_rng(1).uniform(-100, 500, (1500, 2))])
    inside, distances = covering(map_cells(xy), spots), np.linalg.norm(xy[:, None] - spots, axis=2)
    land = inside.any(axis=0)
    assert land[: len(xy)].all() and inside.sum(axis=0).max() == 1
    assert np.array_equal(inside.argmax(axis=0)[land], distances.argmin(axis=0)[land])
    assert distances.min(axis=0)[land].max() < 50


@pytest.mark.parametrize("layout", ["even", "towns"])
def test_a_solid_country_has_no_lakes(layout):
    inland = np.random.default_rng(1).uniform(50, 250, (1000, 2))
    assert covering(map_cells(EVERY_LAYOUT[layout]), inland).any(axis=0).all()


def test_a_bay_and_a_lake_stay_open_and_only_an_island_is_reached_over_water():
    xy = places("bay", 1500, np.random.default_rng(0))
    cells = map_cells(xy)
    assert not covering(cells, np.array([[180.0, 150], [250, 150], [78, 150]])).any()
    assert np.array_equal(cells.island, xy.sum(axis=1) > 520)
    edges = land_edges(xy, gabriel_edges(xy), cells)
    long = edges[np.linalg.norm(xy[edges[:, 0]] - xy[edges[:, 1]], axis=1) > 25]
    assert np.sort(cells.island[long]).tolist() == [[0, 1]]


def test_borders_run_between_clusters():
    xy = np.indices((4, 4)).reshape(2, -1).T.astype(float)
    borders = map_cells(xy).borders((xy[:, 0] > 1).astype(np.int32))
    assert borders[:, :, 0] == pytest.approx(np.full((4, 2), 1.5))
