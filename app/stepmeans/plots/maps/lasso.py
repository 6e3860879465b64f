"""A loop drawn by hand on a plot, and the points inside it."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from stepmeans.core.arrays import Floats, Indices
from stepmeans.plots.overlay import Overlay
from stepmeans.plots.plot import Plot

_SIDE = 2048


class Lasso(Overlay):
    """A plain drag draws it. With Shift, or with the middle button, the drag goes on to move the view."""

    closed = Signal(object)
    """With (2, corners), in the plot's units."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._plot, self.corners = plot, list[QPointF]()
        plot.plotItem.addItem(self, ignoreBounds=True)
        self.setZValue(1)  # Drags are offered from the top down: to the centroids, to this, and then to the view.

    def mouseDragEvent(self, event: Any) -> None:
        if event.isStart():
            if event.button() != Qt.MouseButton.LeftButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                return event.ignore()
            self.corners = [QPointF(event.buttonDownPos())]
        event.accept()
        self.corners.append(QPointF(event.pos()))
        if event.isFinish():
            corners, self.corners = self.corners, []
            self.closed.emit(np.array([corner.toTuple() for corner in corners]).T)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.corners:
            pen, fill = QPen(QColor(self._plot.ink.accent), 1.5, Qt.PenStyle.DashLine), QColor(self._plot.ink.accent)
            pen.setCosmetic(True)
            fill.setAlpha(30)
            painter.setPen(pen)
            painter.setBrush(fill)
            painter.drawPolygon(self.corners)


def inside(xy: Floats, corners: Floats) -> Indices:
    """Return the points of (2, n) within the loop. It is filled in as a fine image, so a long loop costs no more."""
    low, high = corners.min(axis=1, keepdims=True), corners.max(axis=1, keepdims=True)
    near = np.flatnonzero(((xy > low) & (xy < high)).all(axis=0))
    if not len(near):
        return near
    image = QImage(_SIDE, _SIDE, QImage.Format.Format_Grayscale8)
    image.fill(0)
    with QPainter(image) as painter:
        painter.fillPath(pg.arrayToQPath(*(corners - low) / (high - low) * _SIDE), Qt.GlobalColor.white)
    x, y = np.minimum((xy[:, near] - low) / (high - low) * _SIDE, _SIDE - 1).astype(np.int64)
    return near[np.frombuffer(image.constBits(), np.uint8).reshape(_SIDE, _SIDE)[y, x] > 0]
