"""Centroids as large, outlined, numbered discs that can be dragged. A covered one stands aside, on a stalk."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from stepmeans.core.arrays import Floats, Indices
from stepmeans.plots.overlay import Overlay
from stepmeans.plots.palette import LIGHT, cluster_color, text_on

_MOST_NUMBERED = 50  # More discs in view would bury the rows, so they shrink until the user zooms in.
# A sunflower of places around a disc, in radii and nearest first.
_AROUND = np.array([np.sqrt(10 + 2 * n) * np.array([np.cos(2.4 * n - 0.8), np.sin(2.4 * n - 0.8)]) for n in range(150)])


class CentroidMarks(Overlay):
    dragged = Signal()
    dropped = Signal(int, float, float)

    def __init__(self, radius: float = 11.0) -> None:
        super().__init__()
        self._radius = radius
        self.positions = np.empty((0, 2))
        self.ink = LIGHT
        self.movable = False
        self.setZValue(2)
        self.held: int | None = None

    def set_positions(self, positions: Floats) -> None:
        self.positions = positions.copy()
        self.update()

    def discs(self) -> tuple[Indices, Floats, float]:
        """The clusters in view, the centers of their discs in the scene, and the discs' radius."""
        to_scene, view = self.sceneTransform(), self.boundingRect().normalized()
        x, y = self.positions.T
        shown = np.flatnonzero((x >= view.left()) & (x <= view.right()) & (y >= view.top()) & (y <= view.bottom()))
        centers = self.positions[shown] * (to_scene.m11(), to_scene.m22()) + (to_scene.dx(), to_scene.dy())
        if len(shown) > _MOST_NUMBERED:
            return shown, centers, 3.5 if len(shown) <= 150 else 2.2
        radius = self._radius if len(shown) <= 15 else min(self._radius, 9.0)
        order = np.argsort(shown != self.held, kind="stable")  # The one in hand stays under the pointer.
        return shown[order], _set_apart(centers[order], radius, to_scene.mapRect(view)), radius

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_scene, (shown, centers, radius) = self.sceneTransform(), self.discs()
        numbered = len(shown) <= _MOST_NUMBERED
        font = QFont(painter.font())
        font.setBold(True)
        painter.setTransform(to_scene.inverted()[0], combine=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(shown) <= 2_000)
        edge = QColor(self.ink.text)
        edge.setAlpha(255 if len(shown) <= 150 else 110)
        outline = QPen(edge, 1.5 if numbered else 0.7)
        discs = list(zip(shown.tolist(), (QPointF(*center) for center in centers.tolist()), strict=True))
        if numbered:
            for cluster, center in discs:
                painter.setPen(QPen(QColor(cluster_color(cluster)), 2))  # In color, or it would pass for a trail.
                painter.drawLine(to_scene.map(QPointF(*self.positions[cluster])), center)
        for cluster, center in reversed(discs):
            color = cluster_color(cluster)
            if numbered:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.ink.paper))
                painter.drawEllipse(center, radius + 2.2, radius + 2.2)
            painter.setPen(outline)
            painter.setBrush(QColor(color))
            painter.drawEllipse(center, radius, radius)
            if numbered:
                text = str(cluster + 1)
                font.setPixelSize(round(radius * (1.15, 1.0, 0.8, 0.65, 0.55)[len(text) - 1]))
                painter.setFont(font)
                painter.setPen(QColor(text_on(color)))
                painter.drawText(QRectF(center.x() - 20, center.y() - 20, 40, 40), Qt.AlignmentFlag.AlignCenter, text)

    def at(self, point: QPointF) -> int | None:
        (shown, centers, radius), spot = self.discs(), self.mapToScene(point)
        distances = np.linalg.norm(centers - (spot.x(), spot.y()), axis=1)
        return int(shown[distances.argmin()]) if distances.min(initial=np.inf) <= max(radius, 4.0) else None

    def mouseDragEvent(self, event: Any) -> None:
        if event.isStart() and self.movable and event.button() == Qt.MouseButton.LeftButton:
            self.held = self.at(event.buttonDownPos())
        if self.held is None:
            event.ignore()
            return
        event.accept()
        cluster, x, y = self.held, event.pos().x(), event.pos().y()
        self.positions[cluster] = x, y
        self.update()
        self.dragged.emit()
        if event.isFinish():
            self.held = None
            self.dropped.emit(cluster, x, y)


def _set_apart(centers: Floats, radius: float, view: QRectF) -> Floats:
    """A disc whose number an earlier one would cover moves to the nearest free place."""
    covers = np.linalg.norm(centers[:, None] - centers, axis=2) < 1.5 * radius
    settled = np.zeros(len(centers), np.bool_)
    for disc in range(len(centers)):
        settled[disc] = not (covers[disc] & settled).any()
    centers, inside = centers.copy(), view.adjusted(radius, radius, -radius, -radius)
    for disc in np.flatnonzero(~settled).tolist():
        places = centers[disc] + radius * _AROUND
        gaps = places[:, None] - centers[settled]
        free = np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1) >= 2.4 * radius
        free &= ((places >= inside.topLeft().toTuple()) & (places <= inside.bottomRight().toTuple())).all(axis=1)
        centers[disc], settled[disc] = places[free.argmax()], True
    return centers
