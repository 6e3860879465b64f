"""Recent files, in the File menu and in the empty window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from stepmeans.model.recent import forget_files, recent_files, remember_file
from stepmeans.model.tooltips import tip
from stepmeans.views.commands.saving import Saving
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.text import literal


class RecentMenu(QObject):
    def __init__(self, workbench: Workbench, saving: Saving) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        self.menu = QMenu("Open &recent", workbench.window, toolTipsVisible=True)
        self.menu.aboutToShow.connect(self._fill)  # Another window may have added to the list.
        workbench.place_action("File/open", self.menu.menuAction())
        workbench.opening.opened.connect(self._remember)
        saving.used.connect(self._remember)
        self._announce()

    def _remember(self, path: Path) -> None:
        remember_file(path)
        self._announce()

    def _forget(self) -> None:
        forget_files()
        self._announce()

    def _announce(self) -> None:
        self.menu.setEnabled(bool(paths := recent_files()))
        self._workbench.window.welcome.set_recent(paths)

    def _fill(self) -> None:
        self.menu.clear()
        paths = recent_files()
        for path in paths:
            is_unique = sum(other.name == path.name for other in paths) == 1
            action = self.menu.addAction(literal(path.name if is_unique else f"{path.name} ({path.parent.name})"))
            action.setToolTip(tip(str(path)))
            action.triggered.connect(partial(lambda path, _=False: self._workbench.open_path(path), path))
        self.menu.addSeparator()
        self.menu.addAction("Clear the list", self._forget)
