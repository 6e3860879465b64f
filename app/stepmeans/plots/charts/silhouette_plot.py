"""Every row's silhouette width, cluster by cluster."""

from collections.abc import Sequence

import numpy as np

from stepmeans.analysis.validation.judging import Silhouette
from stepmeans.plots.palette import Ink, cluster_color
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.sketch import MOST_CLUSTERS, Sketch, name_ticks

CAPTION = "A row near 1 is well inside its cluster, one near 0 is on a border, and one below 0 is closer to the next."
_MOST_LABELED = 20


class SilhouettePlot(Plot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Silhouette plot", ink)
        self.plotItem.invertY()

    @drawing
    def show_silhouette(self, silhouette: Silhouette, titles: Sequence[str]) -> None:
        ink, titles = self.ink, titles[:MOST_CLUSTERS]
        k = len(titles)
        shares = silhouette.cluster_weights[:k] / silhouette.cluster_weights[:k].sum()
        slots = np.maximum(shares, min(0.05, 1 / k)) + 0.08 / k  # A tiny cluster still has room for its name.
        middles, end = np.cumsum(slots) - slots / 2, slots.sum()
        self.plotItem.clear()
        sketch = Sketch(self)
        for cluster, (widths, reached) in enumerate(silhouette.outlines[:k]):
            height = max(shares[cluster], 0.1 * slots[cluster])
            levels = middles[cluster] + height * (np.append(0, reached) - 0.5)
            sketch.fill(np.pad(np.repeat(widths, 2), 1), np.repeat(levels, 2), cluster_color(cluster), 0.85)
            if k <= _MOST_LABELED:
                sketch.text(1.09, middles[cluster], f"{silhouette.by_cluster[cluster]:z.2f}", ink.text, anchor=1)
        sketch.line([0, 0], [0, end], ink.line)
        sketch.line([silhouette.mean] * 2, [0, end], ink.text, 1.2, dashed=True)
        sketch.text(silhouette.mean, -0.025 * end, f"mean {silhouette.mean:z.2f}", ink.text)
        name_ticks(self, "left", middles, titles, _MOST_LABELED)
        self.set_titles("Silhouette width" + ("" if silhouette.exact else ", of a sample"), "")
        lowest = min(-0.1, float(silhouette.widths.min()) - 0.02)
        self.plotItem.setRange(xRange=(lowest, 1.095), yRange=(-0.055 * end, end), padding=0)
