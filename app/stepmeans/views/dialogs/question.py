"""A question with named answers."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from stepmeans.views.widgets.controls import STRETCH, button, column, row
from stepmeans.views.widgets.text import label


class Question(QDialog):
    """The first answer is the default, and each has its initial for a key. `answer` stays blank on a cancel."""

    def __init__(self, parent: QWidget, title: str, headline: str, detail: str, answers: Sequence[str]) -> None:
        super().__init__(parent)
        self.answer = ""
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.headline = label(headline, "heading", wrap=True)
        self.buttons = {text: button(text, lambda text=text: self._choose(text)) for text in answers}  # type: ignore[misc]
        for text, answering in self.buttons.items():
            answering.setText(f"&{text}")
        self.buttons["Cancel"] = button("Cancel", self.reject)
        words = column(self.headline, label(detail, wrap=True))
        self.setLayout(column(words, STRETCH, row(STRETCH, *self.buttons.values()), margin=18, spacing=16))
        self.setMinimumWidth(max(460, self.minimumSizeHint().width()))
        self.buttons[answers[0]].setDefault(True)
        self.finished.connect(self.deleteLater)

    def _choose(self, answer: str) -> None:
        self.answer = answer
        self.accept()
