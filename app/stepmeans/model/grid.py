"""Tables of figures: a plain description, and the Qt model that shows it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from stepmeans.data.words import decimals, number
from stepmeans.model.tooltips import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


@dataclass(frozen=True, eq=False)
class Series:
    """One column. Strings are shown as they are, and None and NaN as blank."""

    title: str
    values: Any
    """A sequence or an array."""
    text: Callable[[Any], str] | None = None
    """For its numbers; by default whole numbers in full and others to four digits."""
    bars: tuple[float, float] | None = None
    """Draw a bar from 0 behind each number, on this range."""
    strong: Collection[int] = ()
    """Lines in bold."""
    swatches: Sequence[int | None] = ()
    """For each line, the cluster whose color marks it."""
    cluster: int | None = None
    """The cluster whose color marks the title."""
    tip: str = ""
    without_bar: Collection[int] = ()
    rename: Callable[[int, str], object] | None = None
    """Makes the cells editable; gets the line and the text."""
    editing: Sequence[str] = ()
    """What editing starts from, where that is not what is shown."""
    line_texts: Sequence[Callable[[Any], str]] = ()
    """In place of `text`, where each line has its own unit."""
    written_numbers: bool = False
    """Its strings are numbers as a file wrote them."""
    numbers: Any = None
    """What those strings were read as, or NaN. These are copied, as a spreadsheet could read 1.234 otherwise."""

    @cached_property
    def is_text(self) -> bool:
        return not (self.text or self.written_numbers) and len(self.values) > 0 and isinstance(self.values[0], str)

    def in_full(self, line: int) -> str:
        value = self.values[line]
        return number(value, 15) if isinstance(value, float) else self.shown(line)

    def shown(self, line: int) -> str:
        value = self.values[line]
        if isinstance(value, str):
            return value
        if value is None or value != value:
            return ""
        if self.line_texts:
            return self.line_texts[line](value)
        return self.text(value) if self.text else f"{value:,}" if isinstance(value, Integral) else number(value)


def aligned(values: Any, digits: int = 4) -> Callable[[float], str]:
    """A format with the same decimal places down a column."""
    places = decimals(values, digits)
    return number if places > 8 else lambda value: f"{value:z,.{places}f}"


class GridModel(QAbstractTableModel):
    def __init__(self, parent: Any = None) -> None:
        super().__init__(parent)
        self.series: Sequence[Series] = ()
        self._lines = 0

    def set_series(self, series: Sequence[Series]) -> None:
        """With the same shape, the selection and the scroll position stay."""
        lines = len(series[0].values) if series else 0
        if (lines, len(series)) != (self._lines, len(self.series)):
            self.beginResetModel()
            self.series, self._lines = series, lines
            self.endResetModel()
        elif series:
            self.series = series
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(series) - 1)
            self.dataChanged.emit(self.index(0, 0), self.index(lines - 1, len(series) - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._lines

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.series)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _CELL_ROLES:
            return None
        return _CELL_ROLES[role](self.series[index.column()], index.row())

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in _TITLE_ROLES or orientation != Qt.Orientation.Horizontal or section >= len(self.series):
            return None
        return _TITLE_ROLES[role](self.series[section])

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.series[index.column()].rename else _FIXED

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if rename := self.series[index.column()].rename:
            rename(index.row(), str(value))
        return rename is not None


_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
# Views ask for every role of everything in sight, so one look-up replaces a chain of comparisons.
_CELL_ROLES: dict[int, Callable[[Series, int], Any]] = {
    Role.DisplayRole: Series.shown,
    Role.EditRole: lambda series, line: series.editing[line] if series.editing else series.shown(line),
    Role.ToolTipRole: lambda series, line: tip(series.in_full(line)),
}
_TITLE_ROLES: dict[int, Callable[[Series], Any]] = {
    Role.DisplayRole: lambda series: series.title,
    Role.ToolTipRole: lambda series: tip(series.tip or series.title),
}
