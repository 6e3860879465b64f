"""Each component's share of the variance, and the running total."""

import numpy as np
import pyqtgraph as pg

from stepmeans.core.pca import Components
from stepmeans.plots.named_places import LegendPlot
from stepmeans.plots.palette import Ink
from stepmeans.plots.strokes import Line, outlined

_MOST = 30


class ScreePlot(LegendPlot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Scree plot", ink)
        self.axis("bottom").whole = self.axis("left").percent = True
        self.set_titles("Component", "Of the variance")

    def show_components(self, components: Components) -> None:
        ink, shares = self.ink, components.shares[:_MOST]
        places = np.arange(1, len(shares) + 1)
        self.start_over()
        self.explain("Share", ink.accent)
        self.explain("Running total", ink.paper, **outlined(6, ink.text))
        self.lay_out_legend()
        self.plotItem.addItem(
            pg.BarGraphItem(x=places, height=shares, width=0.62, brush=ink.accent, pen=pg.mkPen(None))
        )
        self.plotItem.addItem(Line(places, np.cumsum(shares), pen=pg.mkPen(ink.text, width=1.3)))
        self.plotItem.addItem(pg.ScatterPlotItem(places, np.cumsum(shares), brush=ink.paper, **outlined(6, ink.text)))
        self.plotItem.setRange(xRange=(0.4, len(shares) + 0.6), yRange=(0, 1.06), padding=0)
