"""The evidence: one table's totals at a time, with a chart, the points and the notes beneath."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.point_tables import point_table, total_table
from stepmeans.analysis.model_points.totals import Total
from stepmeans.data.inputs import Input
from stepmeans.plots.totals_chart import TotalsChart
from stepmeans.views.commands.model_points import PointActions
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, Choice, button, column, icon_button, row
from stepmeans.views.widgets.panel import Pages
from stepmeans.views.widgets.table_view import TableView


class Results(QWidget):
    def __init__(self, points: PointActions, actions: Actions, select: Callable[[int], object]) -> None:
        super().__init__()
        self._assessment: Assessment | None = None
        self._checks: tuple[Input, ...] | None = None
        self.source = Choice("Totals of", letters=18)
        self.segment = Choice("Segment", letters=11)
        self.add = button("Check on another file…", actions["check-points"].trigger, "link")
        self.add.setToolTip("A stress scenario or yearly cash flows, matched by key")
        self.remove = icon_button("close", "Remove this check", lambda: points.remove_check(self.source.value))
        self.reread = icon_button(
            "more", "Read this file differently", lambda: points.read_differently(self.source.value)
        )
        self.totals, self.points = TableView("Totals", most_lines=7), TableView("Model points")
        self.errors, self.amounts = TotalsChart(), TotalsChart()
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.notes.setAccessibleName("Notes on the model points")
        self.notes.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.pages = Pages(
            {"Errors": self.errors, "Amounts": self.amounts, "Points": self.points, "Notes": self.notes}, margin=0
        )
        top = row(self.source, self.reread, self.remove, self.segment, STRETCH, self.add, spacing=4)
        self.setLayout(column(top, self.totals, (self.pages, 1)))
        self.source.chosen.connect(self._show_totals)
        self.segment.chosen.connect(self._show_totals)
        self.points.line_chosen.connect(
            lambda line: self._assessment and select(int(self._assessment.points.rows[line]))
        )

    def show_assessment(self, assessment: Assessment) -> None:
        self._assessment, points = assessment, assessment.points
        checks = points.settings.checks
        self.source.set_options(zip((table.name for table in assessment.tables), (None, *checks), strict=True))
        if self._checks is not None and checks and checks[-1] not in self._checks:
            self.source.set_value(checks[-1])
        self._checks = checks
        names = points.fit.segments.names if points.fit.segments else []
        self.segment.set_options([("All segments", None), *((name, place) for place, name in enumerate(names))])
        self.segment.setVisible(bool(names))
        self.points.show_result(point_table(assessment))
        self.notes.setPlainText("\n\n".join([assessment.method, *assessment.warnings, *assessment.notes]))
        self._show_totals()

    def forget(self) -> None:
        """Let go of a table that is no longer open."""
        self._assessment = self._checks = None

    def _show_totals(self) -> None:
        if (assessment := self._assessment) is None:
            return
        lines: Sequence[Total] = assessment.tables[self.source.currentIndex()].lines
        if self.segment.value is not None:
            lines = [line.in_segment(self.segment.value) for line in lines]
        for control in self.reread, self.remove:
            control.setVisible(self.source.value is not None)
        self.totals.show_result(total_table("Totals", lines, assessment.tolerance))
        self.errors.show_errors(lines, assessment.tolerance)
        self.amounts.show_amounts(lines)
