"""The parts that are one table each: the outcomes and the cross-tab."""

from dataclasses import replace

from PySide6.QtCore import QMargins

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.cross_tab import CrossTab, cross_tab
from stepmeans.analysis.results.narration import describe_clusters
from stepmeans.analysis.results.profile import Profile
from stepmeans.analysis.results.relativities import has_outcomes, relativity_table
from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Column
from stepmeans.model.document import Document
from stepmeans.model.selection import Selection
from stepmeans.plots.charts.relativity_chart import CAPTION, RelativityChart
from stepmeans.views.tables.answer import Answer
from stepmeans.views.tables.table_view import whole_table
from stepmeans.views.widgets.controls import STRETCH, Choice, column, holding, row
from stepmeans.views.widgets.fit_page import FitPage, Request
from stepmeans.views.widgets.text import label


def _outcomes(fit: Fit, _settings: object, _: Progress) -> ResultTable:
    table = relativity_table(fit) if has_outcomes(fit) else ResultTable("Outcomes", [])
    return replace(table, headline=table.headline or describe_clusters(fit))


class OutcomesPage(FitPage):
    """What the clusters come to: their relativities where there are claims, and otherwise a sentence."""

    def __init__(self, document: Document, selection: Selection) -> None:
        super().__init__(document, "Summing up")
        self.chart = RelativityChart()
        self.chart.setFixedHeight(200)
        self.picture = holding(column(self.chart, label(CAPTION, "muted", wrap=True), spacing=0))
        self.answer = Answer("Outcomes", self.picture, role="answer")
        self.answer.table.line_chosen.connect(selection.select_cluster)
        self.set_body(column(self.answer, margin=QMargins(4, 6, 4, 8)))

    def request(self, fit: Fit) -> Request:
        return _outcomes, (fit.cluster_names, fit.recipe.roles)

    def present(self, fit: Fit, found: ResultTable) -> None:
        self.answer.show_result(found)
        self.answer.table.setVisible(has_outcomes(fit))
        self.picture.setVisible(fit.recipe.roles.has_frequency)
        if fit.recipe.roles.has_frequency:
            self.chart.show_table(found)


def _cross_tab(fit: Fit, name: str, _names: object, _: Progress) -> CrossTab:
    return cross_tab(Profile(fit), name)


class CrossTabPage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Cross-tabulating")
        self.column, self.amount = Choice("Existing grouping", letters=18), Choice("Show", letters=16)
        for choice in self.column, self.amount:
            choice.chosen.connect(self.invalidate)
        self.table, self.verdict = whole_table("Cross-tab"), label(role="muted", wrap=True)
        top = row(label("Against", "muted"), self.column, STRETCH, label("Show", "muted"), self.amount)
        body = column((self.table, 1), self.verdict)
        body.addStretch()
        self.set_body(body, top)

    def request(self, fit: Fit) -> Request:
        def unlikeliness(source: Column) -> tuple[bool, ...]:
            return source.name == fit.recipe.key, source.kind != "text", source.name in fit.space.names

        columns = sorted(fit.table.columns, key=unlikeliness)  # The likeliest grouping is the one shown first.
        self.column.set_options((source.name, source.name) for source in columns)
        weights = [(fit.recipe.row_weight, "weights")] if fit.recipe.row_weight else []
        self.amount.set_options([("Rows", "rows"), *weights, ("Share of the cluster", "shares")])
        return _cross_tab, self.column.value, fit.cluster_names

    def present(self, fit: Fit, found: CrossTab) -> None:
        self.table.show_result(found.table(fit.k, self.amount.value))
        self.verdict.setText(found.verdict)
