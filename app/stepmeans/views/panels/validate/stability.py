"""Whether the clusters come back on other rows, and how well they are set apart."""

from dataclasses import replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.validation.judging import (
    STABLE,
    Silhouette,
    Stability,
    silhouette_of,
    silhouette_table,
    stability_of,
    stability_table,
)
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.model.stability_watch import show_stability
from stepmeans.plots.charts import silhouette_plot
from stepmeans.views.tables.answer import Answer
from stepmeans.views.widgets.controls import column
from stepmeans.views.widgets.fit_page import FitPage, Request, cut_short
from stepmeans.views.widgets.text import label


class StabilityPage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Checking stability")
        self.answer = Answer("Stability")
        self.set_body(column(self.answer))

    def request(self, fit: Fit) -> Request:
        return (stability_of,)

    def present(self, fit: Fit, found: Stability) -> None:
        *columns, verdicts = (table := stability_table(fit, found)).columns
        verdicts = replace(verdicts, alarms=np.flatnonzero(~(found.jaccard >= STABLE)).tolist())
        self.answer.show_result(
            replace(table, columns=[*columns, verdicts], headline=found.summary, notes=[found.note])
        )
        show_stability(self.document, fit, found)


def _silhouette(fit: Fit, progress: Progress) -> Silhouette:
    if found := silhouette_of(fit, progress):
        return found
    raise Refusal("A silhouette compares each cluster with the next, so it needs a k of 2 or more.")


class SilhouettePage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Measuring silhouettes")
        self.verdict, self.caption = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.plot = silhouette_plot.SilhouettePlot()
        self.plot.setFixedHeight(320)
        self.set_body(column(self.verdict, self.plot, self.caption))

    def request(self, fit: Fit) -> Request:
        return (_silhouette,)

    def present(self, fit: Fit, found: Silhouette) -> None:
        self.plot.show_silhouette(found, fit.cluster_titles)
        self.verdict.setText(silhouette_table(fit, found).headline)
        self.caption.setText(f"{silhouette_plot.CAPTION} {found.note}{cut_short(fit.k)}")
