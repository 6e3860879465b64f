"""The cells of a map: for each place, the land that is nearer to it than to any other."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.spatial.coast import sea_points
from stepmeans.core.spatial.network import pieces
from stepmeans.core.spatial.triangles import sites_of, triangulate

_NO_LENGTH = 1e-7  # Of the layout's width. A grid's cells meet corner to corner in sides that are only rounding.


class Cells(NamedTuple):
    """Convex cells that tile the land, in the units of the places."""

    vertices: Floats
    """(v, 2) counterclockwise around each cell, without repeating the first."""
    offsets: Indices
    """(n + 1,) place i has `vertices[offsets[i] : offsets[i + 1]]`. Rarely, one a hair from another has none."""
    sides: Floats
    """(s, 2, 2) the two ends of each side that two cells share."""
    side_places: Indices
    """(s, 2)"""
    outline: Floats
    """(c, 2, 2) the two ends of each stretch of coast, with the land on its left."""
    outline_places: Indices
    """(c,)"""
    island: Indices
    """(n,) the piece of land that each place is on, from 0 for the one with the most places."""

    def borders(self, labels: Labels) -> Floats:
        """Return (b, 2, 2) the sides that lie between two clusters."""
        return self.sides[labels[self.side_places[:, 0]] != labels[self.side_places[:, 1]]]


def map_cells(xy: Floats, progress: Progress = QUIET) -> Cells:
    """Return the Voronoi cells of places, clipped to the land they cover. Places at one point divide their cell."""
    progress.report("Drawing the map", 0.0)
    n, sites = len(xy), sites_of(xy)
    sea = sea_points(sites, triangulate(sites.xy))
    progress.report("Drawing the map", 0.5)
    triangles = triangulate(np.concatenate([sites.xy, sea]))
    progress.check()
    centers = triangles.centers()

    # A side of a cell joins the centers of the two triangles at an edge. Going from right to left, it has the
    # place where that edge begins on its left.
    first, second = triangles.sides()
    left, corner = np.nonzero(first < n)
    place, other, right = first[left, corner], second[left, corner], triangles.across[left, corner]
    outward = triangles.xy[other] - triangles.xy[place]
    order = np.lexsort((np.arctan2(outward[:, 1], outward[:, 0]), place))
    place, other, ends = place[order], other[order], centers[np.column_stack([right, left])[order]]
    offsets = np.append(0, np.cumsum(np.bincount(place, minlength=n)))

    real = np.abs(ends[:, 0] - ends[:, 1]).max(axis=1) > _NO_LENGTH
    shared, coast = real & (place < other) & (other < n), other >= n
    pairs = np.column_stack([place, other])[shared]
    island = pieces(n, np.concatenate([pairs, triangles.left_out[(triangles.left_out < n).all(axis=1)]]))
    rank = np.argsort(np.argsort(-np.bincount(island), kind="stable"))
    ends = sites.center + sites.width * ends
    return Cells(ends[:, 0].copy(), offsets, ends[shared], pairs, ends[coast], place[coast], rank[island])


def land_edges(xy: Floats, edges: Indices, cells: Cells) -> Indices:
    """Return the edges that cross no water, and the shortest crossings that keep the graph in one piece.

    The Gabriel graph joins the two shores of a long inlet, so a territory that is one piece in it can look like two.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    n, (a, b) = len(xy), edges.T
    keys = np.minimum(a, b) * n + np.maximum(a, b)
    dry = np.isin(keys, cells.side_places[:, 0] * n + cells.side_places[:, 1])
    # The tree takes dry edges first. Each weight is a rank, from which the edge is found again.
    order = np.lexsort((np.linalg.norm(xy[a] - xy[b], axis=1), ~dry))
    tree = minimum_spanning_tree(coo_array((np.arange(1.0, len(order) + 1), (a[order], b[order])), (n, n)))
    dry[order[tree.data.astype(np.int64) - 1]] = True
    return edges[dry]
