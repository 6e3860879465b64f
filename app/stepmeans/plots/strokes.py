"""Lines and outlines of the same weight on any screen, in a saved image and in a drawing.

pyqtgraph's pens count in the device's pixels, so alone they come out half as wide at double scale.
"""

from functools import cache
from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from stepmeans.plots.palette import Ink


def for_device(pen: QPen, painter: QPainter) -> QPen:
    scaled = QPen(pen)
    scaled.setWidthF(pen.widthF() * painter.device().devicePixelRatioF())
    return scaled


class Line(pg.PlotCurveItem):
    """A width of 0 is one pixel of the device, which Qt strokes far faster than any wider line."""

    def paint(self, painter: QPainter, *rest: Any) -> None:
        pen = self.opts["pen"]
        self.opts["pen"] = for_device(pen, painter)  # setPen would ask for another paint.
        super().paint(painter, *rest)
        self.opts["pen"] = pen


@cache  # pyqtgraph caches its drawn symbols by the identity of the shape and the pen.
def outlined(size: float, color: str, width: float = 1.0, symbol: str = "o") -> dict[str, Any]:
    """The options of a scatter plot whose markers have an outline. It is part of the shape, and scales with it."""
    whole = size + width
    shape = QTransform.fromScale(size / whole, size / whole).map(Symbols[symbol])
    return {"symbol": shape, "size": whole, "pen": QPen(QColor(color), width / whole)}


def ring_options(ink: Ink) -> dict[str, Any]:
    """The options of a scatter plot that rings a point, given twice: once for a halo, and once for the ring."""
    halo, ring = outlined(22, ink.paper, 7), outlined(22, ink.text, 2.5)
    return {option: [halo[option], ring[option]] for option in ring}
