"""One column's distribution in each cluster: a histogram over a line that marks its percentiles."""

from collections.abc import Sequence

import numpy as np

from stepmeans.analysis.results.traits import Distribution
from stepmeans.core.arrays import Floats
from stepmeans.data.words import number
from stepmeans.plots.palette import Ink, cluster_color
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.sketch import MOST_CLUSTERS, Sketch, name_ticks

CAPTION = (
    "Under each histogram, the thin line runs from the 5th to the 95th percentile, the thick one between the "
    "quartiles, and the tick is the median. The farthest values count in the end bins."
)
_MOST_HISTOGRAMS = 30


class DistributionPlot(Plot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Distribution by cluster", ink)
        self.plotItem.invertY()

    @drawing
    def show_distribution(self, distribution: Distribution, titles: Sequence[str]) -> None:
        ink, titles = self.ink, titles[:MOST_CLUSTERS]
        edges, quantiles = distribution.edges, distribution.quantiles
        if distribution.log:
            edges, quantiles = np.log10(edges), np.log10(quantiles)
        self.plotItem.clear()
        sketch, roomy = Sketch(self), len(titles) <= _MOST_HISTOGRAMS
        for cluster in np.flatnonzero(np.isfinite(quantiles[: len(titles), 0])).tolist():
            color, shares = cluster_color(cluster), distribution.shares[cluster]
            low, lower, median, upper, high = quantiles[cluster]
            level = cluster + (0.84 if roomy else 0.5)
            if roomy:
                heights = np.pad(np.repeat(shares / shares.max(), 2), 1)
                sketch.fill(np.repeat(edges, 2), cluster + 0.72 - 0.66 * heights, color, 0.6)
            sketch.line([low, high], [level, level], color, 1.3)
            sketch.line([lower, upper], [level, level], color, 5 if roomy else 2.5)
            sketch.line([median, median], [level - 0.1, level + 0.1], ink.text, 2)
        name_ticks(self, "left", np.arange(len(titles)) + 0.5, titles)
        self.axis("bottom").setTicks([_log_ticks(edges)] if distribution.log else None)
        self.set_titles(f"{distribution.name} (log scale)" if distribution.log else distribution.name, "")
        self.plotItem.setXRange(edges[0], edges[-1], padding=0.02)
        self.plotItem.setYRange(0, len(titles) + 0.05, padding=0)


def _log_ticks(edges: Floats) -> list[tuple[float, str]]:
    """Round values, as sparse as still leaves three."""
    decades = 10.0 ** np.arange(np.floor(edges[0]), np.ceil(edges[-1]) + 1)
    for leads in [1], [1, 2, 5], np.arange(1, 10), np.arange(1, 10, 0.1):
        values = np.outer(decades, leads).ravel()
        values = values[(np.log10(values) >= edges[0]) & (np.log10(values) <= edges[-1])]
        if len(values) >= 3:
            break
    return [(float(np.log10(value)), number(value)) for value in values[:: len(values) // 9 + 1]]
