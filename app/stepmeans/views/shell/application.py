"""Starting the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from stepmeans import __version__
from stepmeans.bundled import resource
from stepmeans.views.shell.main_window import MainWindow
from stepmeans.views.shell.unexpected import report_unexpected_errors
from stepmeans.views.widgets.style import install_theme


def run_window(path: Path | None) -> int:
    application = make_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow()
    report_unexpected_errors(window)
    window.show()
    if path:
        window.when_ready(lambda workbench: workbench.open_path(path))
    return application.exec()


def make_application() -> QApplication:
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("Stepmeans")
    application.setApplicationName("Stepmeans")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("stepmeans")
    application.setWindowIcon(QIcon(str(resource("icons/stepmeans.svg"))))
    install_theme(application)
    # Painting takes the GIL hundreds of times a frame, and waits this long each time that a worker holds it.
    sys.setswitchinterval(0.0002)
    _collect_on_main_thread(application)
    return application


def _collect_on_main_thread(application: QApplication) -> None:
    """Left to itself, Python collects on whichever thread is allocating, and freeing a QObject there can crash."""

    def collect() -> None:
        young, middle, old = gc.get_count()
        if young > 700:
            gc.collect(2 if old > 10 else 1 if middle > 10 else 0)

    gc.disable()
    timer = QTimer(application, interval=200)
    timer.timeout.connect(collect)
    timer.start()
