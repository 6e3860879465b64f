"""The data steps in order, each with what it did."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QMargins, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from stepmeans.analysis.recipe.step_editing import removing
from stepmeans.data.steps.step import Step
from stepmeans.data.table import StepOutcome
from stepmeans.data.words import count
from stepmeans.model.document import Document
from stepmeans.views.commands.data_steps import EDITABLE, StepActions
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, button, column, holding, icon_button, row, scrolling
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import Line, label

_MOST_LINES = 6


class StepList(Panel):
    rows_wanted = Signal(object)
    """With the StepOutcome whose rows are to be shown."""

    def __init__(self, document: Document, steps: StepActions, actions: Actions) -> None:
        super().__init__(document.columns_changed, document.recipe_changed, document.table_changed)
        self._document, self._steps = document, steps
        self._shown: object = None
        self.lines: list[StepLine] = []
        self.headline = Line(role="heading")
        self.add = {
            id: button(text, actions[id].trigger)
            for id, text in {"add-join": "Join a file…", "add-formula": "Formula…", "add-filter": "Filter…"}.items()
        }
        self.changes = QCheckBox("Changes")
        self.changes.setToolTip("Cluster each row's change since the row before, in the order of the dates")
        self.changes.clicked.connect(actions["changes"].trigger)
        actions["changes"].toggled.connect(self.changes.setChecked)
        self.area = scrolling(column())
        self.setLayout(column(row((self.headline, 1), *self.add.values(), self.changes), self.area, spacing=6))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        table, recipe = self._document.table, self._document.recipe
        self.changes.setChecked(recipe.changes)
        if table is None or self._shown == (table, recipe.steps):
            return
        self._shown, source = (table, recipe.steps), table.as_read
        steps = f", then {count(len(recipe.steps), 'data step')}" if recipe.steps else ""
        size = f"{count(source.data_row_count, 'row')}, {count(len(source.columns), 'column')}"
        self.headline.setText(f"{size}{steps}")
        outcomes = {outcome.step: outcome for outcome in table.history}
        self.lines = [self._line(step, outcomes.get(step)) for step in recipe.steps]
        grid = QGridLayout()
        grid.setContentsMargins(QMargins())
        grid.setVerticalSpacing(0)
        grid.setHorizontalSpacing(8)
        height = self.fontMetrics().height() + 10
        for place, line in enumerate(self.lines):
            for at, part in enumerate((label(str(place + 1), "muted"), *line.parts)):
                if part:
                    part.setFixedHeight(height)
                    grid.addWidget(part, place, at)
        grid.setColumnStretch(1, 1)
        grid.setColumnStretch(2, 1)
        if old := self.area.takeWidget():  # One of its buttons may be amid its click.
            old.setParent(self)
            old.hide()
            old.deleteLater()
        self.area.setWidget(content := holding(column(grid, STRETCH, spacing=0)))
        content.setAutoFillBackground(False)
        self.area.setFixedHeight(height * min(len(self.lines), _MOST_LINES))
        self.area.setVisible(bool(self.lines))
        parts = [self.changes, *(part for line in self.lines for part in line.parts[2:] if part)]
        for first, second in pairwise(parts):
            self.setTabOrder(first, second)

    def _line(self, step: Step, outcome: StepOutcome | None) -> "StepLine":
        line = StepLine(
            Line(step.title), Line(" ".join([f"{outcome.summary}.", *outcome.notes]) if outcome else "", "muted")
        )
        if outcome and len(outcome.rows):
            line.rows = button(f"Show {len(outcome.rows):,}", partial(self.rows_wanted.emit, outcome), "link")
        if type(step) in EDITABLE:
            line.edit = button("Edit…", partial(self._steps.edit, step), "link")
        if removing(self._document.recipe, step):
            line.remove = icon_button("close", "Remove this step", partial(self._steps.remove, step))
        return line


@dataclass
class StepLine:
    title: Line
    summary: Line
    rows: QPushButton | None = None
    edit: QPushButton | None = None
    remove: QToolButton | None = None

    @property
    def parts(self) -> tuple[QWidget | None, ...]:
        return self.title, self.summary, self.rows, self.edit, self.remove
