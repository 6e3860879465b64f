"""Any plot to the clipboard, a PNG or an SVG file: by a right click on it, or from the menus."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from stepmeans.core.errors import Refusal
from stepmeans.files.write.atomic import replacing
from stepmeans.model.jobs import Job
from stepmeans.plots.plot import Plot
from stepmeans.plots.saving import plot_image, png_bytes, svg_bytes
from stepmeans.views.dialogs.file_names import filters
from stepmeans.views.shell.workbench import Workbench

_SUFFIXES = ".png", ".svg"


class PlotMenu(QObject):
    """Plots pass a right click up to their window, where this waits for it."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        workbench.window.installEventFilter(self)
        workbench.add_action(
            "File/export", "Export the plot as an &image…", lambda: self._with_main_plot(self.ask_path)
        )
        workbench.add_action("Edit/copy", "Copy the p&lot", lambda: self._with_main_plot(self.copy), "Ctrl+Shift+C")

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
        self._workbench.say("Copied the plot.")

    def ask_path(self, plot: Plot, suffix: str = ".png") -> None:
        kinds = filters(*dict.fromkeys([suffix, *_SUFFIXES]))
        name = "".join(letter for letter in plot.accessibleName() if letter.isalnum() or letter == " ") or "Plot"
        self._workbench.ask_path(
            "Save the plot", kinds, lambda path: self.save(plot, path), name + suffix, plot.window()
        )

    def save(self, plot: Plot, path: Path) -> None:
        suffix = path.suffix.lower()
        image, drawing = (None, svg_bytes(plot)) if suffix == ".svg" else (plot_image(plot), b"")

        def work(_: object) -> None:
            if suffix not in _SUFFIXES:
                raise Refusal(f"The name {path.name} asks for no known kind of picture. End it with .png or .svg.")
            with replacing(path) as temporary:
                temporary.write_bytes(drawing if image is None else png_bytes(image))

        Job(self._workbench.jobs, "Saving the plot").start(work, lambda _: self._workbench.say(f"Saved {path.name}."))

    def _with_main_plot(self, use: Callable[[Plot], object]) -> None:
        """The one with the focus, or else the largest in sight."""
        if plots := [plot for plot in self._workbench.tabs.findChildren(Plot) if plot.isVisible()]:
            use(max(plots, key=lambda plot: (plot.hasFocus(), plot.width() * plot.height())))
        else:
            self._workbench.say("There is no plot on this tab.")
