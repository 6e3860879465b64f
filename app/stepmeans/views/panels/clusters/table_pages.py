"""The pages that list things: telling rows, the cross-tab and stability."""

from functools import partial

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.cross_tab import CrossTab, cross_tab
from stepmeans.analysis.results.judging import Stability, stability_of, stability_table
from stepmeans.analysis.results.profile import Profile
from stepmeans.analysis.results.result_table import ResultColumn, aligned
from stepmeans.analysis.results.traits import TellingRow, telling_rows
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Column
from stepmeans.data.words import decimals
from stepmeans.model.document import Document
from stepmeans.model.stability_watch import show_stability
from stepmeans.views.panels.clusters.page import FitPage, Request
from stepmeans.views.widgets.controls import STRETCH, Choice, column, row
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import label

_TELLING_ROWS = 7


def _telling(fit: Fit, cluster: int, progress: Progress) -> tuple[list[TellingRow], list[TellingRow]]:
    return telling_rows(fit, _TELLING_ROWS, progress, [cluster])[0]


def _values(fit: Fit, name: str, rows: list[int]) -> ResultColumn:
    if (source := fit.table.column(name)).numbers is None or source.set_aside or name == fit.recipe.key:
        return ResultColumn(name, [source.cell(row) for row in rows])
    values = source.numbers[rows]
    places = decimals(values)
    if places > 8:
        return ResultColumn(name, values)
    while places and np.array_equal(values.round(places - 1), values.round(places), equal_nan=True):
        places -= 1  # No more places than the values have, but the same down the column.
    return ResultColumn(name, values, f"{{:z,.{places}f}}".format)


class RowsPage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Finding typical rows")
        self.cluster = Choice("Cluster", letters=16)
        self.cluster.chosen.connect(self.invalidate)
        self.typical, self.unusual = (TableView(f"{kind} rows", _TELLING_ROWS) for kind in ("Typical", "Unusual"))
        self._rows: dict[TableView, list[TellingRow]] = {}
        for table in self.typical, self.unusual:
            table.line_chosen.connect(partial(self._select, table))
        top = row(label("Cluster", "muted"), self.cluster, STRETCH, label("Click a row to see its working.", "muted"))
        near, far = label("Most typical: nearest the centroid", "heading"), label("Most unusual: farthest", "heading")
        self.set_body(column(top, near, self.typical, far, self.unusual, STRETCH))

    def request(self, fit: Fit) -> Request:
        self.cluster.set_options((title, cluster) for cluster, title in enumerate(fit.cluster_titles))
        return _telling, self.cluster.value

    def present(self, fit: Fit, found: tuple[list[TellingRow], list[TellingRow]]) -> None:
        self._rows = dict(zip((self.typical, self.unusual), found, strict=True))
        names = [fit.recipe.key, *fit.space.names, *fit.table.names]
        if not names[0]:  # Without a key, text and identifiers are what tells the reader which row this is.
            names[:1] = [source.name for source in fit.table.columns if source.kind == "text" or source.set_aside][:2]
        for table, telling in self._rows.items():
            rows, distances = [each.row for each in telling], [each.distance for each in telling]
            series = [
                ResultColumn("Row", [row + 1 for row in rows]),
                ResultColumn("Distance", distances, aligned(distances, 3)),
            ]
            if table is self.unusual:
                series.append(ResultColumn("Mostly for", [each.reason for each in telling]))
            table.show_columns(series + [_values(fit, name, rows) for name in dict.fromkeys(names) if name])

    def _select(self, table: TableView, line: int) -> None:
        self.document.select(self._rows[table][line].row)


def _cross_tab(fit: Fit, name: str, _names: object, _: Progress) -> CrossTab:
    return cross_tab(Profile(fit), name)


class CrossTabPage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Cross-tabulating")
        self.column, self.amount = Choice("Existing grouping", letters=18), Choice("Show", letters=16)
        for choice in self.column, self.amount:
            choice.chosen.connect(self.invalidate)
        self.table, self.verdict = TableView("Cross-tab", most_lines=40), label(role="muted", wrap=True)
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


class StabilityPage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Checking stability")
        self.verdict, self.caption = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.table = TableView("Stability", most_lines=40)
        body = column(self.verdict, (self.table, 1), self.caption)
        body.addStretch()
        self.set_body(body)

    def request(self, fit: Fit) -> Request:
        return (stability_of,)

    def present(self, fit: Fit, found: Stability) -> None:
        self.table.show_result(stability_table(fit, found))
        self.verdict.setText(found.summary)
        self.caption.setText(f"Would other rows from the same source give the same clusters? {found.note}")
        show_stability(self.document, fit, found)
