"""Points and centroids on a line or on two features, with the boundaries between the centroids."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from stepmeans.core.arrays import Floats
from stepmeans.core.boundaries import boundary_segments
from stepmeans.plots.maps.centroid_marks import CentroidMarks
from stepmeans.plots.maps.row_names import RowNames
from stepmeans.plots.palette import cluster_color
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.strokes import Line, outlined


class BoundaryPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Points and centroids")
        self.plain, self.boundaries = Line(connect="pairs"), Line(connect="pairs")
        self.dots, self.centroids = pg.ScatterPlotItem(), CentroidMarks()
        self.names = RowNames(self.centroids)
        for item in self.plain, self.boundaries, self.names, self.centroids, self.dots:
            self.plotItem.addItem(item, ignoreBounds=True)
        self.dots.setZValue(3)
        self.plotItem.setAspectLocked(True)

    @drawing
    def show_points(
        self, points: Floats, names: Sequence[str], labels: Sequence[int | None], centroids: Floats, multipliers: Floats
    ) -> None:
        """A point that is tied has no label. The boundaries for equal multipliers are dotted."""
        ink = self.centroids.ink = self.names.ink = self.ink
        is_line = points.shape[1] == 1
        self.axis("left").setOpacity(0.0 if is_line else 1.0)
        if is_line:
            points, centroids = (np.pad(values, [(0, 0), (0, 1)]) for values in (points, centroids))
            multipliers = np.append(multipliers, 1.0)
        everything = np.concatenate([points, centroids])
        margin = 0.2 * (np.ptp(everything, axis=0).max() or 1.0)
        (left, bottom), (right, top) = everything.min(axis=0) - margin, everything.max(axis=0) + margin
        self.plotItem.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        pens = pg.mkPen(ink.muted, style=Qt.PenStyle.DotLine), pg.mkPen(ink.text, width=1.5)
        for line, weights, pen in zip((self.plain, self.boundaries), (np.ones(2), multipliers), pens, strict=True):
            edges = boundary_segments(centroids, np.diag(np.square(weights)), np.full(2, 100 * margin))
            line.setData(*edges.reshape(-1, 2).T, connect="pairs", pen=pen)
        brushes = [pg.mkBrush(ink.muted if label is None else cluster_color(label)) for label in labels]
        self.dots.setData(*points.T, brush=brushes, **outlined(11, ink.paper, 1))
        self.centroids.set_positions(centroids)
        self.names.names = {}
        for name, (x, y) in zip(names, points.tolist(), strict=True):
            self.names.names.setdefault((x, y), []).append(name)
        self.names.update()
