import numpy as np
import pytest

from stepmeans.core.errors import Refusal
from stepmeans.core.spatial.projection import Projection, fit_projection


def great_circle(longitude, latitude):
    east, north = np.radians(longitude), np.radians(latitude)
    on_globe = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    return 2 * 6371 * np.arcsin(np.linalg.norm(on_globe[1:] - on_globe[0], axis=1) / 2)


@pytest.mark.parametrize("center", [(4, 51), (0, 0), (180, -17), (-70, -40), (20, 68)])
@pytest.mark.parametrize("least", [-180, 0])
def test_distances_are_true_anywhere_on_the_globe(center, least):
    longitude, latitude = (center + np.random.default_rng(0).uniform(-0.5, 0.5, (50, 2))).T
    longitude = (longitude - least) % 360 + least
    projection = fit_projection(longitude, latitude)
    xy = projection.to_km(longitude, latitude)
    assert np.linalg.norm(xy[1:] - xy[0], axis=1) == pytest.approx(great_circle(longitude, latitude), rel=0.025)
    assert np.array_equal(Projection(*projection).to_km(longitude[:3], latitude[:3]), xy[:3])
    assert projection.to_km(*projection.to_degrees(xy)) == pytest.approx(xy)


def test_one_place_is_the_origin_even_at_a_pole():
    place = np.array([30.0]), np.array([90.0])
    projection = fit_projection(*place)
    assert projection.km_per_degree_east > 1
    assert not projection.to_km(*place).any()


@pytest.mark.parametrize("longitude, latitude", [([], []), ([40.0], [120.0]), ([2e5], [50.0]), ([np.nan], [1.0])])
def test_what_is_not_degrees_is_refused(longitude, latitude):
    with pytest.raises(Refusal):
        fit_projection(np.array(longitude), np.array(latitude))
