"""Holding rows out of the fit, and comparing the two parts."""

from PySide6.QtWidgets import QStackedWidget

from stepmeans.analysis.results.holdout import EXPLANATION, HoldoutComparison, compare_holdout
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.views.widgets.controls import Count, button, column, holding, row
from stepmeans.views.widgets.invitation import invitation
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line, label

_USUAL_PERCENT = 30
_INVITATION = (
    "Are the differences between the clusters real?",
    "Fit on a seeded share of the rows, label them all, and see whether the rows that were held out show the same.",
)


class HoldoutPage(Panel):
    def __init__(self, document: Document) -> None:
        self._document = document
        super().__init__(document.recipe_changed, document.fit_changed)
        self._job = Job(document.jobs)
        self.comparison: HoldoutComparison | None = None
        self.percent = Count("Held out", 0, 99)
        self.percent.setSuffix("%")
        self.percent.chosen.connect(self._hold_out)
        self.headline = Line(role="muted")

        self.start_button = button(f"Hold out {_USUAL_PERCENT}%", self._start, "primary")
        self.verdicts, self.parts = TableView("Whether the differences hold", most_lines=8), TableView("The two parts")
        self.verdicts.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.verdicts.line_chosen.connect(self._show_pair)
        self.title, self._chosen = Line(role="heading"), ""
        self.stack = QStackedWidget()
        self.stack.addWidget(invitation(*_INVITATION, self.start_button))
        self.stack.addWidget(
            holding(column(self.verdicts, label(EXPLANATION, "muted", wrap=True), self.title, (self.parts, 1)))
        )
        self.setLayout(column(row(label("Held out"), self.percent, (self.headline, 1)), (self.stack, 1)))

    def refresh(self) -> None:
        document = self._document
        self.percent.set_value(round(100 * document.recipe.holdout))
        self.start_button.setEnabled(not document.recipe.holdout)
        if (fit := document.fit) is None or not document.recipe.holdout:
            self._job.cancel()
            self._show(None)
        elif document.is_current:
            self._job.start(lambda progress: compare_holdout(fit, progress), self._show)

    def _start(self) -> None:
        self.percent.setFocus()  # The button goes, and would hand the keyboard to some far corner of the window.
        self._hold_out(_USUAL_PERCENT)

    def _hold_out(self, percent: int) -> None:
        self._document.change("the holdout", holdout=percent / 100)

    def _show(self, comparison: HoldoutComparison | None) -> None:
        self.comparison = comparison
        self.stack.setCurrentIndex(comparison is not None)
        self.headline.setText(comparison.headline if comparison else "")
        if comparison is None:
            return
        titles = [pair.title for pair in comparison.pairs]
        self.verdicts.show_result(comparison.verdict_table())
        line = titles.index(self._chosen) if self._chosen in titles else 0
        self.verdicts.selectRow(line)
        self._show_pair(line)

    def _show_pair(self, line: int) -> None:
        if found := self.comparison:
            pair = next(iter(found.pairs[line:]), None)
            self._chosen = pair.title if pair else ""
            self.parts.show_result(table := found.part_table(pair))
            self.title.setText(table.title)
