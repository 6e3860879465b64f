"""The Help menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QTextCursor
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QWidget

from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.bundled import manual_page
from stepmeans.model.examples.lessons import LESSONS, Lesson
from stepmeans.version import RELEASE
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, button, column, named, row

_LOCAL_KEYS = (
    ("On the map: previous or next step", "Left, Right"),
    ("On the map: first or last step", "Home, End"),
    ("On the map: play or pause", "Space"),
    ("On the map: select nothing", "Esc"),
    ("On the map: draw a lasso", "Drag"),
    ("On the map: move the view", "Shift+drag"),
    ("In a table: copy", "Ctrl+C"),
    ("In the list of clusters: name one", "F2"),
)


def install(window: QWidget, actions: Actions, open_lesson: Callable[[Lesson], object]) -> None:
    for lesson in LESSONS:
        actions.menus["lessons"].addAction(lesson.title, partial(open_lesson, lesson))
    actions.on("method", lambda: _show(window, "The method", _method()))
    actions.on("shortcuts", lambda: _show(window, "Shortcuts", _shortcuts(actions)))
    actions.on("about", lambda: _about(window))


def _method() -> QWidget:
    page = named(QTextBrowser(openLinks=False), "The method")
    page.document().setDocumentMargin(16)
    page.setMarkdown(manual_page("method.md").read_text("utf-8"))
    block = page.document().begin()
    while block.isValid():  # Qt sets Markdown solid, and a style sheet does not reach it.
        cursor, spaced = QTextCursor(block), block.blockFormat()
        if not cursor.currentTable():
            spaced.setTopMargin(22 if spaced.headingLevel() > 1 else 8)
            spaced.setBottomMargin(8)
            cursor.setBlockFormat(spaced)
        block = block.next()
    page.setMinimumWidth(720)
    return page


def _shortcuts(actions: Actions) -> QWidget:
    native = QKeySequence.SequenceFormat.NativeText
    pairs = [
        (action.objectName(), action.shortcut().toString(native))
        for action in actions
        if not action.shortcut().isEmpty()
    ]
    names, keys = zip(*pairs, *_LOCAL_KEYS, strict=True)
    table = TableView("Shortcuts")
    table.show_columns([ResultColumn("Action", names), ResultColumn("Keys", keys)])
    table.setMinimumWidth(440)
    return table


def _show(window: QWidget, title: str, content: QWidget) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(content, row(STRETCH, button("Close", dialog.reject)), margin=12))
    dialog.resize(dialog.sizeHint().width(), 600)
    dialog.show()


def _about(window: QWidget) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Stepmeans", f"Stepmeans {RELEASE}", parent=window)
    box.setIconPixmap(window.windowIcon().pixmap(64, 64))
    box.setInformativeText(
        "Exact k-means clustering for actuaries, one step at a time. It makes no network connection.\n\n"
        "Free software under the MIT license. It uses Qt through PySide6, under the LGPL version 3."
    )
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
