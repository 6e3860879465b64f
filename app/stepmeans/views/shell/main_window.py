"""The window's frame. It needs Qt alone, so it is on screen while the numerical libraries are still loading."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QMargins, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QSizePolicy, QStackedWidget

from stepmeans.model.jobs import Job, Jobs
from stepmeans.views.shell.welcome import Welcome
from stepmeans.views.widgets.controls import STRETCH, Banner, column, holding, icon_button, row

_WANTED = QSize(1440, 860)
_HEAVY = ("stepmeans.library.study", "stepmeans.library.outputs", "stepmeans.analysis.fit.projection")


class MainWindow(QMainWindow):
    closing = Signal()

    def __init__(self, furnish: "Callable[[MainWindow], Any]") -> None:
        """`furnish` puts the panels in, once their libraries have loaded, and returns the Workbench."""
        super().__init__()
        self._furnish = furnish
        self.may_close: Callable[[], bool] = lambda: True
        self.jobs = Jobs(self)
        self.workbench: Any = None
        self._waiting: list[Callable[[Any], object]] = []
        self.setWindowTitle("Stepmeans[*]")
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.menu_bar = QMenuBar()
        self.menus = {name: self.menu_bar.addMenu(f"&{name}") for name in ("File", "Edit", "Run", "View", "Help")}
        self.menus["Export"] = QMenu("Export", self)
        self.addAction(self.menus["Export"].menuAction())  # Or its shortcuts would work only while it is open.
        self.menu_bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.top = row(self.menu_bar, STRETCH, margin=QMargins(2, 2, 8, 3), spacing=4)
        self.setMenuWidget(top := holding(self.top))
        top.setObjectName("top")
        top.setMinimumHeight(33)
        self.statusBar().setSizeGripEnabled(False)

        self.banner = Banner(icon_button("close", "Dismiss", lambda: self.banner.hide()))
        self.jobs.refused.connect(self.banner.say)
        self.welcome = Welcome(self.when_ready)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.body = column(self.banner, (self.pages, 1), margin=QMargins(), spacing=0)
        self.setCentralWidget(holding(self.body))

        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(self.screen().availableSize().boundedTo(_WANTED))
            if self.size() != _WANTED:
                self.setWindowState(Qt.WindowState.WindowMaximized)  # Or its title bar would push it off the screen.
        self._loading = Job(self.jobs)
        QTimer.singleShot(0, self, self._load)

    def when_ready(self, use: Callable[[Any], object]) -> None:
        if self.workbench:
            use(self.workbench)
        else:
            self._waiting.append(use)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for path in [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()][:1]:
            # Later, so that a prompt does not hold up the program that the file came from.
            QTimer.singleShot(0, self, lambda path=path: self.when_ready(lambda workbench: workbench.drop(path)))
            event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.may_close():
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.jobs.close()
        self.closing.emit()

    def _load(self) -> None:
        self._loading.start(lambda _: [importlib.import_module(name) for name in _HEAVY], lambda _: self._finish())

    def _finish(self) -> None:
        self.workbench = self._furnish(self)
        while self._waiting:
            self._waiting.pop(0)(self.workbench)
