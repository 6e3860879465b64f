"""What a page shows before it has anything to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from stepmeans.views.widgets.controls import STRETCH, column, holding, row
from stepmeans.views.widgets.text import label


def invitation(title: str, text: str, *controls: QWidget) -> QWidget:
    heading, words = label(title, "heading", wrap=True), label(text, "muted", wrap=True)
    for part in heading, words:
        part.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    middle = column(STRETCH, heading, words, row(STRETCH, *controls, STRETCH), STRETCH, spacing=14)
    return holding(row(STRETCH, (middle, 5), STRETCH))
