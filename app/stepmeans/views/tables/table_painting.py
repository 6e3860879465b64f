"""Cells and titles, painted straight from their result columns. Qt's own way calls Python seven times a cell."""

import re
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QWidget

from stepmeans.model.grid import GridModel, Index
from stepmeans.plots.palette import cluster_color
from stepmeans.plots.theme import current_ink

PADDING, SWATCH = 5, 15
_SELECTED = QStyle.StateFlag.State_Selected
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FIGURE = re.compile(r"[-0-9.,]*")


class Titles(QHeaderView):
    def __init__(self, grid: GridModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._grid = grid

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 11)

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        column, ink, metrics = self._grid.columns[place], current_ink(), self.fontMetrics()
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), QColor(ink.line))
        text, area = column.title.replace("\n", " "), QRectF(rect).adjusted(PADDING, 0, -PADDING, -1)
        if self.isSortIndicatorShown() and self.sortIndicatorSection() == place:
            text = ("↑ " if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else "↓ ") + text
        inset = SWATCH * (column.cluster is not None)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) - inset + 1)
        if not column.is_text:
            area.setLeft(area.right() - metrics.horizontalAdvance(text) - inset)
        if column.cluster is not None:
            _paint_swatch(painter, QPointF(area.left() + 5.5, area.center().y()), cluster_color(column.cluster))
        painter.setPen(QColor(ink.muted))
        painter.drawText(area.adjusted(inset, 0, PADDING, 0), LEFT, text)


class Cells(QStyledItemDelegate):
    def __init__(self, grid: GridModel) -> None:
        super().__init__(grid)
        self._grid = grid
        self._ink, self._digit = current_ink(), 0

    def prepare(self, view: QWidget) -> None:
        """Look up what all the cells of one painting share."""
        self._ink, self._digit = current_ink(), view.fontMetrics().horizontalAdvance("0")

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        column, line, ink = self._grid.columns[index.column()], index.row(), self._ink
        area, text = QRectF(option.rect), column.shown(line)
        if _SELECTED in option.state or self._grid.is_marked(line):
            painter.fillRect(area, QColor(ink.tint))
        if (
            column.bars
            and text
            and line not in column.without_bar
            and not isinstance(value := column.values[line], str)
        ):
            low, high = column.bars
            unit, color = (area.width() - 6) / (high - low or 1), QColor(ink.accent if value >= 0 else ink.warning)
            color.setAlpha(56)
            bar = QRectF(
                area.left() + 3 - low * unit, area.top() + 3, min(max(value, low), high) * unit, area.height() - 6
            )
            painter.fillRect(bar.normalized(), color)
        area.adjust(PADDING, 0, -PADDING, 0)
        if len(column.swatches):
            if line < len(column.swatches) and (cluster := column.swatches[line]) is not None:
                swatch = column.colors[cluster] if column.colors else cluster_color(cluster)
                _paint_swatch(painter, QPointF(area.left() + 4.5, area.center().y()), swatch)
            area.adjust(SWATCH, 0, 0, 0)
        if is_strong := line in column.strong:
            painter.setFont(bold(option.font))
        painter.setPen(QColor(ink.warning if line in column.alarms else ink.text))
        text = text[:200].replace("\n", " ")
        # Measuring a text takes as long as drawing it, and most cells plainly fit.
        if is_strong or len(text) * self._digit * (1 if _FIGURE.fullmatch(text) else 2) > area.width():
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) + 1)
        painter.drawText(area, LEFT if column.is_text else RIGHT, text)
        if is_strong:
            painter.setFont(option.font)


def bold(font: QFont) -> QFont:
    bold = QFont(font)
    bold.setWeight(QFont.Weight.DemiBold)
    return bold


def _paint_swatch(painter: QPainter, center: QPointF, color: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawEllipse(center, 4.5, 4.5)
