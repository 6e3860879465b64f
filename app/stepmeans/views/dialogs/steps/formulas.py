"""The dialogs of the steps that are written as formulas: a computed column, and the filter."""

from PySide6.QtWidgets import QLineEdit, QWidget

from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.core.errors import Refusal
from stepmeans.data.expression import quotient_of
from stepmeans.data.formulas.functions import FUNCTIONS
from stepmeans.data.formulas.parsing import FormulaError, parse, written_name
from stepmeans.data.steps.formula import Filter, Formula
from stepmeans.data.steps.step import Step
from stepmeans.model.document import Document
from stepmeans.views.dialogs.steps.formula_box import FormulaBox
from stepmeans.views.dialogs.steps.step_dialog import StepDialog
from stepmeans.views.widgets.controls import Choice, row
from stepmeans.views.widgets.text import label

_FORMULA = "Write it as in Excel, with column names for cells. Over many rows, a / b is a ratio of sums."
_FILTER = "Write it as in Excel. The other rows get no cluster, and are still exported with that reason."


class _Typed(StepDialog):
    def add_box(self, title: str, text: str, example: str) -> None:
        self.box = FormulaBox(text, self.table.names)
        self.box.setPlaceholderText(f"Such as {example}")
        names = [(name, written_name(name)) for name in self.table.names] + [(name, f"{name}(") for name in FUNCTIONS]
        self.insert = Choice("Insert a column or a function", names, letters=6)
        self.insert.setPlaceholderText("Insert")
        self.insert.set_value(None)
        self.form.addRow(title, row((self.box, 1), self.insert))
        self.box.setFocus()
        self.box.textChanged.connect(self.try_out)
        self.insert.chosen.connect(self._insert)

    @property
    def text(self) -> str:
        if not self.box.text().strip():
            raise Refusal("Type a formula.")
        return self.box.text()

    def try_out(self) -> None:
        self.box.point_at(None)
        super().try_out()

    def tried(self, summary: str, notes: str, columns: list[ResultColumn]) -> None:
        self.box.point_at(None)
        super().tried(summary, notes, columns)

    def refused(self, refusal: Refusal) -> None:
        """A later formula that this one breaks is quoted whole, as it is not in sight."""
        if isinstance(refusal, FormulaError) and refusal.text == self.box.text():
            self.box.point_at(refusal.position)
            refusal = Refusal(refusal.cause)
        super().refused(refusal)

    def _insert(self, spelled: str) -> None:
        self.insert.set_value(None)
        self.box.setFocus()
        self.box.insert(spelled)


class FormulaDialog(_Typed):
    def __init__(self, parent: QWidget, document: Document, replaced: Formula | None = None) -> None:
        super().__init__(parent, document, Formula, replaced, "Formula", _FORMULA)
        self.add_box("Formula", replaced.text if replaced else "", "claims / exposure, or MIN(age, 80)")
        self.name = QLineEdit(replaced.name if replaced else "", placeholderText="Of the new column")
        self.form.addRow("&Name", self.name)
        self.setTabOrder(self.box, self.name)
        if replaced is None:
            self.form.addRow(
                "", label("A column of numbers starts as a feature. Untick it to keep the clusters.", "muted")
            )
        self.name.textChanged.connect(self.try_out)
        self.try_out()

    def step(self) -> Step:
        return Formula(self.name.text().strip() or "result", self.text)

    def accept(self) -> None:
        """A ratio names itself."""
        try:
            ratio = quotient_of(parse(self.text, self.table))
        except Refusal as refusal:
            self.refused(refusal)
            return self.box.setFocus()
        if self.name.text().strip():
            super().accept()
        elif ratio:
            self.name.setText(" per ".join(ratio))
            super().accept()
        else:
            self.problem.say("Give the new column a name.")
            self.name.setFocus()


class FilterDialog(_Typed):
    def __init__(self, parent: QWidget, document: Document) -> None:
        where = document.recipe.where
        super().__init__(parent, document, Filter, Filter(where) if where else None, "Filter", _FILTER)
        self.add_box("Keep rows where", where, 'AND(value > 0, body <> "Bus")')
        self.try_out()

    def step(self) -> Step:
        return Filter(self.text)
