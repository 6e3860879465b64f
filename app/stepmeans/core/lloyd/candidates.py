"""Which centroids a row may join, and which of them wins a tie."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.groups import members
from stepmeans.core.lloyd.nearest import relabel
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime.progress import QUIET, Progress


class Candidates(NamedTuple):
    """By default a row may join any centroid, and the lowest-numbered wins a tie."""

    precedence: Indices | None = None
    """(k,) the clusters in the order in which they win ties."""
    row_segments: Labels | None = None
    """(n,) where rows may join only the centroids of their own segment."""
    cluster_segments: Labels | None = None
    """(k,)"""

    def clusters(self, k: int, segment: int | None = None) -> Indices:
        """Return the clusters of one segment, or all, in the order in which they win ties."""
        order = np.arange(k) if self.precedence is None else self.precedence
        return (
            order
            if segment is None or self.cluster_segments is None
            else order[self.cluster_segments[order] == segment]
        )

    def for_row(self, position: int, k: int) -> Indices:
        return self.clusters(k, None if self.row_segments is None else int(self.row_segments[position]))

    def take(self, rows: Indices) -> "Candidates":
        return self if self.row_segments is None else self._replace(row_segments=self.row_segments[rows])

    def nearest(self, points: Points, centroids: Floats, progress: Progress = QUIET) -> Labels:
        """Return every row's label after one assign step."""
        labels = np.empty(len(points.values), np.int32)
        self.relabel(points, centroids, None, labels, progress)
        return labels

    def relabel(
        self, points: Points, centroids: Floats, rows: Indices | None, labels: Labels, progress: Progress = QUIET
    ) -> None:
        """Write the nearest centroid of these rows, or of all, into (n,) labels."""
        if self.precedence is None and self.row_segments is None:
            return relabel(points, centroids, rows, labels, progress)
        rows = np.arange(len(labels)) if rows is None else rows
        parts = [rows] if self.row_segments is None else [rows[at] for at in members(self.row_segments[rows], 1)]
        for segment, own in enumerate(parts):
            if len(own):
                clusters = self.clusters(len(centroids), segment)
                relabel(points, centroids[clusters], own, labels, progress)
                labels[own] = clusters[labels[own]]
