"""A small table to type or paste into."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.model.grid import Editing
from stepmeans.views.tables.table_view import TableView

MOST_LINES = 50


class TypedGrid(TableView):
    edited = Signal()
    too_large = Signal(str)

    def __init__(self, title: str, name_of: Callable[[int], str], is_clusters: bool = False) -> None:
        """`name_of` names each line."""
        super().__init__(title)
        self._title, self._name_of, self._is_clusters = title, name_of, is_clusters
        self.titles_typed: list[str] = []
        self.lines: list[list[str]] = []
        self.grid.editing = Editing(range(1, 2**31), self._type)
        self.setShowGrid(True)
        self.setEditTriggers(self.editTriggers() | TableView.EditTrigger.SelectedClicked)

    def set_cells(self, titles: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
        """Lines are cut or filled up to the titles."""
        self.titles_typed = list(titles)
        self.lines = [[*line, *[""] * len(titles)][: len(titles)] for line in lines]
        while self.lines and not any(self.lines[-1]):
            self.lines.pop()
        # The grid never changes its shape while a cell is typed in, which would close the editor.
        blanks, current = [""] * (MOST_LINES - len(self.lines)), self.currentIndex()
        lines = [*self.lines, *([blank] * len(titles) for blank in blanks)]
        swatches = range(len(self.lines)) if self._is_clusters else ()
        names = ResultColumn(self._title, [*map(self._name_of, range(len(self.lines))), *blanks], swatches=swatches)
        cells = [ResultColumn(title, [line[at] for line in lines]) for at, title in enumerate(titles)]
        self.show_columns([names, *(replace(column, written_numbers=True) for column in cells)])
        if not self.currentIndex().isValid():
            self.setCurrentIndex(self.grid.index(max(current.row(), 0), 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste(QGuiApplication.clipboard().text())
        elif event.matches(QKeySequence.StandardKey.Delete):
            self._put({(index.row(), index.column() - 1): "" for index in self.selectedIndexes() if index.column()})
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != TableView.State.EditingState:
            self._go_to_next_line()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """As in Excel, Tab and Enter move on."""
        hints = QAbstractItemDelegate.EndEditHint
        super().closeEditor(editor, hints.NoHint)
        step = {hints.EditNextItem: self.CursorAction.MoveNext, hints.EditPreviousItem: self.CursorAction.MovePrevious}
        if hint in step:
            self.setCurrentIndex(self.moveCursor(step[hint], Qt.KeyboardModifier.NoModifier))
        elif hint == hints.SubmitModelCache:
            self._go_to_next_line()

    def _go_to_next_line(self) -> None:
        self.setCurrentIndex(self.grid.index(min(self.currentIndex().row() + 1, self.grid.rowCount() - 1), 1))

    def _type(self, line: int, place: int, text: str) -> None:
        self._put({(line, place - 1): text.strip()})

    def _paste(self, text: str) -> None:
        lines = [line for line in text.splitlines() if line.strip()]
        if len(lines) > MOST_LINES:
            return self.too_large.emit(f"This grid takes {MOST_LINES} lines. For more, use Edit > Paste a table.")
        cells = [line.split("\t") if "\t" in text else line.split() for line in lines]
        top, left = self.currentIndex().row(), max(self.currentIndex().column(), 1) - 1
        self._put({(top + y, left + x): cell.strip() for y, line in enumerate(cells) for x, cell in enumerate(line)})

    def _put(self, cells: dict[tuple[int, int], str]) -> None:
        width = len(self.titles_typed)
        if any(place >= width or line >= MOST_LINES for line, place in cells):
            return self.too_large.emit(
                f"That does not fit {MOST_LINES} lines of {width} columns. Paste the values alone."
            )
        lines = [*self.lines, *([""] * width for _ in range(MOST_LINES))]
        for (line, place), text in cells.items():
            lines[line][place] = text
        self.set_cells(self.titles_typed, lines)
        self.edited.emit()
