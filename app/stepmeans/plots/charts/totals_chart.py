"""The errors of model points within their tolerance, and actual totals beside their estimates."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from stepmeans.analysis.model_points.totals import Total, Totals, lines_named, tolerance_text, total_names
from stepmeans.plots.named_places import PlacesChart, Series
from stepmeans.plots.palette import Ink, cluster_color
from stepmeans.plots.strokes import outlined


class TotalsChart(PlacesChart):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Actual totals against estimates", ink)

    def show_amounts(self, lines: Sequence[Total]) -> None:
        self._title("", "Total", percent=False)
        actual, estimate = np.array([[line.actual, line.estimate] for line in lines]).reshape(-1, 2).T
        series = Series("Actual", self.ink.muted, actual), Series("Estimate", self.ink.accent, estimate)
        self.show_series([line.name for line in lines], series)

    def show_errors(self, tables: Sequence[Totals], tolerance: float) -> None:
        """Each table has a color. A total that cannot miss is left out, unless there is no other."""
        telling = [line for table in tables for line in table.lines if line.tells(tolerance)]
        names = total_names(tables, tolerance)
        shown = [table for table in tables if not telling or any(line.tells(tolerance) for line in table.lines)]
        near_zero = any(part.near_zero for line in telling for part in filter(None, [line, line.impact]))
        self._title("Where a total is near zero, its error is a share of the gross" if near_zero else "", "Error", True)
        self.start_over()
        shares = [-max(tolerance, 1e-4), max(tolerance, 1e-4)]
        for at, table in enumerate(shown):
            color, shift = cluster_color(at), 0.6 * ((at + 0.5) / len(shown) - 0.5)
            levels = lines_named(table, names)
            impacts = [line and line.impact for line in levels]
            apart = 0.1 / len(shown) if any(impacts) else 0.0
            shares += self._draw(impacts, shift + apart, color, self.ink.paper, "d")
            shares += self._draw(levels, shift - apart, color, color, "o")
            self.explain(table.name, color, symbol="o")
        if any(line.impact for line in telling):
            self.explain("Impact", self.ink.paper, **outlined(10, self.ink.muted, 1.5, "d"))
        self._draw_band(tolerance)
        self.frame(names, min(shares), max(shares))

    def _draw(self, lines: Sequence[Total | None], shift: float, outline: str, fill: str, symbol: str) -> list[float]:
        places, shares = [at + shift for at, line in enumerate(lines) if line], [line.share for line in lines if line]
        size = (8 if len(lines) <= 60 else 4) + (2 if symbol == "d" else 0)
        self.plotItem.addItem(pg.ScatterPlotItem(places, shares, brush=fill, **outlined(size, outline, 1.5, symbol)))
        return shares

    def _draw_band(self, tolerance: float) -> None:
        tint = QColor(self.ink.tint)
        tint.setAlpha(150)
        band = pg.LinearRegionItem((-tolerance, tolerance), "horizontal", tint, pg.mkPen(None), movable=False)
        band.setZValue(-1)
        self.plotItem.addItem(band)
        self.explain(tolerance_text(tolerance), self.ink.tint, size=12)

    def _title(self, bottom: str, left: str, percent: bool) -> None:
        self.set_titles(bottom, left)
        self.axis("bottom").showLabel(bool(bottom))
        self.axis("left").percent = percent
