"""Where the land ends, judged from the places alone.

A wide empty circle between places is water. Points are set in it just offshore, and their Voronoi cells are the sea.
"""

import numpy as np

from stepmeans.core.arrays import Floats, Mask
from stepmeans.core.spatial.network import pieces
from stepmeans.core.spatial.triangles import Sites, Triangles

# These are in spacings. A spacing is about the distance from a place to its sixth nearest.
_NEAREST = 6
_SHALLOW = 1.0  # The radius of an empty circle into which a bay can reach.
_DEEP = 1.55  # The radius of one that is water by itself. Random places leave hardly any so wide.
_OFFSHORE = 0.85  # The coast lies halfway there.
_DIRECTIONS = np.exp(2j * np.pi * (np.arange(16) + 0.3) / 16)


def sea_points(sites: Sites, triangles: Triangles) -> Floats:
    """Return (s, 2) points offshore, in the sites' units."""
    from scipy.spatial import KDTree

    n = len(sites.xy)
    spacing = _spacing(sites)
    centers = triangles.centers()
    radius = np.linalg.norm(centers - triangles.xy[triangles.corners[:, 0]], axis=1)
    water = _water(triangles, radius, spacing)

    # Each place beside water looks toward the middle of that water, and all around for open sea.
    triangle, corner = np.nonzero(water[:, None] & (triangles.corners < n))
    site = triangles.corners[triangle, corner]
    toward = (centers[triangle] - sites.xy[site]) / radius[triangle, None]
    shore = np.unique(site)
    around = np.repeat(shore, len(_DIRECTIONS))
    ways = np.tile(np.column_stack([_DIRECTIONS.real, _DIRECTIONS.imag]), (len(shore), 1))
    reach = 1.5 * _SHALLOW * spacing[around]
    is_open = KDTree(sites.xy).query(sites.xy[around] + reach[:, None] * ways)[0] >= reach * (1 - 1e-6)
    site, toward = np.append(site, around[is_open]), np.concatenate([toward, ways[is_open]])
    return sites.xy[site] + _OFFSHORE * spacing[site, None] * toward


def _spacing(sites: Sites) -> Floats:
    from scipy.spatial import KDTree

    points = sites.xy[np.unique(sites.point, return_index=True)[1]]
    if len(points) == 1:
        return np.ones(len(sites.xy))
    distances, near = KDTree(points).query(points, min(len(points), 2 * _NEAREST + 1))
    own = distances[:, min(_NEAREST, len(points) - 1)]
    # A lone island would take the width of the sea for its spacing, and a town would make lakes of the fields around.
    usual, sparse = np.quantile(own, [0.7, 0.95])
    typical = np.median(np.minimum(own, 2 * sparse)[near], axis=1)
    return np.clip(np.maximum(typical, np.minimum(own, sparse)), usual, 1.0)[sites.point]


def _water(triangles: Triangles, radius: Floats, spacing: Floats) -> Mask:
    """Return which triangles are water: the deep ones, and the shallow ones that open onto them."""
    n = len(spacing)
    local = np.append(spacing, np.zeros(4))[triangles.corners].max(axis=1)
    outside = (triangles.corners >= n).any(axis=1)
    wide = outside | (radius > _SHALLOW * local)
    first, second = triangles.sides()
    gate = np.linalg.norm(triangles.xy[first] - triangles.xy[second], axis=2)
    # Water passes through a wide gap, or opposite an obtuse corner, where the circle lies mostly beyond the side.
    passable = wide[:, None] & wide[triangles.across] & (triangles.across >= 0)
    passable &= (gate > 2 * _SHALLOW * local[:, None]) | (triangles.corner_products(triangles.xy) < 0)
    body = pieces(len(radius), np.column_stack([np.nonzero(passable)[0], triangles.across[passable]]))
    # A lake must also be wide for the country beyond its shore, or it is only a thinly settled part.
    beyond = np.zeros(n + 4)
    np.maximum.at(beyond, triangles.corners[~outside].ravel(), np.repeat(local[~outside], 3))
    return np.isin(body, body[outside | (radius > _DEEP * beyond[triangles.corners].max(axis=1))])
