"""Many small shapes and texts as one item: an item for each would take longer to make than to draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QPainter, QPainterPath, QPen

from stepmeans.plots.overlay import Overlay
from stepmeans.plots.plot import Plot
from stepmeans.plots.strokes import for_device

MOST_CLUSTERS = 200
"""Pictures with a band for each cluster draw no more than this many."""


class Sketch(Overlay):
    """Places are in the plot's units, and line widths and text sizes in pixels."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self.texts: list[tuple[QPointF, str, QColor, float, float]] = []
        self._shapes: list[tuple[QPainterPath, QPen, QBrush]] = []
        self._font: QFont = plot.font()
        plot.plotItem.addItem(self, ignoreBounds=True)

    def clear(self) -> None:
        self.texts, self._shapes = [], []
        self.update()

    def fill(self, x: ArrayLike, y: ArrayLike, color: str, opacity: float = 1.0) -> None:
        shade = QColor(color)
        shade.setAlphaF(opacity)
        self._shapes.append((_path(x, y), pg.mkPen(None), QBrush(shade)))

    def box(self, left: float, right: float, low: float, high: float, color: str, opacity: float = 1.0) -> None:
        self.fill([left, right, right, left], [low, low, high, high], color, opacity)

    def line(self, x: ArrayLike, y: ArrayLike, color: str, width: float = 1.0, dashed: bool = False) -> None:
        pen = pg.mkPen(color, width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        self._shapes.append((_path(x, y), pen, QBrush()))

    def text(self, x: float, y: float, text: str, color: str, anchor: float = 0.5, room: float = 0.0) -> None:
        """`anchor` is 0 where the text begins at x, and 1 where it ends there. It is cut short to fit any `room`."""
        self.texts.append((QPointF(x, y), text, QColor(color), anchor, room))

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for path, pen, brush in self._shapes:
            painter.setPen(for_device(pen, painter))
            painter.setBrush(brush)
            painter.drawPath(path)
        to_scene = self.sceneTransform()
        painter.setTransform(to_scene.inverted()[0], combine=True)
        painter.setFont(self._font)
        metrics = painter.fontMetrics()
        for place, text, color, anchor, room in self.texts:
            if room:
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room * to_scene.m11()))
            painter.setPen(color)
            shift = QPointF(-anchor * metrics.horizontalAdvance(text), metrics.capHeight() / 2)
            painter.drawText(to_scene.map(place) + shift, text)


def name_ticks(plot: Plot, side: str, places: np.ndarray, names: Sequence[str], most: int = 25) -> None:
    """Names in place of numbers along an axis, thinned out to `most`, and cut short where they are long."""
    metrics, step = plot.fontMetrics(), -(-len(names) // most)
    ticks = [
        (float(place), metrics.elidedText(name.replace("\n", " "), Qt.TextElideMode.ElideMiddle, 320))
        for place, name in zip(places[::step], names[::step], strict=True)
    ]
    axis = plot.axis(side)
    axis.setTicks([ticks])
    axis.setStyle(tickLength=0, hideOverlappingLabels=False)
    if side == "left":
        axis.setWidth(max(metrics.horizontalAdvance(name) for _, name in ticks) + 12)


def _path(x: ArrayLike, y: ArrayLike) -> QPainterPath:
    return pg.arrayToQPath(np.asarray(x, np.float64), np.asarray(y, np.float64), finiteCheck=False)
