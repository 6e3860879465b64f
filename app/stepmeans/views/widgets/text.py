"""Labels and tooltips in which users' text stays text. Left alone, Qt would read it as markup."""

from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from stepmeans.model.tooltips import tip

__all__ = ["Line", "label", "literal", "tip"]

TextRole = Literal["", "heading", "answer", "title", "muted", "warning"]


def label(text: str = "", role: TextRole = "", wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setMinimumWidth(1)  # A long name without spaces must not widen the window.
    return widget


def literal(text: str) -> str:
    """For the text of a menu entry, button or tab, where & marks a shortcut."""
    return text.replace("&", "&&").replace("\t", " ").replace("\n", " ")


class Line(QLabel):
    """One line that gives way with an ellipsis, and then shows the rest as its tooltip."""

    def __init__(self, text: str = "", role: TextRole = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height() + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, text = self.contentsRect(), self.text().replace("\n", " ")
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        self.setToolTip(tip(text) if shown != text else "")
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(area, self.alignment(), shown)
