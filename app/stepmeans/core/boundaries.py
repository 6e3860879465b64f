"""The lines between clusters in a plane."""

import numpy as np

from stepmeans.core.arrays import Floats


def boundary_segments(centroids: Floats, metric: Floats, reach: Floats) -> Floats:
    """(segments, 2, 2) ends of the edges between (k, 2) centroids, where d²(u, c) = (u - c)' metric (u - c).

    An edge that never ends is cut `reach` (one length per axis) from the midpoint of its two centroids.
    """
    first, second = np.triu_indices(len(centroids), 1)
    normals = (centroids[second] - centroids[first]) @ metric
    lengths = np.linalg.norm(normals[:, ::-1] / reach, axis=1)
    first, second, normals, lengths = (part[lengths > 0] for part in (first, second, normals, lengths))
    middles = (centroids[first] + centroids[second]) / 2
    along = normals[:, ::-1] * (1, -1) / lengths[:, None]

    # At middle + t along, centroid c is no nearer than `first` while slope t <= room.
    toward = (centroids[None] - centroids[first, None]) @ metric
    slope = np.einsum("pcj,pj->pc", toward, along)
    room = np.einsum("pcj,pcj->pc", toward, (centroids[None] + centroids[first, None]) / 2 - middles[:, None])
    slope[np.arange(len(first)), second] = room[np.arange(len(first)), second] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        low = np.where(slope < 0, room / slope, -1.0).max(axis=1, initial=-1.0)
        high = np.where(slope > 0, room / slope, 1.0).min(axis=1, initial=1.0)
    exists = (low < high) & ~((slope == 0) & (room < 0)).any(axis=1)
    return (middles[:, None] + np.stack([low, high], axis=1)[:, :, None] * along[:, None])[exists]
