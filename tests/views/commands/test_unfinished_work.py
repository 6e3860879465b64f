"""Closing, opening and recovering, while other work is under way."""

from threading import Event

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from stepmeans.analysis.fit.frame import make_frame
from stepmeans.files.project.project import read_project, save_settings
from stepmeans.files.write.atomic import write_bytes
from stepmeans.model.saving import project_file
from stepmeans.views.commands import opening
from stepmeans.views.commands.saving import ABANDON, WAIT
from stepmeans.views.dialogs.starts import CentroidsDialog
from tests.views.commands.test_projects import BOOK, edit, save, will_answer


@pytest.fixture
def gate():
    yield (gate := Event())
    gate.set()


def held(function, gate):
    return lambda *arguments: gate.wait() and function(*arguments)


@pytest.mark.parametrize(("answer", "closes"), [("Cancel", False), (WAIT, True), (ABANDON, True)])
def test_closing_asks_about_a_running_export(driver, gate, answer, closes):
    driver.open(BOOK)
    path = driver.folder / "rule.sql"
    driver.workbench.exports.write(path, "the rule", held(lambda _: write_bytes(path, b"whole") or [], gate))
    will_answer(driver, answer)
    if answer == WAIT:
        QTimer.singleShot(0, gate.set)
    assert driver.window.may_close() == closes
    assert path.exists() == (answer == WAIT)
    gate.set()


def test_closing_waits_for_a_running_save_even_of_unchanged_work(driver, gate, monkeypatch):
    driver.open(BOOK)
    monkeypatch.setattr(project_file, "save_project", held(project_file.save_project, gate))
    driver.workbench.project.write(path := driver.folder / "a.stepmeans")
    QTimer.singleShot(0, gate.set)
    assert driver.window.may_close()
    assert read_project(path).analysis.fit


def test_an_edit_made_while_another_file_loads_is_asked_about(driver, gate, monkeypatch):
    first = driver.open(BOOK)
    (other := driver.folder / "other.csv").write_text(BOOK)
    monkeypatch.setattr(opening, "read_table", held(opening.read_table, gate))
    driver.workbench.open_path(other)
    driver.document.change("k", k=3)
    will_answer(driver, "Cancel")
    gate.set()
    driver.settle()
    assert (driver.document.table.path, driver.document.fit.k) == (first, 3)


def test_recovered_work_is_saved_to_its_own_project(driver):
    driver.open(BOOK)
    path = save(driver)
    edit(driver, 3.5)
    save_settings(copy := driver.folder / "copy.stepmeans", driver.document.work(None), path)
    driver.ask_nothing()
    driver.workbench.projects.open(copy, recovered=copy.unlink)
    driver.settle()
    assert driver.workbench.project.path == path and driver.workbench.project.is_modified
    driver.workbench.actions["save"].trigger()
    driver.settle()
    assert read_project(path).analysis.recipe.feature("age").multiplier == 3.5


def test_tab_leads_through_the_typed_centroids_and_no_digit_is_dropped(driver):
    driver.open(BOOK)
    dialog = CentroidsDialog(driver.workbench.files, driver.workbench.placement, make_frame(driver.document.fit))
    dialog.show()
    dialog.activateWindow()
    dialog.table.setCurrentIndex(dialog.table.grid.index(0, 1))
    dialog.table.setFocus()
    driver.wait(dialog.table.hasFocus)
    for number in range(11, 19):
        for key in str(number):
            QTest.keyClick(QApplication.focusWidget(), key)
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        QApplication.processEvents()
    driver.click(dialog.ok)
    driver.settle()
    assert driver.document.recipe.start.centroids == {"age": (11, 13, 15, 17), "loss": (12, 14, 16, 18)}
