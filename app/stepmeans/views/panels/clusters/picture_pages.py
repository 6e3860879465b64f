"""The pages that are one picture each: centroids and distributions."""

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results import traits
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.plots.charts import distributions, heat_map
from stepmeans.views.widgets.controls import STRETCH, Choice, column, row
from stepmeans.views.widgets.fit_page import FitPage, Request, cut_short
from stepmeans.views.widgets.text import label


def _centroids(fit: Fit, _: Progress) -> tuple[Floats, Floats]:
    return traits.standardized_centroids(fit), traits.variance_explained(fit)


class CentroidsPage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Comparing centroids")
        self.plot, self.caption = heat_map.HeatMap(), label(role="muted", wrap=True)
        self.set_body(column(self.plot, self.caption))

    def request(self, fit: Fit) -> Request:
        return (_centroids,)

    def present(self, fit: Fit, found: tuple[Floats, Floats]) -> None:
        self.plot.show_centroids(fit, *found)
        self.plot.setFixedHeight(28 * (min(found[0].shape[1], heat_map.MOST_LINES) + 1) + 24)
        cut = (
            f" Only the first {heat_map.MOST_LINES} lines are drawn." if found[0].shape[1] > heat_map.MOST_LINES else ""
        )
        self.caption.setText(heat_map.CAPTION + cut)


def _distribution(fit: Fit, name: str | None, progress: Progress) -> traits.Distribution:
    if name is None:
        raise Refusal("This table has no column of numbers. The next section counts the levels of text.")
    return traits.distribution(fit, name, progress)


class DistributionsPage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Finding distributions")
        self.column = Choice("Column", letters=20)
        self.column.chosen.connect(self.invalidate)
        self.plot, self.caption = distributions.DistributionPlot(), label(role="muted", wrap=True)
        self.set_body(column(row(label("Column", "muted"), self.column, STRETCH), (self.plot, 1), self.caption))

    def request(self, fit: Fit) -> Request:
        names = fit.table.numeric_names
        features = [name for name in fit.space.names if name in names]
        self.column.set_options((name, name) for name in dict.fromkeys(features + names))
        return _distribution, self.column.value

    def present(self, fit: Fit, found: traits.Distribution) -> None:
        self.plot.setFixedHeight(60 + 44 * min(fit.k, 10))
        self.plot.show_distribution(found, fit.cluster_titles)
        weighted = f"Weighted by {fit.recipe.row_weight}. " if fit.recipe.row_weight else ""
        self.caption.setText(weighted + distributions.CAPTION + cut_short(fit.k))
