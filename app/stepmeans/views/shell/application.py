"""Starting the window."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from stepmeans.bundled import resource
from stepmeans.version import RELEASE
from stepmeans.views.shell.main_window import MainWindow
from stepmeans.views.shell.unexpected import report_unexpected_errors
from stepmeans.views.widgets.style import install_theme


def run_window(path: Path | None) -> int:
    application = make_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with process_for_a_window(application):
        window = make_window()
        report_unexpected_errors(window)
        window.show()
        window.when_ready(
            lambda _: gc.freeze()
        )  # All this lives as long as the window, and only slows each collection.
        if path:
            window.when_ready(lambda workbench: workbench.open_path(path))
        code = application.exec()
        gc.freeze()  # The process is about to end, so nothing is worth collecting.
    return code


def make_window() -> MainWindow:
    def furnish(window: MainWindow) -> object:
        from stepmeans.views.shell.assembly import Workbench

        return Workbench(window)

    return MainWindow(furnish)


def make_application() -> QApplication:
    """Return the process's application, dressed as Stepmeans."""
    application = cast(QApplication, QApplication.instance() or QApplication(sys.argv[:1]))
    application.setOrganizationName("Stepmeans")
    application.setApplicationName("Stepmeans")
    application.setApplicationVersion(RELEASE)
    application.setDesktopFileName("stepmeans")
    application.setWindowIcon(QIcon(str(resource("icons/stepmeans.svg"))))
    install_theme(application)
    return application


@contextmanager
def process_for_a_window(application: QApplication) -> Iterator[None]:
    """Change how Python collects garbage and switches threads, and put both back afterwards.

    Left to itself, Python collects on whichever thread is allocating, and freeing a QObject there can crash.
    """

    def collect() -> None:
        young, middle, old = gc.get_count()
        if young > 700:
            gc.collect(2 if old > 10 else 1 if middle > 10 else 0)

    was_collecting, interval = gc.isenabled(), sys.getswitchinterval()
    timer = QTimer(application, interval=200)
    timer.timeout.connect(collect)
    timer.start()
    gc.disable()
    # Painting takes the GIL hundreds of times a frame, and waits this long each time that a worker holds it.
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        timer.stop()
        sys.setswitchinterval(interval)
        if was_collecting:
            gc.collect()
            gc.enable()
