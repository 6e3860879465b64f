"""A table whose first column stays in sight while the rest scrolls, like a frozen pane in Excel."""

from PySide6.QtCore import QModelIndex, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyleOptionViewItem, QTableView, QWidget

from stepmeans.model.grid import GridModel, Index
from stepmeans.plots.theme import current_ink
from stepmeans.views.tables.table_painting import Cells, Titles


class FrozenNames(QTableView):
    """Only a column of names is frozen, and only if it leaves most of the room to the figures."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = GridModel(self)
        self.setModel(self.grid)
        self.cells, self.titles = Cells(self.grid), Titles(self.grid, self)
        self.setItemDelegate(self.cells)
        self.setHorizontalHeader(self.titles)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.pane = _Pane(self)

    def frozen_width(self) -> int:
        """0 while the first column is where it belongs."""
        named = self.horizontalOffset() > 0 and self.grid.columns and self.grid.columns[0].is_text
        return self.columnWidth(0) if named and 2 * self.columnWidth(0) <= self.viewport().width() else 0

    def indexAt(self, point: QPoint) -> QModelIndex:
        index = super().indexAt(point)
        return index.siblingAtColumn(0) if point.x() < self.frozen_width() else index

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:
        super().scrollTo(index, hint)
        if index.column() > 0 and (hidden := self.frozen_width() - self.columnViewportPosition(index.column())) > 0:
            self.horizontalScrollBar().setValue(self.horizontalOffset() - hidden)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._place_pane()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.cells.prepare(self)
        super().paintEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._place_pane()

    def _place_pane(self) -> None:
        if pane := self.findChild(_Pane):  # Qt lays the view out before it is fully built.
            edge = self.frameWidth()
            pane.setGeometry(edge, edge, self.frozen_width(), self.viewport().geometry().bottom() + 1 - edge)
            pane.update()


class _Pane(QWidget):
    """Lies over the table's left edge, and lets the mouse through."""

    def __init__(self, table: FrozenNames) -> None:
        super().__init__(table)
        self._table = table
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        table, ink, top = self._table, current_ink(), self._table.titles.height()
        if not table.frozen_width():
            return
        table.cells.prepare(table)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(ink.paper))
            painter.fillRect(self.width() - 1, 0, 1, self.height(), QColor(ink.line))
            table.titles.paintSection(painter, QRect(0, 0, self.width(), top), 0)
            painter.setClipRect(self.rect().adjusted(0, top, -1, 0))
            for line in in_view(table.verticalHeader(), table.viewport().height()):
                option, index = QStyleOptionViewItem(), table.grid.index(line, 0)
                option.rect = QRect(0, top + table.rowViewportPosition(line), self.width(), table.rowHeight(line))
                option.font = table.font()
                if table.selectionModel().isSelected(index):
                    option.state = QStyle.StateFlag.State_Selected
                table.cells.paint(painter, option, index)


def in_view(header: QHeaderView, extent: int) -> range:
    """The lines or columns of which something shows."""
    last = header.logicalIndexAt(extent - 1)
    return range(max(0, header.logicalIndexAt(0)), header.count() if last < 0 else last + 1)
