"""Each row's scores: over time, or with two features, as its drop onto the first direction."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from stepmeans.analysis.results.components import LEADING, Reading
from stepmeans.core.arrays import Floats, Indices
from stepmeans.data.dates import DAY_ZERO, as_dates
from stepmeans.plots.components.profiles import component_colors
from stepmeans.plots.named_places import LegendPlot
from stepmeans.plots.palette import Ink
from stepmeans.plots.strokes import Line, outlined

_MOST_DROPS, _MOST_STRETCHES = 150, 800
_TICKS = (("D", 1), ("D", 2), ("D", 7), ("D", 14), ("M", 1), ("M", 3), ("M", 6), *(("Y", n) for n in (1, 2, 5, 10, 50)))


class _RowsPlot(LegendPlot):
    row_clicked = Signal(int)
    """With the row of the Table."""

    def __init__(self, name: str, ink: Ink | None = None) -> None:
        super().__init__(name, ink)
        self._rows, self._places = np.empty(0, np.int64), np.empty((0, 1))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and len(self._rows):
            at = self.plotItem.vb.mapSceneToView(self.mapToScene(event.position().toPoint()))
            offsets = self._places - np.array([at.x(), at.y()])[: self._places.shape[1]]
            self.row_clicked.emit(int(self._rows[np.square(offsets).sum(axis=1).argmin()]))


class ScoresOverTime(_RowsPlot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Scores over time", ink)
        self.axis("bottom").setStyle(hideOverlappingLabels=False)
        self.plotItem.vb.sigResized.connect(self._label_dates)

    def show_scores(self, reading: Reading, timeline: tuple[Indices, Floats]) -> None:
        assert reading.days is not None
        days, (order, scores) = reading.days, timeline
        self._rows, self._places = reading.fit.rows[order], (days := days[order])[:, None]
        self.start_over()
        for title, color, values in zip(reading.titles, component_colors(self.ink), scores.T, strict=False):
            kept = _peaks(values)
            self.plotItem.addItem(Line(days[kept], values[kept], pen=pg.mkPen(color, width=0)))
            self.explain(title, color)
        self.set_titles("", "Score")
        self.axis("bottom").showLabel(False)
        self.plotItem.setRange(xRange=(days[0], days[-1]), yRange=(scores.min(), scores.max()), padding=0.03)
        self.lay_out_legend()
        self._label_dates()

    def _label_dates(self) -> None:
        if len(self._rows):
            room = self.plotItem.vb.width() / self.fontMetrics().horizontalAdvance("2000-00-00")
            self.axis("bottom").setTicks([date_ticks(self._places[0, 0], self._places[-1, 0], max(2, int(room)))])


def timeline_of(reading: Reading) -> tuple[Indices, Floats]:
    """Return the positions of the rows that have a date, from the earliest, and their leading scores."""
    days = reading.days
    assert days is not None
    order = np.argsort(days)[: np.count_nonzero(~np.isnan(days))]
    return order, reading.components.scores(reading.fit.points.values, LEADING)[order]


def date_ticks(first: float, last: float, most: int) -> list[tuple[float, str]]:
    """Return the finest of whole days, months and years of which no more than `most` lie between two days."""
    start, end = as_dates(np.array([first, last]))
    for unit, step in _TICKS:
        kind = f"datetime64[{unit}]"
        dates = np.arange(start.astype(kind).astype(int), end.astype(kind).astype(int) + 1).astype(kind)
        dates = dates[(dates.astype(np.int64) % step == 0) & (dates >= start)]
        if len(dates) <= most:
            break
    return [(float((date.astype("datetime64[D]") - DAY_ZERO).astype(int)), str(date)) for date in dates]


def _peaks(values: Floats) -> Indices:
    """Return the places of the least and the greatest in each stretch, which draw the same line as all would."""
    size = -(-len(values) // _MOST_STRETCHES)
    stretches = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    starts = size * np.arange(len(stretches))
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))


class Directions(_RowsPlot):
    """Both axes have one scale, in the geometry that the components see, so that a right angle looks like one."""

    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Principal directions", ink)
        self.plotItem.setAspectLocked(True)
        self.feet = np.empty((0, 2))

    def show_directions(self, reading: Reading, selected: int | None) -> None:
        """`selected` is a position among the clustered rows."""
        fit, components, used, ink = reading.fit, reading.components, reading.places, self.ink
        positions = np.linspace(0, len(fit.rows) - 1, min(len(fit.rows), _MOST_DROPS)).astype(np.int64)
        positions = positions if selected is None else np.union1d(positions, [selected])
        weights, directions = components.multipliers[used], components.loadings[:, used]
        points, middle = fit.points.values[positions][:, used] * weights, components.means[used] * weights
        scores = (points - middle) @ directions.T
        self._rows, self._places, self.feet = fit.rows[positions], points, middle + scores[:, :1] * directions[0]
        self.start_over()
        drops = np.stack([points, self.feet], axis=1).reshape(-1, 2)
        self.plotItem.addItem(Line(*drops.T, connect="pairs", pen=pg.mkPen(ink.muted, width=0.6)))
        for title, color, direction, along in zip(
            reading.titles, component_colors(ink), directions, scores.T, strict=False
        ):
            ends = middle + 1.08 * np.outer([along.min(), along.max()], direction)
            self.plotItem.addItem(Line(*ends.T, pen=pg.mkPen(color, width=2)))
            self.explain(title, color)
        self.plotItem.addItem(pg.ScatterPlotItem(*points.T, size=5, brush=ink.accent, pen=None))
        self.plotItem.addItem(
            pg.ScatterPlotItem(*points[positions == selected].T, brush=None, **outlined(13, ink.warning, 2))
        )
        is_sample = len(positions) < len(fit.rows)
        self.explain(f"{len(positions):,} of the rows" if is_sample else "Rows", ink.accent, symbol="o", size=7)
        scaled = "" if fit.recipe.scale == "none" else ", standardized"
        self.set_titles(
            *(f"{name}{scaled}{'' if w == 1 else f' × {w:g}'}" for name, w in zip(reading.names, weights, strict=True))
        )
        self.plotItem.autoRange(padding=0.06)
        self.lay_out_legend()
