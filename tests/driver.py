"""Drives the real window as a user would."""

from PySide6.QtCore import QAbstractAnimation, QEvent, QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QWidget

from stepmeans.library.outputs import Documents
from stepmeans.views.shell.application import make_window

LEFT = Qt.MouseButton.LeftButton
PATIENCE_MS = 180_000  # The first run compiles the kernels.


class Driver:
    def __init__(self, qtbot, folder):
        self.qtbot, self.folder = qtbot, folder
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
        self.window = make_window()
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        self.wait(lambda: self.window.workbench is not None)
        self.workbench = self.window.workbench
        self.document, self.playback = self.workbench.document, self.workbench.playback
        self.map_tab = self.workbench.tabs.show_tab("Map")
        self.map = self.map_tab.view

    def close(self):
        self.ask_nothing()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def ask_nothing(self):
        """Let unsaved work and unfinished exports go without a question."""
        self.window.may_close = self.workbench.saving.may_discard = lambda: True

    def action(self, text):
        """The menu entry with this text."""
        return next(action for action in self.workbench.actions if action.objectName() == text)

    def section(self, tab, id):
        """Open a section of a tab, and return its page."""
        page = self.workbench.tabs.show_tab(tab).show_section(id)
        self.settle()
        return page

    def write_report(self, path):
        self.workbench.exports.export(Documents(reports=(path,)), "a report")

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait until nothing is running, waiting to run or moving."""

        def is_sliding():
            return self.workbench.details.slide.state() == QAbstractAnimation.State.Running

        def is_still():
            QApplication.processEvents()
            document = self.document
            fitted = document.table is None or document.is_current or document.problem
            return fitted and not self.workbench.jobs.running and not self.map.is_moving and not is_sliding()

        self.wait(lambda: is_still() and is_still())

    def open(self, text, name="table.csv"):
        path = self.folder / name
        path.write_text(text, "utf-8")
        self.workbench.open_path(path)
        self.settle()
        return path

    def find(self, kind):
        return self.window.findChild(kind)

    def named(self, name, within=None):
        """The visible control with this accessible name."""
        widgets = (within or self.window).findChildren(QWidget)
        return next(widget for widget in widgets if widget.accessibleName() == name and widget.isVisible())

    def dialog(self):
        self.wait(lambda: isinstance(QApplication.activeModalWidget(), QDialog))
        return QApplication.activeModalWidget()

    def name_file(self, path):
        """Answer the file dialog."""
        self.wait(lambda: isinstance(QApplication.activeModalWidget(), QFileDialog))
        field = QApplication.activeModalWidget().findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))  # Typing would open the completer, which takes the Enter.
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def click(self, widget, at=None):
        QTest.mouseClick(widget, LEFT, pos=at or widget.rect().center())

    def type(self, widget, text, enter=True):
        widget.setFocus()
        widget.selectAll()
        QTest.keyClicks(widget, text)
        if enter:
            QTest.keyClick(widget, Qt.Key.Key_Return)

    def choose(self, box, text):
        """Open a combo box and click the entry that starts with this text."""
        box.showPopup()
        view = box.view()
        index = view.model().index(box.findText(text, Qt.MatchFlag.MatchStartsWith), 0)
        assert index.isValid(), text
        view.scrollTo(index)
        view.setCurrentIndex(index)
        QTest.keyClick(view, Qt.Key.Key_Return)

    def on_map(self, x, y):
        """The pixel of the map's viewport that shows this position."""
        return self.map.mapFromScene(self.map.plotItem.vb.mapViewToScene(QPointF(x, y)))

    def click_cell(self, table, line, place=0):
        self.click(table.viewport(), table.visualRect(table.grid.index(line, place)).center())

    @staticmethod
    def cells(table):
        """What a table shows, by column title."""
        return {series.title: [series.shown(i) for i in range(len(series.values))] for series in table.grid.columns}
