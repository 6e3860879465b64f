"""Any plot to the clipboard, a PNG or an SVG file: by a right click on it, or from the menus."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from stepmeans.core.errors import Refusal
from stepmeans.files.write.atomic import write_bytes
from stepmeans.model.exports import Exports
from stepmeans.model.notices import Notices
from stepmeans.plots.plot import Plot
from stepmeans.plots.saving import plot_image, png_bytes, svg_bytes
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import filters

_SUFFIXES = ".png", ".svg"


class PlotMenu(QObject):
    """Plots pass a right click up to their window, where this waits for it."""

    def __init__(self, exports: Exports, notices: Notices, files: FileChooser, actions: Actions) -> None:
        super().__init__(files.window)
        self._exports, self._notices, self._files = exports, notices, files
        files.window.installEventFilter(self)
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
        name = "".join(letter for letter in plot.accessibleName() if letter.isalnum() or letter == " ") or "Plot"
        self._files.ask("Save the plot", kinds, lambda path: self.save(plot, path), name + suffix, plot.window())

    def save(self, plot: Plot, path: Path) -> None:
        suffix = path.suffix.lower()
        image, drawing = (None, svg_bytes(plot)) if suffix == ".svg" else (plot_image(plot), b"")

        def work(_: object) -> list[str]:
            if suffix not in _SUFFIXES:
                raise Refusal(f"The name {path.name} asks for no known kind of picture. End it with .png or .svg.")
            write_bytes(path, drawing if image is None else png_bytes(image))
            return []

        self._exports.write(path, "the plot", work)

    def _with_main_plot(self, use: Callable[[Plot], object]) -> None:
        """The one with the focus, or else the largest in sight."""
        if plots := [plot for plot in self._files.window.findChildren(Plot) if plot.isVisible()]:
            use(max(plots, key=lambda plot: (plot.hasFocus(), plot.width() * plot.height())))
        else:
            self._notices.say("There is no plot on this tab.")
