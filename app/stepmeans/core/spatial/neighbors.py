"""Which places are neighbors."""

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.spatial.triangles import FEW, Sites, Triangles, sites_of, triangulate

_RIGHT_ANGLE = 1e-7  # A cosine up to this is a right angle, so that rounding gives a grid no diagonals.


def gabriel_edges(xy: Floats) -> Indices:
    """Return (m, 2) pairs of places whose diameter circle has no other place in it or on it, sorted, lower first.

    The graph is always in one piece: an island is joined to the mainland where the crossing is shortest.
    """
    sites = sites_of(xy)
    triangles = triangulate(sites.xy)
    pairs = np.sort(np.concatenate([_open_sides(sites, triangles), triangles.left_out, _at_one_point(sites.point)]))
    keys = np.sort(pairs[:, 0] * len(xy) + pairs[:, 1])
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(xy)))


def _open_sides(sites: Sites, triangles: Triangles) -> Indices:
    """Return (m, 2) the sides between two sites that both opposite corners see at less than a right angle."""
    n = len(sites.xy)
    xy = np.concatenate([sites.xy, triangles.xy[n:]])  # Without the tremor, which would decide right angles.
    first, second = triangles.sides()
    length = np.hypot(*(axis[second] - axis[first] for axis in xy.T))
    before, after = np.roll(length, 1, axis=1), np.roll(length, -1, axis=1)
    # Only a triangle's longest side can be blocked, so no rounding can ever cut the graph in two.
    blocked = (triangles.corner_products(xy) <= _RIGHT_ANGLE * before * after) & (length > np.maximum(before, after))
    kept = ~blocked & (first < n) & (second < n)
    keys = np.sort((np.minimum(first, second) * n + np.maximum(first, second))[kept])
    return np.column_stack(np.divmod(keys[1:][keys[1:] == keys[:-1]], n))


def nearest_place(known_xy: Floats, new_xy: Floats) -> Indices:
    """Return the known place nearest to each new one, or -1 for a gap. Of places at one point, it is the first."""
    from scipy.spatial import KDTree

    points, first = np.unique(known_xy, axis=0, return_index=True)
    located = np.isfinite(new_xy).all(axis=1)
    nearest = np.full(len(new_xy), -1, np.int64)
    nearest[located] = first[KDTree(points).query(new_xy[located])[1]]
    return nearest


def _at_one_point(point: Indices) -> Indices:
    """Return every pair among a few places at one point. A crowd has too many pairs, and keeps to its triangles."""
    order = np.argsort(point, kind="stable")
    order = order[np.bincount(point)[point[order]] <= FEW]
    pairs = np.concatenate([np.column_stack([order[:-gap], order[gap:]]) for gap in range(1, FEW)])
    return pairs[point[pairs[:, 0]] == point[pairs[:, 1]]]
