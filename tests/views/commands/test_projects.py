import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QPushButton

from stepmeans.cli.main import run_command
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.project.project import read_project
from stepmeans.views.commands.project_opening import APPLY, LOCATE, REFIT
from stepmeans.views.commands.recent_menu import RecentMenu
from stepmeans.views.commands.recovery_offer import RecoveryOffer
from stepmeans.views.commands.saving import DISCARD, SAVE
from stepmeans.views.dialogs.question import Question
from stepmeans.views.panels.validate.applied_view import AppliedDialog
from tests.driver import Driver

BOOK = "age,loss\n" + "".join(f"{20 + row},{row * row % 17}\n" for row in range(30))


def edit(driver, multiplier=2.5):
    driver.document.edit(driver.document.recipe.with_feature("age", multiplier=multiplier), "multiplier")
    driver.settle()


def save(driver, name="book.stepmeans"):
    driver.action("Save as").trigger()
    driver.name_file(driver.folder / name)
    return driver.folder / name


def answer(driver, text):
    question = driver.dialog()
    headline = question.headline.text()
    driver.click(question.buttons[text])
    return headline


def will_answer(driver, text, name=None):
    """The question before work is lost holds up its caller, so the answer is lined up first."""

    def reply():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, Question):
            driver.click(dialog.buttons[text])
            if text == SAVE and name is not None:
                QTimer.singleShot(0, reply)
        elif not isinstance(dialog, QFileDialog):
            QTimer.singleShot(0, reply)
        elif name:
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            field.setText(str(driver.folder / name))
            QTest.keyClick(field, Qt.Key.Key_Return)
        else:
            dialog.reject()

    QTimer.singleShot(0, reply)


@pytest.fixture
def book(driver):
    driver.open(BOOK, "book.csv")
    return driver


