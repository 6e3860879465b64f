"""Shared fixtures. Tests run with no display, and keep their settings out of the user's own."""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def qapp():
    from PySide6.QtCore import QStandardPaths

    from stepmeans.views.shell.application import make_application, process_for_a_window

    QStandardPaths.setTestModeEnabled(True)
    application = make_application()
    with process_for_a_window(application):
        yield application
    application.clipboard().clear()  # Offscreen, Qt would free copied cells after Python has gone, and crash.


@pytest.fixture(autouse=True)
def collect_garbage():
    """The application switches automatic collection off, and collects only while its event loop runs."""
    yield
    if not gc.isenabled():
        gc.collect(1)


@pytest.fixture
def driver(qapp, qtbot, tmp_path):
    """The real window, empty, at 1280 × 720."""
    from tests.driver import Driver

    driver = Driver(qtbot, tmp_path)
    yield driver
    driver.close()


@pytest.fixture
def sample(driver):
    """The window on the synthetic motor portfolio."""
    driver.workbench.opening.open_sample()
    driver.settle()
    return driver
