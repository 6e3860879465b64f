"""The window's part of check_install.py, which runs this in the installed wheel's Python or inside the bundle."""

import csv
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QTextBrowser

import stepmeans
from stepmeans.model.examples.lessons import LESSONS
from stepmeans.views.shell.application import make_application, make_window
from stepmeans.views.widgets.dialog import FormDialog


def wait(condition) -> None:
    deadline = time.monotonic() + 200
    while True:
        application.processEvents()
        if errors:
            raise errors[0]
        if condition():
            return
        assert time.monotonic() < deadline, "The window did not get there."
        time.sleep(0.01)


def settle() -> None:
    wait(lambda: workbench.document.is_current and not workbench.jobs.running)


def dialog(kind):
    wait(lambda: isinstance(application.activeModalWidget(), kind))
    return application.activeModalWidget()


assert Path(stepmeans.__file__).is_relative_to(sys.prefix), "This is not the installed Stepmeans."
errors: list[BaseException] = []
sys.excepthook = lambda kind, error, trace: (errors.append(error), sys.__excepthook__(kind, error, trace))
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
QStandardPaths.setTestModeEnabled(True)
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(Path("settings").resolve()))

application = make_application()
application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
window = make_window()
window.show()
window.welcome.sample_buttons[0].click()
wait(lambda: window.workbench)
workbench = window.workbench
window.may_close = workbench.saving.may_discard = lambda: True  # Nobody is here to answer "Save changes?".
settle()
for icon in window.windowIcon(), workbench.actions["open"].icon():
    assert not icon.pixmap(32, 32).isNull(), "An icon is missing."

for title in [workbench.tabs.tabText(index) for index in range(workbench.tabs.count())]:
    workbench.tabs.show_tab(title)
    settle()
    window.grab()

workbench.actions["export-labels"].trigger()
dialog(FormDialog).ok.click()
chooser = dialog(QFileDialog)
chooser.findChild(QLineEdit, "fileNameEdit").setText(str(Path("window.csv").resolve()))
chooser.accept()
wait(Path("window.csv").exists)
with Path("window.csv").open(encoding="utf-8-sig", newline="") as file:
    exported = [int(row["cluster"]) - 1 for row in csv.DictReader(file) if row["cluster"]]
assert exported == workbench.document.fit.run.labels.tolist()

for lesson, link in zip(LESSONS, window.welcome.lesson_buttons, strict=True):
    link.click()
    settle()
    assert workbench.document.table.name == lesson.title

workbench.actions["method"].trigger()
assert any("Lloyd" in page.toPlainText() for page in window.findChildren(QTextBrowser))
window.close()
