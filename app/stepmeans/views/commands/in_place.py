"""Any plot or table to the clipboard or a file, from where it stands: by a right click, or from the menus."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.names import unique_names
from stepmeans.files.write.atomic import write_bytes
from stepmeans.files.write.tables import write_figures
from stepmeans.model.clipboard import MOST_CELLS
from stepmeans.model.document import Document
from stepmeans.model.notices import Notices
from stepmeans.model.saving.exports import Exports
from stepmeans.plots.plot import Plot
from stepmeans.plots.saving import plot_image, png_bytes, svg_bytes
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.tables.table_view import TableSaver, TableView
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import WRITTEN_TABLES, filters

_SUFFIXES = ".png", ".svg"


class InPlace(QObject):
    """Plots pass a right click up to their window, where this waits for it."""

    def __init__(
        self, document: Document, exports: Exports, notices: Notices, files: FileChooser, actions: Actions
    ) -> None:
        super().__init__(files.window)
        self._document = document
        self._exports, self._notices, self._files = exports, notices, files
        files.window.installEventFilter(self)
        TableSaver(self).asked.connect(self._ask_for_table)
        actions.on("export-plot", lambda: self._with_main_plot(self.ask_path))
        actions.on("copy-plot", lambda: self._with_main_plot(self.copy))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QContextMenuEvent) and isinstance(watched, QWidget)):
            return False
        under = watched.childAt(event.pos())
        plot = under and under.parentWidget()
        if not isinstance(plot, Plot):
            return False
        menu = QMenu(watched)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy as an image", lambda: self.copy(plot))
        menu.addAction("Save as PNG…", lambda: self.ask_path(plot, ".png"))
        menu.addAction("Save as SVG…", lambda: self.ask_path(plot, ".svg"))
        menu.popup(event.globalPos())
        return True

    def copy(self, plot: Plot) -> None:
        QGuiApplication.clipboard().setImage(plot_image(plot))
        self._notices.say("Copied the plot.")

    def ask_path(self, plot: Plot, suffix: str = ".png") -> None:
        kinds = filters(*dict.fromkeys([suffix, *_SUFFIXES]))
        self._files.ask(
            "Save the plot", kinds, lambda path: self.save(plot, path), _file_name(plot) + suffix, plot.window()
        )

    def save(self, plot: Plot, path: Path) -> None:
        suffix = path.suffix.lower()
        image, drawing = (None, svg_bytes(plot)) if suffix == ".svg" else (plot_image(plot), b"")

        def work(_: object) -> list[str]:
            if suffix not in _SUFFIXES:
                raise Refusal(f"The name {path.name} asks for no known kind of picture. End it with .png or .svg.")
            write_bytes(path, drawing if image is None else png_bytes(image))
            return []

        self._exports.write(path, "the plot", work)

    def _ask_for_table(self, view: TableView) -> None:
        columns, source = view.grid.columns, self._document.table

        def write(path: Path, _: Progress) -> list[str]:
            assert source
            if columns and len(columns) * len(columns[0].values) > MOST_CELLS:
                raise Refusal(f"A table of over {MOST_CELLS:,} cells is not saved here. Export the labels instead.")
            titles = unique_names([column.title for column in columns], [])
            return write_figures(path, source, dict(zip(titles, map(_cells, columns), strict=True)))

        def save(path: Path) -> None:
            self._exports.write(path, "the table", partial(write, path))

        if columns and source:
            name = f"{_file_name(view)}.csv"
            self._files.ask("Save the table", filters(*WRITTEN_TABLES), save, name, view.window())

    def _with_main_plot(self, use: Callable[[Plot], object]) -> None:
        """The one with the focus, or else the largest in sight."""
        if plots := [plot for plot in self._files.window.findChildren(Plot) if plot.isVisible()]:
            use(max(plots, key=lambda plot: (plot.hasFocus(), plot.width() * plot.height())))
        else:
            self._notices.say("There is no plot on this tab.")


def _file_name(widget: QWidget) -> str:
    return "".join(letter for letter in widget.accessibleName() if letter.isalnum() or letter == " ") or "Untitled"


def _cells(column: ResultColumn) -> Floats | list[str]:
    """Return figures unrounded, and anything else as it is shown."""
    lines = range(len(column.values))
    values = [(column.values if column.numbers is None else column.numbers)[line] for line in lines]
    if any(isinstance(value, str) for value in values):
        return [column.shown(line) for line in lines]
    return np.array(values, np.float64)