def test_saving_and_reopening_brings_everything_back(book):
    assert not book.window.isWindowModified()
    book.document.set_baseline(book.document.fit)
    edit(book)
    fit = book.document.fit
    assert book.window.isWindowModified()
    path = save(book)
    assert not book.window.isWindowModified() and book.window.windowTitle().startswith("book.stepmeans")
    book.document.undo_stack.undo()
    assert book.window.isWindowModified()
    book.document.undo_stack.redo()
    assert not book.window.isWindowModified()

    book.open("a,b\n1,2\n3,4\n", "other.csv")
    assert book.window.windowTitle().startswith("other.csv")
    menu = book.find(RecentMenu).menu
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions()[:3]] == ["other.csv", "book.stepmeans", "book.csv"]
    menu.actions()[1].trigger()
    book.settle()
    assert (book.document.recipe, book.document.fit.run.labels.tolist()) == (fit.recipe, fit.run.labels.tolist())
    assert book.document.baseline.recipe.feature("age").multiplier == 1
    assert not book.window.isWindowModified() and book.window.windowTitle().startswith("book.stepmeans")

    book.document.edit(book.document.recipe.with_k(3), "k")
    book.window.activateWindow()
    book.wait(book.window.isActiveWindow)
    QTest.keyClick(book.window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    book.settle()
    assert len(read_project(path).analysis.fit.centroids) == 3


def test_settings_without_a_fit_are_saved_too(book):
    book.document.edit(book.document.recipe.with_k(500), "k")
    book.settle()
    analysis = read_project(save(book)).analysis
    assert (analysis.recipe.k, analysis.fit) == (500, None)


def test_a_dotted_name_gets_the_ending(book):
    save(book, "Motor v1.2")
    assert (book.folder / "Motor v1.2.stepmeans").exists()


@pytest.mark.parametrize(
    ("text", "name", "closes"),
    [("Cancel", None, False), (DISCARD, None, True), (SAVE, "a.stepmeans", True), (SAVE, "", False)],
)
def test_closing_asks_before_work_is_lost(book, text, name, closes):
    edit(book)
    will_answer(book, text, name)
    assert book.window.close() == closes
    saved = [read_project(path).analysis.recipe for path in book.folder.glob("*.stepmeans")]
    assert saved == [book.document.recipe] * bool(name)


def test_the_question_can_be_answered_by_a_letter(book):
    question = Question(book.window, "Unsaved work", "Save?", "", [SAVE, DISCARD])
    question.open()
    question.activateWindow()
    book.wait(question.isActiveWindow)
    with book.qtbot.waitSignal(question.accepted):
        QTest.keySequence(question, "Alt+D")
    assert question.answer == DISCARD


def test_a_save_that_fails_keeps_the_work_open(book):
    (book.folder / "gone").mkdir()
    save(book, "gone/a.stepmeans").unlink()
    (book.folder / "gone").rmdir()
    edit(book)
    will_answer(book, SAVE)
    assert not book.window.close()
    assert "not saved" in book.window.banner.message.text() and book.window.isWindowModified()


def test_reading_the_table_another_way_keeps_the_work_unsaved(book):
    edit(book)
    book.workbench.opening.read_with(ImportChoices(missing=("0",)))
    book.settle()
    assert book.window.isWindowModified()


def test_moved_data_can_be_located(book):
    path, labels = save(book), book.document.fit.run.labels.tolist()
    moved = (book.folder / "book.csv").rename(book.folder / "renamed.csv")
    book.workbench.open_path(path)
    assert "book.csv is not where it was" in answer(book, LOCATE)
    book.name_file(moved)
    assert (book.document.table.path, book.document.fit.run.labels.tolist()) == (moved, labels)
    assert book.window.isWindowModified()


def test_changed_data_can_be_labeled_with_the_old_fit_or_refitted(book):
    edit(book)
    path, labels = save(book), book.document.fit.run.labels.tolist()
    (book.folder / "book.csv").write_text(BOOK + "99,500\n")
    book.workbench.open_path(path)
    assert "has changed" in answer(book, APPLY)
    book.settle()
    view = book.find(AppliedDialog).view
    assert view.placed.applied.labeling.labels[:30].tolist() == labels
    assert book.cells(view.table)["Farther out"][-1] == "1"
    book.click(book.find(AppliedDialog).close_button)

    book.workbench.open_path(path)
    answer(book, REFIT)
    book.settle()
    assert len(book.document.fit.rows) == 31 and book.document.recipe.feature("age").multiplier == 2.5
    assert book.window.isWindowModified() and book.window.windowTitle().startswith("book.csv")


def test_a_damaged_project_leaves_the_open_work_alone(book):
    table = book.document.table
    book.open('{"format": "Stepmeans project", "format_v', "bad.stepmeans")
    assert "damaged" in book.window.banner.message.text() and book.document.table is table


def test_the_copied_command_gives_the_windows_objective(book, capsys):
    edit(book)
    book.action("Copy the command that repeats this").trigger()
    assert run_command([*shlex.split(QApplication.clipboard().text())[1:], "--json"]) == 0
    assert f'"objective": {book.document.fit.run.objective},' in capsys.readouterr().out


KILLED_WINDOW = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from stepmeans.views.shell.application import make_application, make_window

application = make_application()
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
window = make_window()

def work(workbench):
    from stepmeans.analysis.recipe.defaults import default_recipe
    from stepmeans.files.project.project import Work
    from stepmeans.files.project.sources import Sources
    from stepmeans.files.read.tables import read_pasted

    table = read_pasted(sys.argv[2])
    workbench.document.open(Work(Sources(table), default_recipe(table)))
    workbench.document.edit(workbench.document.recipe.with_feature("age", multiplier=3.0, reason="Mine"), "edit")

window.when_ready(work)
application.exec()
"""


def test_settings_are_recovered_after_a_kill_but_not_from_a_living_window(qapp, qtbot, tmp_path):
    folder = tmp_path / "settings/Stepmeans/recovery"
    command = [sys.executable, "-c", KILLED_WINDOW, tmp_path / "settings", BOOK]
    with subprocess.Popen(command, cwd=Path(__file__).parents[3]) as other:
        try:
            qtbot.waitUntil(lambda: any(folder.glob("[!.]*.stepmeans")), timeout=120_000)
            beside = Driver(qtbot, tmp_path)
            beside.settle()
            offered = beside.find(RecoveryOffer).banner.isVisible()
            beside.close()
        finally:
            other.kill()
    assert not offered

    driver = Driver(qtbot, tmp_path)
    driver.settle()
    offer = driver.find(RecoveryOffer)
    assert offer.banner.isVisible() and "Pasted cells" in offer.banner.message.text()
    driver.click(offer.recover_button)
    driver.settle()
    feature = driver.document.recipe.feature("age")
    assert (feature.multiplier, feature.reason, len(driver.document.fit.rows)) == (3.0, "Mine", 30)
    assert driver.window.isWindowModified() and not offer.banner.isVisible()
    driver.close()
    assert list(folder.iterdir()) == []


def test_recent_files_are_offered_by_the_next_window(qapp, qtbot, tmp_path):
    first = Driver(qtbot, tmp_path)
    first.open(BOOK, "R&D.csv")
    first.close()
    second = Driver(qtbot, tmp_path)
    second.click(next(link for link in second.window.welcome.findChildren(QPushButton) if link.text() == "R&&D.csv"))
    second.settle()
    assert second.document.table.name == "R&D.csv"
    second.close()
