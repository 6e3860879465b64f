"""Recent files, in the File menu and in the empty window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from stepmeans.model.saving.project_file import ProjectFile
from stepmeans.model.saving.recent import forget_files, recent_files, remember_file
from stepmeans.model.tooltips import tip
from stepmeans.views.widgets.text import literal


class RecentMenu(QObject):
    changed = Signal(list)

    def __init__(self, menu: QMenu, project: ProjectFile, open_path: Callable[[Path], object]) -> None:
        super().__init__(menu)
        self.menu, self._open_path = menu, open_path
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self._fill)  # Another window may have added to the list.
        project.used.connect(self._remember)

    def _remember(self, path: Path) -> None:
        remember_file(path)
        self.announce()

    def _forget(self) -> None:
        forget_files()
        self.announce()

    def announce(self) -> None:
        self.menu.setEnabled(bool(paths := recent_files()))
        self.changed.emit(paths)

    def _fill(self) -> None:
        self.menu.clear()
        paths = recent_files()
        for path in paths:
            is_unique = sum(other.name == path.name for other in paths) == 1
            action = self.menu.addAction(literal(path.name if is_unique else f"{path.name} ({path.parent.name})"))
            action.setToolTip(tip(str(path)))
            action.triggered.connect(partial(lambda path, _=False: self._open_path(path), path))
        self.menu.addSeparator()
        self.menu.addAction("Clear the list", self._forget)
