"""From longitude and latitude to kilometers on a flat map."""

import math
from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal

_EQUATOR_RADIUS = 6378.137  # In kilometers. This and the next are those of WGS 84.
_SQUARED_ECCENTRICITY = 0.00669438


class Projection(NamedTuple):
    """A linear map that is true to shape at its origin. Four plain numbers, so that it can be saved with a fit."""

    longitude: float
    latitude: float
    km_per_degree_east: float
    km_per_degree_north: float

    def to_km(self, longitude: Floats, latitude: Floats) -> Floats:
        """Return (n, 2) kilometers east and north of the origin, going the short way around. Gaps stay gaps."""
        east = _short_way(longitude - self.longitude) * self.km_per_degree_east
        return np.column_stack([east, (latitude - self.latitude) * self.km_per_degree_north])

    def to_degrees(self, xy: Floats) -> tuple[Floats, Floats]:
        """Return the longitudes, from -180 to 180, and the latitudes of (n, 2) points of the map."""
        longitude = _short_way(self.longitude + xy[:, 0] / self.km_per_degree_east)
        return longitude, self.latitude + xy[:, 1] / self.km_per_degree_north


def fit_projection(longitude: Floats, latitude: Floats) -> Projection:
    """Return the projection that suits these places. Longitudes may run from -180 to 180 or from 0 to 360."""
    if not len(longitude):
        raise Refusal("No row has a location. Choose the columns that hold the longitude and the latitude.")
    if not ((np.abs(longitude) <= 360).all() and (np.abs(latitude) <= 90).all()):
        raise Refusal(
            "A latitude must be a number from -90 to 90, and a longitude one from -360 to 360. "
            "Check that the location is in degrees, with the longitude first."
        )
    # The globe is cut open where there are no places, so a country on the date line stays whole.
    around = np.sort(longitude % 360)
    gaps = np.diff(around, append=around[0] + 360)
    widest = gaps.argmax()
    middle = _short_way(around[widest] + gaps[widest] / 2 + 180)

    # The median keeps the mainland true to shape when a few places lie overseas.
    parallel = float(np.median(latitude))
    angle = math.radians(min(abs(parallel), 89.0))  # At a pole, a degree east has no length.
    squeeze = 1 - _SQUARED_ECCENTRICITY * math.sin(angle) ** 2
    degree = math.radians(_EQUATOR_RADIUS) / math.sqrt(squeeze)
    return Projection(float(middle), parallel, degree * math.cos(angle), degree * (1 - _SQUARED_ECCENTRICITY) / squeeze)


def _short_way(degrees: Floats) -> Floats:
    return degrees - 360 * np.round(degrees / 360)
