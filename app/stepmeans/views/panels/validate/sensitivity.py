"""How much each multiplier matters."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox

from stepmeans.analysis.validation.sensitivity import MOST_ROWS, Curve, sensitivity, sensitivity_table
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.plots.charts.sensitivity_chart import SensitivityChart
from stepmeans.views.tables.table_view import TableView, whole_table
from stepmeans.views.widgets.controls import column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label


class SensitivityPage(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document.fit_changed)
        self._document, self._job = document, Job(document.jobs, "Varying the multipliers")
        self.curves: list[Curve] = []
        self._chosen = 0
        self._drawing = QTimer(self, singleShot=True, interval=100)
        self.refit = QCheckBox("Let the centroids move")
        self.note = label(role="muted", wrap=True)
        self.chart, self.table = SensitivityChart(), whole_table("Share of rows that change cluster")
        self.chart.setFixedHeight(260)
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.setLayout(column(row((self.note, 1), self.refit), (self.chart, 1), self.table))
        self.refit.clicked.connect(self.invalidate)
        self.table.line_chosen.connect(self._choose)
        self._drawing.timeout.connect(self._draw)
        self.chart.plotItem.vb.sigResized.connect(lambda: self._drawing.start())

    def refresh(self) -> None:
        fit, refit, curves = self._document.fit, self.refit.isChecked(), list[Curve]()
        self._job.cancel()
        if fit is None:
            self._take(curves)
            return
        how = "Lloyd's algorithm goes on from the final centroids" if refit else "The final centroids are held still"
        sample = f", on a seeded sample of {MOST_ROWS:,} rows" if len(fit.rows) > MOST_ROWS else ""
        self.note.setText(f"One multiplier at a time. {how}{sample}.")

        def work(progress: Progress) -> list[Curve]:
            for curve in sensitivity(fit, refit, progress):
                curves.append(curve)
                self._job.publish(progress, partial(self._take, curves.copy()))
            return curves

        self._job.start(work, lambda _: self._draw())

    def _take(self, curves: list[Curve]) -> None:
        self.curves = curves
        if not self._drawing.isActive():
            self._drawing.start()

    def _choose(self, line: int) -> None:
        self._chosen = line
        self._draw()

    def _draw(self) -> None:
        self._drawing.stop()
        names = [curve.feature for curve in self.curves]
        self.chart.show_curves(self.curves, names[self._chosen] if self._chosen < len(names) else None)
        first, *others = sensitivity_table(self.curves).columns
        self.table.show_columns([replace(first, strong=[self._chosen]), *others])
