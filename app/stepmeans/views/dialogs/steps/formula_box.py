"""The box that a formula is typed in. It completes names, and underlines the place of an error."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QStringListModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView

from stepmeans.data.formulas.functions import FUNCTIONS
from stepmeans.data.formulas.parsing import written_name
from stepmeans.plots.theme import current_ink

# Whole texts and bracketed names come first, so that no word inside them is taken for a name.
_TOKEN = re.compile(r'"[^"]*"?|\[(?:[^\]]|\]\])*\]?|[\w.]+|\S')


class FormulaBox(QLineEdit):
    def __init__(self, text: str, columns: Sequence[str]) -> None:
        super().__init__(text)
        self.setAccessibleName("Formula")
        self.error_at: int | None = None
        self._spellings = [(name.casefold(), written_name(name)) for name in columns]
        self._spellings += [(name.casefold(), f"{name}(") for name in sorted(FUNCTIONS)]
        self._offered = QStringListModel(self)
        self.names = QCompleter(self._offered, self)
        self.names.setPopup(popup := QListView())
        self._list = popup
        self.names.setWidget(self)
        self.names.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.names.activated.connect(self._complete)
        self.textEdited.connect(self._offer)

    def point_at(self, position: int | None) -> None:
        self.error_at = position
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._list.isVisible() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab):
            self._complete(self._list.currentIndex().data() or self._offered.stringList()[0])
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        return not self._list.isVisible() and super().focusNextPrevChild(next)  # As in Excel, Tab takes the name.

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.error_at is not None:
            token = _TOKEN.match(self.text(), self.error_at)
            left, right = self._x(self.error_at), self._x(token.end() if token else self.error_at)
            area, color = QRectF(left, 3, max(right - left, 8), self.height() - 6), QColor(current_ink().warning)
            with QPainter(self) as painter:
                painter.fillRect(area.adjusted(0, area.height() - 2, 0, 0), color)
                color.setAlpha(45)
                painter.fillRect(area, color)

    def _x(self, position: int) -> float:
        """From the cursor, since a long formula scrolls."""
        advance = self.fontMetrics().horizontalAdvance
        return self.cursorRect().center().x() + 1 + advance(self.text()[:position]) - advance(self._before_cursor())

    def _before_cursor(self) -> str:
        # Qt counts in UTF-16.
        return self.text().encode("utf-16-le")[: 2 * self.cursorPosition()].decode("utf-16-le", "ignore")

    def _begun(self) -> str:
        """Return the part of a name that ends at the cursor."""
        typed = self._before_cursor()
        last = next((token[0] for token in _TOKEN.finditer(typed) if token.end() == len(typed)), "")
        return last if re.fullmatch(r"\[[^\]]*|[^\W\d][\w.]*", last) else ""

    def _offer(self) -> None:
        begun = self._begun()
        start = begun.removeprefix("[").casefold()
        found = [(name, spelled) for name, spelled in self._spellings if begun and name.startswith(start)]
        # A name that is whole needs no help, and Enter must then go to the dialog.
        if not found or any(spelled.casefold() == begun.casefold() for _, spelled in found):
            return self._list.hide()
        self._offered.setStringList([spelled for _, spelled in found[:200]])
        place = self.rect()
        place.setLeft(max(0, int(self._x(len(self._before_cursor()) - len(begun))) - 4))
        place.setWidth(min(400, self._list.sizeHintForColumn(0) + 40))
        self.names.complete(place)
        self._list.setCurrentIndex(self._list.model().index(0, 0))

    def _complete(self, spelled: str) -> None:
        self.cursorBackward(True, len(self._begun()))
        self.insert(spelled)
        self._list.hide()
