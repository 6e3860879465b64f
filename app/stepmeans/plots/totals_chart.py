"""Actual totals beside the model points' estimates, and the errors within their tolerance."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics

from stepmeans.analysis.model_points.totals import Total, tolerance_text
from stepmeans.plots.palette import Ink
from stepmeans.plots.plot import Plot
from stepmeans.plots.strokes import Line, outlined

_LEAST_PLACES = 4  # One or two totals would otherwise be drawn as slabs.


class TotalsChart(Plot):
    """One place for each total, from left to right."""

    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Actual totals against estimates", ink)
        self._lines: Sequence[Total] = ()
        self._tolerance: float | None = None
        self._legend = pg.LegendItem(colCount=4, horSpacing=4, verSpacing=0, frame=False)
        self._legend.setParentItem(self.plotItem)
        self._legend.anchor((1, 0), (1, 0), (-6, -2))
        self._legend.setEnabled(False)  # A click would hide what it names.
        self.plotItem.layout.setContentsMargins(6, 28, 14, 4)
        self.axis("bottom").setStyle(autoExpandTextSpace=False, hideOverlappingLabels=False)
        self.plotItem.vb.sigResized.connect(self._label_places)

    def show_errors(self, lines: Sequence[Total], tolerance: float) -> None:
        self._lines, self._tolerance = lines, tolerance
        self.restyle()

    def show_amounts(self, lines: Sequence[Total]) -> None:
        self._lines, self._tolerance = lines, None
        self.restyle()

    def restyle(self) -> None:
        self.plotItem.clear()
        self._legend.clear()
        self._legend.setLabelTextColor(self.ink.muted)
        self.axis("left").percent = self._tolerance is not None
        low, high = self._draw_amounts() if self._tolerance is None else self._draw_errors(self._tolerance)
        margin, spare = 0.1 * (high - low) or 0.01, max(0, _LEAST_PLACES - len(self._lines)) / 2
        across = -0.6 - spare, len(self._lines) - 0.4 + spare
        zero = Line(list(across), [0, 0], pen=pg.mkPen(self.ink.line))
        zero.setZValue(-0.5)
        self.plotItem.addItem(zero)
        self.plotItem.setRange(xRange=across, yRange=(low - margin * (low < 0), high + margin), padding=0)
        self._label_places()

    def _draw_amounts(self) -> tuple[float, float]:
        self.set_titles("", "Total")
        self.axis("bottom").showLabel(False)
        amounts = np.array([[line.actual, line.estimate] for line in self._lines]).reshape(-1, 2)
        places = np.arange(len(amounts))
        for side, (name, color) in enumerate([("Actual", self.ink.muted), ("Estimate", self.ink.accent)]):
            bars = pg.BarGraphItem(
                x=places + 0.3 * side - 0.15, height=amounts[:, side], width=0.28, brush=color, pen=pg.mkPen(None)
            )
            if len(places):
                self.plotItem.addItem(bars)
                self._legend.addItem(pg.ScatterPlotItem(symbol="s", size=10, brush=color, pen=None), name)
        return amounts.min(initial=0), amounts.max(initial=0)

    def _draw_errors(self, tolerance: float) -> tuple[float, float]:
        ink = self.ink
        near_zero = any(line.near_zero for line in self._lines)
        self.set_titles("* Near zero: the error is a share of the gross" if near_zero else "", "Error")
        self.axis("bottom").showLabel(near_zero)
        tint = QColor(ink.tint)
        tint.setAlpha(150)
        band = pg.LinearRegionItem((-tolerance, tolerance), "horizontal", tint, pg.mkPen(None), movable=False)
        band.setZValue(-1)
        self.plotItem.addItem(band)
        self._legend.addItem(
            pg.ScatterPlotItem(symbol="s", size=12, brush=ink.tint, pen=None), tolerance_text(tolerance)
        )

        shares = np.array([line.share for line in self._lines])
        within = np.array([line.within(tolerance) for line in self._lines], np.bool_)
        idle = np.array([line.proves_nothing for line in self._lines], np.bool_)
        for name, chosen, symbol, outline, fill in (
            ("Calibrated or implied", within & idle, "o", ink.muted, ink.paper),
            ("Within", within & ~idle, "o", ink.accent, ink.accent),
            ("Outside", ~within, "d", ink.warning, ink.warning),
        ):
            if len(places := np.flatnonzero(chosen)):
                ends = np.column_stack([np.zeros(len(places)), shares[places]]).ravel()
                self.plotItem.addItem(Line(places.repeat(2), ends, connect="pairs", pen=pg.mkPen(outline, width=1.5)))
                marker = outlined(9 if len(shares) <= 60 else 5, outline, 1.5, symbol)
                dots = pg.ScatterPlotItem(places, shares[places], brush=fill, **marker)
                self.plotItem.addItem(dots)
                self._legend.addItem(dots, name)
        reach = max(tolerance, 1e-4)
        return shares.min(initial=-reach), shares.max(initial=reach)

    def _label_places(self) -> None:
        """Shorten the names to their room. Where that leaves too little, use two rows, and then name only some."""
        metrics = QFontMetrics(self.axis("bottom").style["tickFont"])
        names = [
            f"{line.name} *" if line.near_zero and self._tolerance is not None else line.name for line in self._lines
        ]
        room = max(1.0, self.plotItem.vb.width() / (max(len(names), _LEAST_PLACES) + 0.2))
        needed = min(max(map(metrics.horizontalAdvance, names), default=0), 8 * metrics.averageCharWidth())
        rows = 1 if needed + 8 <= room else 2
        every = max(1, math.ceil((needed + 8) / (rows * room)))
        width = int(every * rows * room - 3)
        short = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width) for name in names[::every]]
        self.axis("bottom").setStyle(tickTextHeight=rows * metrics.height() + 2)
        self.axis("bottom").setTicks([[(every * at, "\n" * (at % rows) + name) for at, name in enumerate(short)]])
