"""What to ask before a report, an audit workbook or SQL is written."""

from collections.abc import Callable

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from stepmeans.files.export.sql.dialects import DIALECT_NAMES
from stepmeans.model.document import Document
from stepmeans.views.widgets.controls import Choice
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.file_names import KINDS

_SQL = "One expression that gives a row's cluster number, for use in a SELECT on a table with the same columns."


class ReportDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        title: str,
        introduction: str,
        suffixes: list[str],
        chosen: Callable[[str], object],
    ) -> None:
        super().__init__(parent, title, introduction, "Export…")
        self._document, recipe = document, document.recipe
        self.title = QLineEdit(recipe.title, placeholderText="Cluster analysis")
        self.purpose = QPlainTextEdit(recipe.purpose, tabChangesFocus=True, placeholderText="What the grouping is for")
        self.purpose.setFixedHeight(5 * self.fontMetrics().height())
        self.author = QLineEdit(
            recipe.author or str(QSettings().value("author", "")), placeholderText="Who answers for it"
        )
        self.kind = Choice("Format", [(KINDS[suffix], suffix) for suffix in suffixes])
        for name, field in (
            ("Title", self.title),
            ("Purpose", self.purpose),
            ("Author", self.author),
            ("Format", self.kind),
        ):
            field.setAccessibleName(name)
            self.form.addRow(name, field)
        self.form.setRowVisible(self.kind, len(suffixes) > 1)
        self.accepted.connect(lambda: chosen(self.kind.value))

    def apply(self) -> None:
        purpose, author = self.purpose.toPlainText().strip(), self.author.text().strip()
        QSettings().setValue("author", author)
        self._document.change(
            "the title, purpose and author", title=self.title.text().strip(), purpose=purpose, author=author
        )


class SqlDialog(FormDialog):
    def __init__(self, parent: QWidget, chosen: Callable[[str], object]) -> None:
        super().__init__(parent, "Export the rule as SQL", _SQL, "Export…")
        self.dialect = Choice("Dialect", [(title, name) for name, title in DIALECT_NAMES.items()])
        self.form.addRow("Dialect", self.dialect)
        self.accepted.connect(lambda: chosen(self.dialect.value))

    def apply(self) -> None:
        """Every choice is valid."""
