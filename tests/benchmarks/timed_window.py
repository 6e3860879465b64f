"""The real window, outside pytest and under a clock."""

import gc
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QApplication

from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.shell.application import make_application, process_for_a_window
from tests.driver import Driver


class Clock:
    """Stands in for pytest-qt's waiting, and notes the longest gap between two turns of the event loop."""

    def __init__(self):
        self.longest, self._last = 0.0, time.perf_counter()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)
        self._timer.start()

    def tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def reset(self):
        self.longest, self._last = 0.0, time.perf_counter()

    def waitUntil(self, condition, timeout):
        end = time.perf_counter() + timeout / 1000
        while not condition():
            assert time.perf_counter() < end
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


@contextmanager
def timed_window():
    """A Driver whose `qtbot` is a Clock."""
    application = make_application()
    QStandardPaths.setTestModeEnabled(True)
    with tempfile.TemporaryDirectory() as folder, process_for_a_window(application):
        driver = Driver(Clock(), Path(folder))
        gc.freeze()  # As `run_window` does.
        driver.ask_nothing()
        yield driver
        driver.close()


def slider(driver):
    return driver.find(FeatureList).rows["amount_1"].slider


def open_with_k(driver, path, k=8):
    driver.workbench.open_path(path)
    driver.settle()
    driver.document.edit(driver.document.recipe.with_k(k), "k")
    driver.settle()
