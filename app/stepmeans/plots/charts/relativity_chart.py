"""Each cluster's relativity with the interval of the observed one, over bars of its exposure."""

import numpy as np
import pyqtgraph as pg

from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.plots.palette import Ink, cluster_color, cluster_key
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.sketch import Sketch, name_ticks
from stepmeans.plots.strokes import outlined

CAPTION = (
    "Dots: relativities. Gray lines: the observed ones, with 95% intervals. Bars: exposure, on a scale of its own."
)
_BARS_HEIGHT, _CLEARANCE = 0.2, 0.06


class RelativityChart(Plot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Relativities", ink)
        self._sketch, self._dots = Sketch(self), pg.ScatterPlotItem()
        self.plotItem.addItem(self._dots)
        self.plotItem.disableAutoRange()
        self.set_titles("", "Relativity")

    @drawing
    def show_table(self, table: ResultTable) -> None:
        ink, sketch = self.ink, self._sketch
        self.key = cluster_key(table.columns[0].values[:-1], only_if_named=True)
        exposure, relativity, low, high = (table[key].values[:-1] for key in ("exposure", "relativity", "low", "high"))
        observed = table[
            "observed" if any(column.key == "observed" for column in table.columns) else "relativity"
        ].values
        places = np.arange(len(exposure)) + 1.0
        # One thin cluster's interval must not flatten all the others.
        top = 1.08 * min(np.nanmax([1.0, *relativity, *high]), 1.5 * np.nanmax([1.0, *relativity]))
        heights = np.maximum(exposure, 0) / (exposure.max() or 1.0) * _BARS_HEIGHT * top
        sketch.clear()
        sketch.line([0.4, places[-1] + 0.6], [1, 1], ink.muted, dashed=True)
        for cluster, place in enumerate(places):
            sketch.box(place - 0.3, place + 0.3, 0, heights[cluster], cluster_color(cluster), 0.25)
            if np.isfinite(high[cluster]):
                sketch.line([place, place], [low[cluster], high[cluster]], ink.muted, 1.5)
                # Beside the figure, a stroke that adds nothing would read as its minus sign.
                if abs(observed[cluster] - relativity[cluster]) > 0.04 * top:
                    sketch.line([place - 0.06, place + 0.06], [observed[cluster]] * 2, ink.muted, 1.5)
            if np.isfinite(relativity[cluster]) and len(places) <= 15:
                away = relativity[cluster] - 1  # The figure keeps clear of the dashed line.
                level = 1 + np.copysign(max(abs(away), _CLEARANCE * top), away)
                sketch.text(place, level, f"   {relativity[cluster]:.2f}", ink.text, anchor=0)
        known = np.flatnonzero(np.isfinite(relativity))
        brushes = [pg.mkBrush(cluster_color(cluster)) for cluster in known.tolist()]
        self._dots.setData(places[known], relativity[known], brush=brushes, **outlined(11, ink.paper, 1))
        name_ticks(self, "bottom", places, [f"{place:.0f}" for place in places])
        self.plotItem.setRange(xRange=(0.4, places[-1] + 0.6), yRange=(0, top), padding=0)
