"""Holding rows out of the fit, and comparing the two parts."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.analysis.validation.holdout import EXPLANATION, HoldoutComparison, compare_holdout
from stepmeans.analysis.validation.unseen_claims import unseen_table
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.tariff.grouping import source_of
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.views.tables.answer import Answer
from stepmeans.views.tables.table_view import TableView, whole_table
from stepmeans.views.widgets.controls import STRETCH, Banner, Choice, Count, button, column, holding, named, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import Line, label

_USUAL_PERCENT = 30
_INVITATION = "Fit on some of the rows, label them all, and see whether those that were held out show the same."
_Found = tuple[ResultTable | None, HoldoutComparison | None]


class HoldoutPage(Panel):
    def __init__(self, document: Document) -> None:
        self._document = document
        super().__init__(document.recipe_changed, document.fit_changed)
        self._job = Job(document.jobs, "Testing")
        self.comparison: HoldoutComparison | None = None
        self.percent = Count("Held out", 0, 99)
        self.percent.setSuffix("%")
        self.percent.chosen.connect(self._hold_out)
        self.where = named(QLineEdit(placeholderText="a formula, such as year = 2025"), "Held out where")
        self.where.editingFinished.connect(self._hold_out_where)
        self.beside = Choice("Tested beside", letters=12)
        self.beside.setToolTip("Score another column, such as today's territories, on the same unseen claims")
        self.beside.chosen.connect(lambda names: document.change("the column tested beside", compare=names))
        self.problem, self.headline = Banner(), label(role="muted", wrap=True)
        self.start_button = button(f"Hold out {_USUAL_PERCENT}%", self._start, "primary")

        self.claims = Answer("Test on unseen claims", holding(row(label("Beside", "muted"), self.beside, STRETCH)))
        self.verdicts, self.parts = whole_table("Whether the differences hold"), whole_table("The two parts")
        self.verdicts.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.verdicts.line_chosen.connect(self._show_pair)
        self.title, self._chosen = Line(role="heading"), ""
        self.figures = holding(column(self.verdicts, label(EXPLANATION, "muted", wrap=True), self.title, self.parts))
        self._share = label()
        top = row(self.start_button, self._share, self.percent, label("or where"), (self.where, 1))
        self.setLayout(column(top, self.problem, self.claims, self.headline, self.figures))

    def refresh(self) -> None:
        document, recipe = self._document, self._document.recipe
        is_held = bool(recipe.holdout or recipe.holdout_where)
        self.percent.set_value(round(100 * recipe.holdout))
        if not self.where.isModified():
            self.where.setText(recipe.holdout_where)
        self.start_button.setVisible(not is_held)
        self._share.setText("Held out" if is_held else "or this share")
        self.setFocusProxy(self.percent if is_held else self.start_button)
        names = source_of(document.table).names if document.table else []
        others = [(", ".join(chosen), chosen) for chosen in dict.fromkeys([*zip(names), recipe.compare]) if chosen]
        self.beside.set_options([("No other column", ()), *others])
        self.beside.set_value(recipe.compare)
        if (fit := document.fit) is None or not is_held:
            self._job.cancel()
            self._show((None, None))
        elif document.is_current:
            self._job.start(partial(_test, fit), self._show, lambda refusal: self.problem.say(str(refusal)))

    def _start(self) -> None:
        self.percent.setFocus()  # The button goes, and would hand the keyboard to some far corner of the window.
        self._hold_out(_USUAL_PERCENT)

    def _hold_out(self, percent: int) -> None:
        self._change(holdout=percent / 100)

    def _hold_out_where(self) -> None:
        if self.where.isModified():
            self.where.setModified(False)
            self._change(holdout_where=self.where.text().strip())

    def _change(self, **changes: Any) -> None:
        self._document.change_steps("the holdout", self.problem.hide, lambda why: self.problem.say(str(why)), **changes)

    def _show(self, found: _Found) -> None:
        self.comparison = comparison = found[1]
        self.claims.show_result(found[0])
        self.figures.setVisible(comparison is not None)
        self.headline.setText(comparison.headline if comparison else _INVITATION)
        self.headline.setVisible(bool(comparison or not found[0]))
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


def _test(fit: Fit, progress: Progress) -> _Found:
    return unseen_table(fit, progress), compare_holdout(fit, progress)
