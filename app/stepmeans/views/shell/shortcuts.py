"""Keeps the menus' shortcuts working while a text or number box has the focus."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from stepmeans.views.widgets.actions import Actions

Keys = QKeySequence.StandardKey


class ShortcutsFirst(QObject):
    """Left alone, a box takes Ctrl+Z with nothing of its own to undo, and on Linux also Ctrl+E and Ctrl+K."""

    def __init__(self, window: QWidget, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._actions = window, actions
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        text = box if isinstance(box, QLineEdit) else box.findChild(QLineEdit)
        is_typing = text is not None and text.isModified()
        if event.matches(Keys.Paste) or (is_typing and (event.matches(Keys.Undo) or event.matches(Keys.Redo))):
            return False
        keys = QKeySequence(event.keyCombination())
        return any(keys in action.shortcuts() for action in self._actions)

    def _follow(self, _: QWidget | None, focus: QWidget | None) -> None:
        """A filter on the whole application would call into Python for every event."""
        if isinstance(focus, QLineEdit | QAbstractSpinBox) and focus.window() is self._window:
            focus.installEventFilter(self)
