"""Each feature's loadings on the two components in view, as arrows from the origin."""

from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from stepmeans.core.arrays import Floats
from stepmeans.plots.overlay import Overlay
from stepmeans.plots.palette import LIGHT

_MOST = 12


class LoadingArrows(Overlay):
    """Only their directions and relative lengths carry meaning, so they keep one size on screen."""

    def __init__(self) -> None:
        super().__init__()
        self.ink = LIGHT
        self.arrows: list[tuple[str, float, float]] = []

    def set_loadings(self, names: list[str], loadings: Floats) -> None:
        """`loadings` is (2, coordinates). The longest few are drawn."""
        lengths = np.linalg.norm(loadings, axis=0)
        longest = [j for j in np.argsort(-lengths)[:_MOST].tolist() if lengths[j] > 0.05 * lengths.max()]
        self.arrows = [(names[j], loadings[0, j] / lengths.max(), loadings[1, j] / lengths.max()) for j in longest]
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_device = painter.transform()
        view, origin = to_device.mapRect(self.boundingRect()), to_device.map(QPointF())
        if not view.contains(origin):
            return
        size = 0.33 * min(view.width(), view.height())
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        backing = QColor(self.ink.paper)
        backing.setAlpha(215)
        metrics, taken = painter.fontMetrics(), list[QRectF]()
        for name, x, y in self.arrows:
            tip = origin + QPointF(x * np.sign(to_device.m11()), y * np.sign(to_device.m22())) * size
            shaft = QLineF(tip, origin)
            barbs = [QLineF.fromPolar(8, shaft.angle() + turn).translated(tip) for turn in (-22, 22)]
            painter.setPen(QPen(QColor(self.ink.text), 1.2))
            painter.drawLines([shaft, *barbs])

            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 140)
            label = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height())
            outward = (tip - origin) / shaft.length()
            label.moveCenter(tip + QPointF(outward.x() * (label.width() / 2 + 3), outward.y() * label.height()))
            label.moveLeft(min(max(label.left(), view.left()), view.right() - label.width()))
            while any(label.intersects(other) for other in taken):
                label.translate(0, 3 if outward.y() >= 0 else -3)
            taken.append(label)
            painter.fillRect(label, backing)
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, text)
