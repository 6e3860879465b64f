"""The one Qt model, which shows any result table."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.model.tooltips import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


@dataclass(frozen=True)
class Editing:
    """Which columns can be typed in, and what then happens."""

    places: Container[int]
    typed: Callable[[int, int, str], object]
    """Gets the line, the column and the text."""
    initial: Callable[[int], str] | None = None
    """By line, what editing starts from, where that is not what is shown."""


class GridModel(QAbstractTableModel):
    def __init__(self, parent: Any = None) -> None:
        super().__init__(parent)
        self.columns: Sequence[ResultColumn] = ()
        self.editing: Editing | None = None
        self.is_marked: Callable[[int], bool] = lambda line: False
        """Whether a line stands out."""
        self._lines = 0

    def set_columns(self, columns: Sequence[ResultColumn]) -> None:
        """With the same shape, the selection and the scroll position stay."""
        lines = len(columns[0].values) if columns else 0
        if (lines, len(columns)) != (self._lines, len(self.columns)):
            self.beginResetModel()
            self.columns, self._lines = columns, lines
            self.endResetModel()
        elif columns:
            self.columns = columns
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)
            self.dataChanged.emit(self.index(0, 0), self.index(lines - 1, len(columns) - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._lines

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.EditRole and self.editing and self.editing.initial:
            return self.editing.initial(index.row())
        if role not in _CELL_ROLES:
            return None
        return _CELL_ROLES[role](self.columns[index.column()], index.row())

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in _TITLE_ROLES or orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        return _TITLE_ROLES[role](self.columns[section])

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.editing and index.column() in self.editing.places else _FIXED

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self.editing:
            self.editing.typed(index.row(), index.column(), str(value))
        return self.editing is not None


_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
# Views ask for every role of everything in sight, so one look-up replaces a chain of comparisons.
_CELL_ROLES: dict[int, Callable[[ResultColumn, int], Any]] = {
    Role.DisplayRole: ResultColumn.shown,
    Role.EditRole: ResultColumn.shown,
    Role.ToolTipRole: lambda column, line: tip(column.in_full(line)),
}
_TITLE_ROLES: dict[int, Callable[[ResultColumn], Any]] = {
    Role.DisplayRole: lambda column: column.title,
    Role.ToolTipRole: lambda column: tip(column.tip or column.title),
}
