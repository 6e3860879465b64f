"""The Delaunay triangles of places, which the neighbor graph and the map both rest on."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal

FEW = 8
"""Up to this many places at one point stand in a ring, and each is a neighbor of all the others."""

_ONE_POINT = 2.0**-20  # Of the layout's width, so about a meter in a thousand kilometers.
_SPREAD = 0.05  # Of the distance to the next point.
_TREMOR = 1e-9
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_FRAME = 4 * np.array([[-1.0, -1.1], [1.2, -1.0], [1.0, 1.3], [-1.4, 1.0]])


class Sites(NamedTuple):
    """Places moved and shrunk into a square of width 1 around 0, with no two at one point."""

    xy: Floats
    point: Indices
    """(n,) the same number for places that were at one point."""
    center: Floats
    width: float


class Triangles(NamedTuple):
    xy: Floats
    """The sites, then four far corners."""
    corners: Indices
    """(t, 3) counterclockwise."""
    across: Indices
    """(t, 3) the triangle that lies opposite each corner, or -1."""
    left_out: Indices
    """(l, 2) each site that is too near another to be told from it, with that other."""

    def sides(self) -> tuple[Indices, Indices]:
        """Return where the side opposite each corner begins and ends, (t, 3) each, with its triangle on the left."""
        return np.roll(self.corners, -1, axis=1), np.roll(self.corners, -2, axis=1)

    def centers(self) -> Floats:
        """Return (t, 2) the center of the circle through each triangle's corners."""
        a, b, c = (self.xy[:, 0] + 1j * self.xy[:, 1])[self.corners.T]
        b, c = b - a, c - a
        center = a + 0.5j * (b * np.abs(c) ** 2 - c * np.abs(b) ** 2) / (b.conj() * c).imag
        return np.column_stack([center.real, center.imag])

    def corner_products(self, xy: Floats) -> Floats:
        """Return (t, 3) the dot product of the two sides at each corner, which is negative for an obtuse angle."""
        first, second = self.sides()
        x, y = ((axis[first] - axis[self.corners]) * (axis[second] - axis[self.corners]) for axis in xy.T)
        return x + y


def sites_of(xy: Floats) -> Sites:
    """Return a site for each place. Places at one point are set a little apart, so that each has a cell of its own."""
    from scipy.spatial import KDTree

    if not len(xy) or not np.isfinite(xy).all():
        raise Refusal("Every place needs a location. Fill in the gaps, or leave those places out.")
    low, high = xy.min(axis=0), xy.max(axis=0)
    center, width = (low + high) / 2, float((high - low).max())
    if width <= 1e-12 * np.abs(center).max():
        width = 1.0
    unit = (xy - center) / width
    east, north = np.round(unit / _ONE_POINT).astype(np.int64).T
    _, first, point, counts = np.unique(east * 2**32 + north, True, True, True)
    shared = np.flatnonzero(counts[point] > 1)
    if len(shared):
        shared = shared[np.argsort(point[shared], kind="stable")]
        home = point[shared]
        rank = np.arange(len(shared)) - np.searchsorted(home, home)
        room = np.minimum(KDTree(unit[first]).query(unit[first[home]], [2])[0][:, 0], 1.0)
        # A few stand in a ring, which gives each a wedge. A crowd fills a disc as the seeds of a sunflower do.
        ring = counts[home] <= FEW
        angle = 1 + rank * np.where(ring, 2 * np.pi / counts[home], _GOLDEN_ANGLE)
        # Qhull would leave out sites that stood any closer, even though another point may be as near.
        widest = np.maximum(_SPREAD * room, 4 * _ONE_POINT * np.sqrt(counts[home]))
        radius = widest * np.where(ring, 1.0, np.sqrt((rank + 0.5) / counts[home]))
        unit[shared] = _ONE_POINT * np.column_stack([east, north])[shared] + radius[:, None] * np.column_stack(
            [np.cos(angle), np.sin(angle)]
        )
    return Sites(unit, point, center, width)


def triangulate(xy: Floats) -> Triangles:
    """Return the triangles of sites. Far corners are added, so that one site or a line of them is no special case."""
    from scipy.spatial import Delaunay

    # Qhull is very slow where many sites lie on one circle, and a fixed tremor takes them off it.
    framed = np.concatenate([xy + np.random.default_rng(0).uniform(-_TREMOR, _TREMOR, xy.shape), _FRAME])
    mesh = Delaunay(framed)
    left_out = mesh.coplanar[:, ::2].astype(np.int64)
    return Triangles(framed, mesh.simplices.astype(np.int64), mesh.neighbors.astype(np.int64), left_out)
