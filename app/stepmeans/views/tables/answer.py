"""A whole result table: its answer in a sentence, any picture of it, its lines and its notes."""

from PySide6.QtWidgets import QWidget

from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.views.tables.table_view import whole_table
from stepmeans.views.widgets.controls import column
from stepmeans.views.widgets.text import TextRole, label


class Answer(QWidget):
    def __init__(self, name: str, *pictures: QWidget, role: TextRole = "heading") -> None:
        super().__init__()
        self.headline, self.notes = label(role=role, wrap=True), label(role="muted", wrap=True)
        self.table = whole_table(name)
        self.setLayout(column(self.headline, *pictures, self.table, self.notes, spacing=6))

    def show_result(self, table: ResultTable | None) -> None:
        self.setHidden(table is None)
        self.table.show_result(table)
        for words, text in ((self.headline, table.headline), (self.notes, " ".join(table.notes))) if table else ():
            words.setText(text)
            words.setVisible(bool(text))
