"""New rows on the fitted map, over the fitted rows in gray."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from stepmeans.analysis.fit.applying import Applied
from stepmeans.core.arrays import Floats
from stepmeans.core.raster import Box, Pixels, project, render
from stepmeans.data.words import percent
from stepmeans.plots.maps.centroid_marks import CentroidMarks
from stepmeans.plots.maps.map_picture import Viewport
from stepmeans.plots.maps.raster_plot import RasterPlot
from stepmeans.plots.palette import cluster_rgb
from stepmeans.plots.strokes import outlined

_GRAY = np.array([[140, 146, 155]], np.uint8)
_RING = 11
MOST_RINGS = 500


@dataclass(frozen=True, eq=False)
class Placed:
    applied: Applied
    titles: tuple[str, str]
    equal_scale: bool
    xy: Floats | None
    """(2, n), or None for rows that went by a lookup and so have no place on the map."""
    fitted_xy: Floats | None
    centroids: Floats
    """(k, 2)"""
    ends: Floats
    """(2, 2) the least and the greatest of all that, on each axis."""


@dataclass(frozen=True, eq=False)
class Layers:
    box: Box
    new: Pixels
    fitted: Pixels | None
    rings: Floats
    """(2, m) the rows that lie farthest beyond the fitted ones."""


def place_rows(applied: Applied, fitted_z: Floats | None = None) -> Placed:
    """For any thread. The axes are the fitted components, or the coordinates where there are only one or two."""
    if applied.labeling.z is None:
        return Placed(applied, ("", ""), False, None, None, np.empty((0, 2)), np.zeros((2, 2)))
    space, components = applied.rule.space, applied.rule.components
    used = np.flatnonzero(space.multipliers).tolist()
    matrix, offset, titles = np.zeros((2, len(space.multipliers))), np.zeros(2), ["", "Row number"]
    for axis, place in enumerate(used[:2]):
        if len(used) > 2:
            matrix[axis] = components.loadings[axis] * components.multipliers
            offset[axis] = -matrix[axis] @ components.means
            titles[axis] = f"PC{axis + 1} ({percent(components.shares[axis], 0)} of the fitted variance)"
        else:
            matrix[axis, place], offset[axis] = space.spreads[place], space.centers[place]
            titles[axis] = space.coordinate_labels[place]
    xy, centroids = project(applied.labeling.z, matrix, offset)[0], applied.rule.centroids @ matrix.T + offset
    if len(used) == 1:  # The fitted rows have no place among these row numbers.
        xy[1], fitted_z = applied.labeling.rows + 1, None
        centroids[:, 1] = (xy[1, 0] + xy[1, -1]) / 2
    fitted_xy = None if fitted_z is None else project(fitted_z, matrix, offset)[0]
    parts = [part for part in (xy, fitted_xy, centroids.T) if part is not None]
    ends = np.column_stack(
        [np.min([p.min(axis=1) for p in parts], axis=0), np.max([p.max(axis=1) for p in parts], axis=0)]
    )
    return Placed(applied, (titles[0], titles[1]), len(used) > 2, xy, fitted_xy, centroids, ends)


def draw_layers(placed: Placed, viewport: Viewport) -> Layers:
    """For any thread."""
    size, zoom = viewport.size, viewport.zoom
    middle, half = placed.ends.mean(axis=1), np.ptp(placed.ends, axis=1) * 0.56
    if placed.equal_scale:
        half = (half / size).max() * np.array(size)
    half = np.where(half > 1e-9 * np.abs(middle), half, np.maximum(1.0, 1e-6 * np.abs(middle)))
    box = middle[0] - half[0], middle[0] + half[0], middle[1] - half[1], middle[1] + half[1]
    applied, fitted = placed.applied, None
    assert applied.labeling.squared_distances is not None and placed.xy is not None
    if placed.fitted_xy is not None:
        fitted = render(placed.fitted_xy, np.zeros(placed.fitted_xy.shape[1], np.int32), _GRAY, box, size, zoom)
    new = render(placed.xy, applied.labeling.labels, cluster_rgb(applied.rule.k), box, size, zoom)
    farther = np.flatnonzero(applied.farther)
    farthest = farther[np.argsort(-applied.labeling.squared_distances[farther])[:MOST_RINGS]]
    return Layers(box, new, fitted, placed.xy[:, farthest])


class NewRowsMap(RasterPlot):
    def __init__(self) -> None:
        super().__init__("Map of the new rows")
        self.fitted, self.new = pg.ImageItem(opacity=0.3), pg.ImageItem()
        self.rings, self.centroids = pg.ScatterPlotItem(), CentroidMarks()
        for item in self.fitted, self.new, self.rings, self.centroids:
            self.plotItem.addItem(item, ignoreBounds=True)
        self.plotItem.disableAutoRange()
        self.axis("left").setStyle(autoReduceTextSpace=False)

    def show_layers(self, placed: Placed, layers: Layers) -> None:
        left, right, bottom, top = layers.box
        self.set_titles(*placed.titles)
        self.plotItem.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        for item, pixels in (self.fitted, layers.fitted), (self.new, layers.new):
            item.setVisible(pixels is not None)
            if pixels is not None:
                item.setImage(pixels, autoLevels=False, levels=None)
                item.setRect(QRectF(left, bottom, right - left, top - bottom))
        self.rings.setData(*layers.rings, brush=None, **outlined(_RING, self.ink.text))
        self.centroids.set_positions(placed.centroids)
        self.restyle()

    def restyle(self) -> None:
        self.centroids.ink = self.ink
        self.rings.setPen(outlined(_RING, self.ink.text)["pen"])
