"""An error that nobody foresaw: say so, offer the details, log where it happened, and carry on."""

import platform
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, QStandardPaths, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from stepmeans.version import RELEASE

_LARGEST_LOG = 1_000_000


def report_unexpected_errors(window: QWidget) -> None:
    sys.excepthook = Reporter(window).hook


def log_path() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), "errors.log")


def describe(kind: type[BaseException], trace: TracebackType | None) -> str:
    """The kind of error and the lines of code. Its message could quote the user's data, and folders name the user."""
    lines = [f"Stepmeans {RELEASE}, Python {platform.python_version()}, {platform.platform()}"]
    for frame in traceback.extract_tb(trace):
        lines.append(f"  {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} in {frame.name}: {frame.line}")
    return "\n".join([*lines, kind.__name__])


class Reporter(QObject):
    _raised = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.box = QMessageBox(
            QMessageBox.Icon.Warning, "Unexpected error", "", QMessageBox.StandardButton.Close, window
        )
        self.box.setTextFormat(Qt.TextFormat.PlainText)
        self.box.setText("Something went wrong inside Stepmeans. Your table and settings are still open.")
        self.box.setInformativeText(f"The log, which holds none of your data, is {log_path()}")
        copy = self.box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.box.detailedText()))
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def hook(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details, path = describe(kind, trace), log_path()
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            full = path.exists() and path.stat().st_size > _LARGEST_LOG
            with path.open("w" if full else "a", encoding="utf-8") as log:
                log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {details}\n\n")
        self._raised.emit(f"{details}: {error}")

    def _show(self, details: str) -> None:
        # An error while painting would come back with every repaint, so each is shown once.
        if not self.box.isVisible() and details != self.box.detailedText():
            self.box.setDetailedText(details)
            self.box.open()
