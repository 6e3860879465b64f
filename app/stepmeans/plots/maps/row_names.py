"""The names of a small table's rows, beside their markers."""

from collections import defaultdict
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from stepmeans.data.keys import naming_column
from stepmeans.plots.maps.centroid_marks import CentroidMarks
from stepmeans.plots.maps.map_picture import Picture
from stepmeans.plots.overlay import Overlay
from stepmeans.plots.palette import LIGHT

_MOST_NAMED = 20
_CLEARANCE = 16  # Pixels: a centroid's disc may sit on the row.
_DOT, _DISC = 6, 12
_ABOVE = (0, -1.4), (0, 1.4), (0, -2.4), (0, 2.4)
_AROUND = (1, 0), (-1, 0), *_ABOVE[:2], (1, -1), (-1, 1), (1, 1), (-1, -1), *_ABOVE[2:]


class RowNames(Overlay):
    def __init__(self, centroids: CentroidMarks) -> None:
        super().__init__()
        self.ink = LIGHT
        self.names: dict[tuple[float, float], list[str]] = {}
        self._centroids = centroids
        """Names keep clear of these."""

    def name_rows(self, picture: Picture | None) -> None:
        self.names = defaultdict(list)
        if picture and len((fit := picture.frame.fit).rows) <= _MOST_NAMED:
            key = naming_column(fit.table, fit.recipe.key)
            for row, x, y in zip(fit.rows.tolist(), *picture.xy.tolist(), strict=True):
                self.names[x, y].append(key.cell(row) if key else str(row + 1))
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_device, metrics = painter.transform(), painter.fontMetrics()
        marks = [(place, _DOT) for place in self.names]
        marks += [((x, y), _DISC) for x, y in self._centroids.positions.tolist()] if marks else []
        taken = [QRectF(-size, -size, 2 * size, 2 * size).translated(to_device.map(QPointF(*at))) for at, size in marks]
        view = to_device.mapRect(self.boundingRect())
        is_line = len({y for _, y in self.names}) == 1
        sides = _ABOVE if is_line else _AROUND
        painter.resetTransform()
        painter.setPen(QColor(self.ink.muted))
        for (x, y), names in self.names.items():
            text = metrics.elidedText(" ".join(", ".join(names).split()), Qt.TextElideMode.ElideRight, 90)
            spot, box = to_device.map(QPointF(x, y)), QRectF(0, 0, metrics.horizontalAdvance(text), metrics.height())
            for across, down in sides:
                offset = QPointF(across * (_CLEARANCE + box.width() / 2), down * _CLEARANCE)
                box.moveCenter(spot + offset)
                if view.contains(box) and not any(box.intersects(other) for other in taken):
                    taken.append(QRectF(box))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                    break
