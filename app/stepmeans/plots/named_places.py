"""Charts with a legend, and those among them that have a named place for each total or feature."""

import html
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QWheelEvent

from stepmeans.core.arrays import Floats
from stepmeans.plots.palette import Ink
from stepmeans.plots.plot import Plot
from stepmeans.plots.strokes import Line

_LEAST_PLACES = 4  # One or two would otherwise be drawn as slabs.


class Series(NamedTuple):
    name: str
    color: str
    values: Floats


class LegendPlot(Plot):
    """The legend runs along the top, and takes more lines where it must."""

    def __init__(self, name: str, ink: Ink | None = None) -> None:
        super().__init__(name, ink)
        self.entries: list[tuple[str, dict[str, Any]]] = []
        self._legend = pg.LegendItem(horSpacing=0, verSpacing=-4, frame=False)
        self._legend.setParentItem(self.plotItem)
        self._legend.anchor((1, 0), (1, 0), (-6, -6))
        self._legend.setEnabled(False)  # A click would hide what it names.
        self._laid_out: object = None

    def start_over(self) -> None:
        self.plotItem.clear()
        self.entries = []

    def explain(self, name: str, color: str, **marker: Any) -> None:
        """Add an entry to the legend."""
        short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 170)
        self.entries.append((short, {"symbol": "s", "size": 10, "brush": color, "pen": None} | marker))

    def lay_out_legend(self) -> None:
        widths = [self.fontMetrics().horizontalAdvance(name) + 32 for name, _ in self.entries]
        across = next(
            (n for n in range(len(widths), 1, -1) if sum(max(widths[c::n]) for c in range(n)) < self.width() - 20), 1
        )
        if self._laid_out != (asked := (self.entries, across, self.ink)):
            self._laid_out = asked
            self._legend.clear()
            self._legend.setColumnCount(across)
            self._legend.setLabelTextColor(self.ink.muted)
            for name, marker in self.entries:
                self._legend.addItem(pg.ScatterPlotItem(**marker), html.escape(name))
            self.plotItem.layout.setContentsMargins(6, 8 + 20 * math.ceil(len(widths) / across), 14, 4)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if "_laid_out" in vars(self):  # pyqtgraph resizes itself while it is being built.
            self.lay_out_legend()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls.


class PlacesChart(LegendPlot):
    def __init__(self, name: str, ink: Ink | None = None) -> None:
        super().__init__(name, ink)
        self._names: Sequence[str] = ()
        self.axis("bottom").setStyle(autoExpandTextSpace=False, hideOverlappingLabels=False)
        self.plotItem.vb.sigResized.connect(self._label_places)

    def show_series(self, names: Sequence[str], series: Sequence[Series], as_lines: bool = False) -> None:
        """As lines where the places follow each other in order, and else as bars side by side."""
        self.start_over()
        places, width = np.arange(len(names)), 0.8 / max(2, len(series))
        for at, (name, color, values) in enumerate(series):
            if as_lines:
                self.plotItem.addItem(Line(places, values, pen=pg.mkPen(color, width=2), connect="finite"))
            elif len(names):
                x = places + width * (at - (len(series) - 1) / 2)
                self.plotItem.addItem(
                    pg.BarGraphItem(x=x, height=values, width=0.9 * width, brush=color, pen=pg.mkPen(None))
                )
            if name:
                self.explain(name, color)
        reach = np.concatenate([[] if as_lines else [0.0], *(each.values for each in series)])
        self.frame(names, np.nanmin(reach), np.nanmax(reach))

    def frame(self, names: Sequence[str], low: float, high: float) -> None:
        """Name the places, and bring these values into view."""
        self._names = names
        margin, spare = 0.08 * (high - low) or 0.01, max(0, _LEAST_PLACES - len(names)) / 2
        across = -0.6 - spare, len(names) - 0.4 + spare
        zero = Line(list(across), [0, 0], pen=pg.mkPen(self.ink.line))
        zero.setZValue(-0.5)
        self.plotItem.addItem(zero)
        self.plotItem.setRange(xRange=across, yRange=(low - (margin if low else 0), high + margin), padding=0)
        self.lay_out_legend()
        self._label_places()

    def _label_places(self) -> None:
        """Shorten the names to their room. Where that leaves too little, use two rows, and then name only some."""
        metrics, names = QFontMetrics(self.axis("bottom").style["tickFont"]), self._names
        room = max(1e-3, self.plotItem.vb.width() / (max(len(names), _LEAST_PLACES) + 0.2))
        widest = max(map(metrics.horizontalAdvance, names), default=0)
        needed = min(widest, 8 * metrics.averageCharWidth())
        rows = 1 if widest + 8 <= room or needed + 8 > 3 * room else 2
        every = max(1, math.ceil((needed + 8) / (rows * room)))
        width = int(every * rows * room - 3)
        short = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width) for name in names[::every]]
        self.axis("bottom").setStyle(tickTextHeight=rows * metrics.height() + 2)
        self.axis("bottom").setTicks([[(every * at, "\n" * (at % rows) + name) for at, name in enumerate(short)]])
