"""The map: rows colored by cluster, with the centroids and their trails."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QWidget

from stepmeans.core.arrays import Floats
from stepmeans.core.boundaries import boundary_segments
from stepmeans.core.raster import Box, Pixels
from stepmeans.plots.maps.centroid_marks import CentroidMarks
from stepmeans.plots.maps.loading_arrows import LoadingArrows
from stepmeans.plots.maps.map_picture import MOST_MARKERS, Picture
from stepmeans.plots.maps.raster_plot import RasterPlot
from stepmeans.plots.maps.row_names import RowNames
from stepmeans.plots.overlay import Overlay
from stepmeans.plots.palette import Ink
from stepmeans.plots.strokes import Line, outlined, ring_options

_MOST_SPOKES = 200
_MOST_OUTLINED = 50
_MOST_BOUNDED = 60
_MOST_TRAIL_POINTS = 3_000


class ClusterMap(RasterPlot):
    def __init__(self, ink: Ink | None = None, parent: QWidget | None = None) -> None:
        super().__init__("Map", ink, parent)
        self.picture: Picture | None = None
        self.show_loadings = False
        self.boundaries, self.spokes = Line(connect="pairs"), Line(connect="pairs")
        self.image, self.marked_image = pg.ImageItem(), pg.ImageItem()
        self.markers, self.marked = pg.ScatterPlotItem(), pg.ScatterPlotItem()
        self.trails, self.ring = Line(), pg.ScatterPlotItem()
        self.arrows, self.centroids = LoadingArrows(), CentroidMarks()
        self.names = RowNames(self.centroids)
        layers = (self.image, self.marked_image, self.boundaries, self.spokes, self.markers, self.marked, self.trails)
        for item in (*layers, self.names, self.arrows, self.centroids, self.ring):
            self.plotItem.addItem(item, ignoreBounds=True)
        for scatter in self.markers, self.marked, self.ring:
            scatter.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.ring.setZValue(3)
        self.passing = [self.trails, self.ring]
        self.plotItem.disableAutoRange()
        self.axis("left").setStyle(autoReduceTextSpace=False)  # A changing margin would resize the map over and over.
        self.centroids.dragged.connect(lambda: self.move_centroids(self.centroids.positions))

    def show_picture(self, picture: Picture, centroids: Floats | None = None) -> None:
        """`centroids` are map positions to use while they are still on their way to the picture's."""
        old, self.picture = self.picture, picture
        frame, projection = picture.frame, picture.projection
        self.key = picture.look.key(frame.fit)
        self.plotItem.setOpacity(1)
        self.set_titles(*projection.titles)
        for side, axis in zip(("bottom", "left"), projection.axes, strict=True):
            self.axis(side).whole = axis.kind == "row"
            if self.axis(side).style["showValues"] != (is_real := axis.kind != "none"):
                self.axis(side).setStyle(showValues=is_real)
                self.axis(side).setOpacity(float(is_real))
        if picture.viewport.box is None:
            self.plotItem.setRange(xRange=picture.box[:2], yRange=picture.box[2:], padding=0)
        self.plotItem.vb.prepareForPaint()  # Left until the paint, the new range would cause a second one.
        _show_image(self.image, picture.image, picture.box)
        _show_image(self.marked_image, picture.marked_image, picture.box)
        is_behind = picture.marked_image is not None or picture.look.chosen is not None
        for layer in self.image, self.markers:
            layer.setOpacity(0.25 if is_behind else 1.0)
        if old is None or old.frame is not frame or old.xy is not picture.xy or old.look is not picture.look:
            self._draw_markers(picture)

        self.arrows.setVisible(self.show_loadings and projection.shows_components)
        if self.arrows.isVisible():
            loadings = projection.components.loadings[[axis.place for axis in projection.axes]]
            self.arrows.set_loadings(projection.names, loadings)
        if self.centroids.held is None:
            self.move_centroids(projection.place(frame.centroids) if centroids is None else centroids)

    def clear_picture(self) -> None:
        self.picture = None
        for item in self.plotItem.items:
            if not isinstance(item, Overlay):
                item.clear()
        self.names.name_rows(None)
        self.plotItem.setOpacity(0)  # Axes with nothing on them would mislead. Hidden, they would lose their layout.
        self.arrows.hide()
        self.centroids.set_positions(np.empty((0, 2)))

    def move_centroids(self, positions: Floats) -> None:
        """Put the centroids, and all that hangs on them, at these (k, 2) map positions."""
        if (picture := self.picture) is None:
            return
        ink = self.centroids.ink = self.arrows.ink = self.names.ink = self.ink
        frame, projection = picture.frame, picture.projection
        self.centroids.set_positions(positions)

        earlier = frame.fit.run.trail[: frame.fit.run.position(frame.index)[0]]
        stride = len(earlier) * len(positions) // _MOST_TRAIL_POINTS + 1
        paths = np.concatenate([projection.place(earlier[::stride]), positions[None]]).transpose(1, 0, 2)
        joined = np.arange(paths.size // 2) % paths.shape[1] < paths.shape[1] - 1
        pen = pg.mkPen(_faded(ink.text, 170), width=1.5 if joined.sum() < 300 else 0)
        self.trails.setData(*paths.reshape(-1, 2).T, connect=joined, pen=pen)

        spokes = np.empty((0, 2))
        if len(frame.labels) <= _MOST_SPOKES:
            spokes = np.stack([picture.xy.T, positions[frame.labels]], axis=1).reshape(-1, 2)
        self.spokes.setData(*spokes.T, connect="pairs", pen=pg.mkPen(_faded(ink.muted, 110)))

        edges = np.empty((0, 2))
        if len(positions) <= _MOST_BOUNDED and (metric := projection.metric()) is not None:
            reach = 30 * np.maximum(np.ptp(picture.ends, axis=1), np.diff(picture.box)[::2])
            edges = boundary_segments(positions, metric, reach).reshape(-1, 2)
        self.boundaries.setData(*edges.T, connect="pairs", pen=pg.mkPen(ink.muted, style=Qt.PenStyle.DashLine))

    def ring_row(self, position: int | None) -> None:
        if self.picture is None or position is None:
            self.ring.clear()
        else:
            x, y = self.picture.xy[:, [position, position]]
            self.ring.setData(x, y, brush=None, **ring_options(self.ink))

    def restyle(self) -> None:
        if self.picture:
            self._draw_markers(self.picture)
            self.move_centroids(self.centroids.positions)

    def _draw_markers(self, picture: Picture) -> None:
        labels, marked = picture.colors[picture.codes[:MOST_MARKERS]], picture.marked
        self.names.name_rows(picture)
        size = float(np.interp(len(picture.codes), [20, 200, MOST_MARKERS], [12, 8, 6]))
        if picture.image is None:
            self.markers.setData(*picture.xy, brush=_brushes(labels), **outlined(size, self.ink.paper, 0.7))
        else:
            self.markers.clear()
        if picture.marked_image is None and len(marked):
            marker = outlined(size + 1, self.ink.text, 1.4 if len(marked) < 200 else 1)
            if picture.look.chosen is not None and len(marked) > _MOST_OUTLINED:
                marker = outlined(size, self.ink.paper, 0.4)
            self.marked.setData(*picture.xy[:, marked], brush=_brushes(picture.colors[picture.codes[marked]]), **marker)
        else:
            self.marked.clear()


def _show_image(item: pg.ImageItem, pixels: Pixels | None, box: Box) -> None:
    item.setVisible(pixels is not None)
    if pixels is None:
        item.clear()
        return
    left, right, bottom, top = box
    item.setImage(pixels, autoLevels=False, levels=None)
    item.setRect(QRectF(left, bottom, right - left, top - bottom))


def _brushes(colors: Pixels) -> list[QBrush]:
    return [_brush(*color) for color in colors.tolist()]


@cache
def _brush(red: int, green: int, blue: int) -> QBrush:
    """One object a color: pyqtgraph caches its drawn symbols by the brush's identity."""
    return QBrush(QColor(red, green, blue))


def _faded(color: str, alpha: int) -> QColor:
    faded = QColor(color)
    faded.setAlpha(alpha)
    return faded
