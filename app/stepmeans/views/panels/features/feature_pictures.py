"""A feature's name over its share of the distance, and its histogram."""

import math

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from stepmeans.core.arrays import Floats
from stepmeans.plots.theme import current_ink
from stepmeans.views.tables.table_painting import LEFT, RIGHT, bold


class FeatureName(QAbstractButton):
    """A click opens the feature."""

    def __init__(self, name: str) -> None:
        super().__init__(checkable=True)
        self.name, self.remark = name, ""
        self.share, self.is_alarmed = math.nan, False
        self.setAccessibleName(f"Details of {name}")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height() + 7)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, area = current_ink(), QRectF(self.rect())
        share = QColor(ink.accent)
        share.setAlpha(130)
        with QPainter(self) as painter:
            if self.hasFocus():
                painter.setPen(QColor(ink.accent))
                painter.drawRect(area.adjusted(0, 0, -1, -1))
            if not math.isnan(self.share):
                painter.fillRect(QRectF(3, area.height() - 3, (area.width() - 3) * self.share, 2), share)
            if self.is_alarmed:
                painter.setFont(bold(self.font()))
                painter.setPen(QColor(ink.warning))
                painter.drawText(area, RIGHT, "!")
                area.adjust(0, 0, -8, 0)
            area.adjust(3, 0, 0, 0)
            painter.setFont(bold(self.font()) if self.isChecked() else self.font())
            for text, color in (self.name, ink.text), (self.remark, ink.muted):
                metrics, cut = painter.fontMetrics(), Qt.TextElideMode
                # Names often differ only at their ends.
                mode = cut.ElideMiddle if text is self.name else cut.ElideRight
                shown = metrics.elidedText(text.replace("\n", " "), mode, int(area.width()))
                painter.setPen(QColor(color))
                painter.drawText(area, LEFT, shown if len(shown) > 2 or shown == text else "")
                painter.setFont(self.font())
                area.adjust(metrics.horizontalAdvance(shown) + 6, 0, 0, 0)


class Histogram(QWidget):
    chosen = Signal(int, int)
    """The first and the last bar of a click or a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(48)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click a bar, or drag over several, to select their rows")
        self.counts: Floats = np.zeros(0)
        self.selected: Floats | None = None
        """The selected rows in each bar."""
        self._pressed = 0

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, width = current_ink(), self._bar_width()
        faint = QColor(ink.accent)
        faint.setAlpha(170 if self.selected is None else 60)
        with QPainter(self) as painter:
            for counts, color in (self.counts, faint), (self.selected, QColor(ink.accent)):
                if counts is not None and counts.any():
                    for place, height in enumerate(np.ceil(counts / self.counts.max() * self.height()).tolist()):
                        painter.fillRect(QRectF(place * width, self.height() - height, width - 1, height), color)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._bar_at(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(*sorted((self._pressed, self._bar_at(event))))

    def _bar_width(self) -> int:
        return max(2, min(36, self.width() // max(1, len(self.counts))))

    def _bar_at(self, event: QMouseEvent) -> int:
        return min(max(int(event.position().x()) // self._bar_width(), 0), max(len(self.counts) - 1, 0))
