"""The evidence: the checked files, a chart of the errors, and their matrix. The figures behind those are a choice."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QSizePolicy, QWidget

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.point_tables import point_table, scenario_table, total_table
from stepmeans.plots.charts.totals_chart import TotalsChart
from stepmeans.views.commands.model_points import PointActions
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.controls import STRETCH, Choice, button, column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import literal

ERRORS, POINTS, NOTES = "errors", "points", "notes"


class Results(Panel):
    def __init__(self, points: PointActions, add: QWidget, select: Callable[[int], object]) -> None:
        super().__init__()
        self._points, self._select = points, select
        self._assessment: Assessment | None = None
        self.view = Choice("Show", letters=22)
        """Its values are those above, and the place of each table among the assessment's."""
        self.segment = Choice("Segment", letters=11)
        self.files = button("Checked files ▾", lambda: None, "link")
        self.files.setMenu(QMenu(self.files))
        self.chart, self.table = TotalsChart(), TableView("Totals")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Notes on the model points")
        self.notes.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.notes.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.chart.setMinimumHeight(150)
        middle = row(self.view, self.segment, STRETCH, self.files, add, spacing=6)
        self.setLayout(column((self.chart, 1), middle, (self.table, 1), (self.notes, 1), spacing=6))
        for part in self.chart, self.table, self.notes:  # They share the height equally, whatever they hold.
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.view.chosen.connect(self.invalidate)
        self.segment.chosen.connect(self.invalidate)
        self.table.line_chosen.connect(self._line_chosen)

    def show_assessment(self, assessment: Assessment) -> None:
        before, self._assessment, points = self._assessment, assessment, assessment.points
        amounts = [(f"Amounts of {table.name}", place) for place, table in enumerate(assessment.tables)]
        self.view.set_options([("Errors by scenario", ERRORS), *amounts, ("The points", POINTS), ("Notes", NOTES)])
        if before is None or before.points.settings.checks != points.settings.checks:
            self.view.set_value(ERRORS if points.settings.checks else 0)
        names = points.fit.segments.names if points.fit.segments else []
        self.segment.set_options([("All segments", None), *((name, place) for place, name in enumerate(names))])
        self.segment.setVisible(bool(names))
        self.notes.setPlainText("\n\n".join([assessment.method, *assessment.warnings, *assessment.notes]))
        (menu := self.files.menu()).clear()
        for file, table in zip(points.settings.checks, assessment.tables[1:], strict=True):
            menu.addAction(literal(f"Read {table.name} differently…"), partial(self._points.read_differently, file))
            menu.addAction(literal(f"Remove {table.name}"), partial(self._points.remove_check, file))
            menu.addSeparator()
        self.files.setVisible(bool(points.settings.checks))
        self.invalidate()

    def forget(self) -> None:
        """Let go of a table that is no longer open."""
        self._assessment = None

    def refresh(self) -> None:
        if (assessment := self._assessment) is None:
            return
        view, segment, tolerance = self.view.value, self.segment.value, assessment.tolerance
        tables = [table if segment is None else table.in_segment(segment) for table in assessment.tables]
        self.table.setVisible(view != NOTES)
        self.notes.setVisible(view == NOTES)
        if isinstance(view, int):
            self.table.show_result(total_table("Totals", tables[view].lines, tolerance))
        else:
            self.table.show_result(point_table(assessment) if view == POINTS else scenario_table(tables, tolerance))
        if isinstance(view, int) and view:
            self.chart.show_amounts(tables[view].lines)
        else:
            self.chart.show_errors(tables, tolerance)

    def _line_chosen(self, line: int) -> None:
        if self._assessment and self.view.value == POINTS:
            self._select(int(self._assessment.points.rows[line]))
