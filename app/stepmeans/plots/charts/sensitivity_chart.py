"""The share of rows that change cluster, against each multiplier."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from stepmeans.analysis.validation.sensitivity import FACTORS, Curve
from stepmeans.plots.palette import Ink
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.strokes import Line

_MOST_NAMED = 8


class SensitivityChart(Plot):
    """Colors belong to clusters, so the curves are told apart by names at their ends."""

    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Sensitivity to each multiplier", ink)
        self.axis("left").percent = True
        self.axis("bottom").setTicks([[(factor, f"{factor:g}×") for factor in (0, 0.5, 1, 2, 3, 4)]])
        self.set_titles("The multiplier, as a multiple of its value", "Rows that change cluster")

    @drawing
    def show_curves(self, curves: Sequence[Curve], chosen: str | None = None) -> None:
        ink = self.ink
        self.plotItem.clear()
        top = max((float(np.nan_to_num(curve.shares).max()) for curve in curves), default=0.0) or 0.01
        ranked = sorted(curves, key=lambda curve: (curve.feature != chosen, -np.nan_to_num(curve.shares[-1])))
        self.plotItem.addItem(Line([1, 1], [-top, 2 * top], pen=pg.mkPen(ink.line, style=Qt.PenStyle.DashLine)))
        for curve in ranked[:60][::-1]:
            pen = pg.mkPen(ink.accent, width=2.5) if curve.feature == chosen else pg.mkPen(ink.muted, width=1)
            self.plotItem.addItem(Line(FACTORS, curve.shares, pen=pen, connect="finite"))
        floor, gap = -np.inf, 1.1 * top * (self.fontMetrics().height() + 1) / max(120.0, self.plotItem.vb.height())
        for curve in sorted(ranked[:_MOST_NAMED], key=lambda curve: np.nan_to_num(curve.shares[-1])):
            floor = max(float(np.nan_to_num(curve.shares[-1])), floor + gap)
            name = self.fontMetrics().elidedText(curve.feature, Qt.TextElideMode.ElideRight, 100)
            text = pg.TextItem(name, ink.accent if curve.feature == chosen else ink.text, anchor=(0, 0.5))
            text.setPos(4.02, floor)
            self.plotItem.addItem(text)
        self.plotItem.setRange(xRange=(-0.12, 5.0), yRange=(-0.03 * top, max(1.07 * top, floor + gap)), padding=0)
