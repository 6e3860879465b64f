"""The Data tab: every row as written, with its cluster."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from stepmeans.core.arrays import Indices
from stepmeans.data.keys import naming_column
from stepmeans.data.row_order import find_rows, order_by_column, order_by_numbers
from stepmeans.model.data_columns import by_row, data_columns
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.views.widgets.controls import button, column, named, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line


class DataTab(Panel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.frame_changed, playback.document.columns_changed)
        self._document, self._playback = playback.document, playback
        self._order: Indices | None = None
        self._sorted: tuple[int, bool] | None = None
        self._found: tuple[str, Indices] | None = None
        self._sorting, self._searching = (
            Job(playback.document.jobs, "Sorting"),
            Job(playback.document.jobs, "Searching"),
        )
        self.search = named(QLineEdit(placeholderText="Find a key or any text"), "Find a row")
        self.result = Line(role="muted")
        self.table = TableView("Data")
        # Qt walks every row to paint the header of a selected block, which is a stall at a million.
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setSectionsClickable(True)
        copy = button("Copy the table", lambda: self.table.copy(whole=True))
        self.setLayout(column(row((self.search, 1), (self.result, 1), copy), (self.table, 1), margin=12))
        self.setFocusProxy(self.search)

        self.search.returnPressed.connect(self._find)
        self.table.line_chosen.connect(lambda line: self._document.select(self._row(line)))
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self._document.selection_changed.connect(self._show_selected)
        self._document.table_changed.connect(self._forget)

    def refresh(self) -> None:
        if table := self._document.table:
            self.table.show_columns(data_columns(table, self._playback.frame, self._order))
            header = self.table.horizontalHeader()
            place, descending = self._sorted or (-1, False)
            header.setSortIndicator(place, Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder)
            header.setSortIndicatorShown(self._sorted is not None)
            if not self.table.currentIndex().isValid():
                self._show_selected()

    def _row(self, line: int) -> int:
        return line if self._order is None else int(self._order[line])

    def _show_selected(self) -> None:
        selected, current = self._document.selected, self.table.currentIndex()
        if selected is None:
            self.table.selectionModel().clear()
        elif not current.isValid() or self._row(current.row()) != selected:
            line = selected if self._order is None else int(np.argmax(self._order == selected))
            self.table.setCurrentIndex(self.table.grid.index(line, max(0, self.table.columnAt(0))))
            self.table.scrollTo(self.table.currentIndex(), TableView.ScrollHint.PositionAtCenter)

    def _forget(self) -> None:
        self._sorting.cancel()
        self._searching.cancel()
        self._order = self._sorted = self._found = None
        self.result.clear()
        self.table.show_columns([])

    def _sort(self, place: int) -> None:
        table, frame, series = self._document.table, self._playback.frame, self.table.grid.columns
        if table is None:
            return
        descending, among_cells = self._sorted == (place, False), place - len(series) + len(table.columns)
        order: Callable[[], Indices]
        if among_cells >= 0:
            order = partial(order_by_column, table.columns[among_cells], descending)
        elif place == 0 or frame is None:
            order = lambda: np.arange(table.row_count)[:: -1 if descending else 1]  # noqa: E731
        elif place == 1:
            order = lambda: order_by_numbers(by_row(frame, frame.labels.astype(float)), descending)  # noqa: E731
        else:
            order = partial(order_by_numbers, data_columns(table, frame, None)[place].values, descending)

        def show(rows: Indices) -> None:
            self._order, self._sorted = rows, (place, descending)
            self.invalidate()
            self._show_selected()

        self._sorting.start(lambda _: order(), show)

    def _find(self) -> None:
        table, text = self._document.table, self.search.text()
        if self._found and self._found[0] == text:
            self._show_next(text, self._found[1])
        elif table and text.strip():
            key = naming_column(table, self._document.recipe.key)
            self._searching.start(partial(find_rows, table, key, text), partial(self._show_next, text))

    def _show_next(self, text: str, rows: Indices) -> None:
        again, selected = self._found is not None and self._found[0] == text, self._document.selected
        self._found = text, rows
        if not len(rows):
            self.result.setText("No row matches")
            return
        place = int(np.searchsorted(rows, selected, "right")) % len(rows) if again and selected is not None else 0
        self.result.setText(f"Match {place + 1:,} of {len(rows):,}" + (", Enter for the next" if len(rows) > 1 else ""))
        self._document.select(int(rows[place]))
