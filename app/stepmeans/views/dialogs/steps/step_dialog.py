"""What the dialogs of all data steps share: the step is tried as it is typed, and kept only once it has run."""

from threading import Lock

import numpy as np
from PySide6.QtWidgets import QDialog, QWidget

from stepmeans.analysis.recipe.step_editing import putting, steps_before
from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.status import RowCode
from stepmeans.data.steps.step import Step
from stepmeans.data.table import Table
from stepmeans.data.tariff.grouping import source_of
from stepmeans.model.data_columns import cells_of
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.controls import column
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.text import label

_PREVIEWED_ROWS = 12


class StepDialog(FormDialog):
    """Fill `form`, write `step`, and call `try_out` whenever a field changes."""

    def __init__(
        self, parent: QWidget, document: Document, kind: type[Step], replaced: Step | None, title: str, about: str
    ) -> None:
        super().__init__(parent, title, about)
        assert document.sources and document.table
        self._document, self._sources, self._replaced = document, document.sources, replaced
        self._before = steps_before(document.recipe, kind, replaced)
        self.table = self._sources.ready(self._before) or source_of(document.table)
        """As the step finds it."""
        self._trying, self._turn = Job(document.jobs), Lock()
        self.summary, self.notes = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.preview = TableView("The first rows")
        self.preview.setMinimumHeight(6 * self.preview.verticalHeader().defaultSectionSize())
        self.body.setStretch(1, 0)
        self.body.insertLayout(3, column(self.summary, self.notes, (self.preview, 1), spacing=4), 1)
        self.notes.hide()
        self.resize(680, 470)
        document.table_changed.connect(self.reject)

    def step(self) -> Step:
        """Return the step that the fields describe, or refuse."""
        raise NotImplementedError

    def try_out(self) -> None:
        sources, before, turn = self._sources, self._before, self._turn
        try:
            step = self.step()
        except Refusal:  # It is only unfinished, which needs no telling yet.
            self._trying.cancel()
            return self._show("", "", [])

        def work(progress: Progress) -> tuple[str, str, list[ResultColumn]]:
            with turn:  # Or quick typing would have a try running for every key.
                progress.check()
                table = step.run(sources.after(before, progress), sources.read, progress)
            return table.history[-1].summary, " ".join(table.history[-1].notes[:2]), _first_rows(table)

        self._trying.start(work, lambda shown: self.tried(*shown), self.refused)

    def tried(self, summary: str, notes: str, columns: list[ResultColumn]) -> None:
        self._show(summary, notes, columns)

    def refused(self, refusal: Refusal) -> None:
        self._show("", "", [])
        self.problem.say(str(refusal))

    def accept(self) -> None:
        try:
            step = self.step()
        except Refusal as refusal:
            return self.refused(refusal)
        self._trying.cancel()
        self._document.change_steps(
            f"{'editing' if self._replaced else 'adding'} the step “{step.title[:60]}”",
            lambda: self.done(QDialog.DialogCode.Accepted),
            self.refused,
            **putting(self._document.recipe, step, self._replaced),
        )

    def done(self, result: int) -> None:
        self._trying.cancel()
        if result != QDialog.DialogCode.Accepted:
            self._document.cancel_steps()
        super().done(result)

    def _show(self, summary: str, notes: str, columns: list[ResultColumn]) -> None:
        self.problem.say("")
        self.summary.setText(summary)
        self.notes.setText(notes)
        self.notes.setVisible(bool(notes))
        self.preview.show_columns(columns)


def _first_rows(table: Table) -> list[ResultColumn]:
    """Return what the last step read and what it made, for the first rows that are still in use."""
    outcome, rows = table.history[-1], np.flatnonzero(table.status.has([RowCode.IN_USE]))[:_PREVIEWED_ROWS]
    names = dict.fromkeys([*outcome.read[:4], *outcome.added[:40]])
    return [ResultColumn("Row", rows + 1), *(cells_of(table.column(name), rows) for name in names)]
