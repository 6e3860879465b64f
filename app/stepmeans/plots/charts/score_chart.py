"""One score over a range of k."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from stepmeans.analysis.validation.choosing_k import Score, Scoring
from stepmeans.analysis.validation.judging import DOUBTFUL, STABLE
from stepmeans.analysis.validation.scores import Criterion
from stepmeans.plots.palette import Ink
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.sketch import Sketch
from stepmeans.plots.strokes import outlined


class ScoreChart(Plot):
    k_clicked = Signal(int)

    def __init__(self, criterion: Criterion, ink: Ink | None = None) -> None:
        self._scores: tuple[Score, ...] = ()
        super().__init__(f"{criterion.title} by k", ink)
        self.criterion = criterion
        self._sketch, self._dots, self._ring = Sketch(self), pg.ScatterPlotItem(), pg.ScatterPlotItem()
        self.plotItem.addItem(self._dots)
        self.plotItem.addItem(self._ring)
        self.plotItem.disableAutoRange()
        self.axis("bottom").whole, self.axis("left").percent = True, criterion.share
        self.plotItem.layout.setContentsMargins(0, 6, 8, 0)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @drawing
    def show_scores(self, scoring: Scoring, current: int | None = None, suggested: int | None = None) -> None:
        """The current k has a band behind it, and the suggested one a ring."""
        ink, field, self._scores = self.ink, self.criterion.field, scoring.scores
        scores = [score for score in scoring.scores if np.isfinite(self.criterion.value(score))]
        ks, values = np.array([s.k for s in scores]), np.array([self.criterion.value(s) for s in scores])
        errors = np.array([score.gap_error if field == "gap" else 0.0 for score in scores])
        levels = {"stability": [DOUBTFUL, STABLE], "gap": [scoring.ungrouped_gap]}.get(field, [])
        levels = [level for level in levels if np.isfinite(level)]
        reach = np.concatenate([values - errors, values + errors, levels, [1.0] * (field == "stability")])
        low, high = (reach.min(), reach.max()) if len(reach) else (0.0, 1.0)
        margin = 0.12 * (high - low or abs(high) or 1.0)
        left, right = scoring.ks[0] - 0.5, scoring.ks[-1] + 0.5

        sketch = self._sketch
        sketch.clear()
        if current is not None:
            sketch.box(current - 0.4, current + 0.4, low - margin, high + margin, ink.tint)
        for level in levels:
            sketch.line([left, right], [level, level], ink.muted, dashed=True)
        for k, value, error in zip(ks[errors > 0], values[errors > 0], errors[errors > 0], strict=True):
            sketch.line([k, k], [value - error, value + error], ink.accent)
        sketch.line(ks, values, ink.accent, 1.6)
        self._dots.setData(ks, values, size=6 if len(scoring.ks) <= 30 else 3, brush=ink.accent, pen=None)
        chosen = ks == suggested
        self._ring.setData(ks[chosen], values[chosen], brush=None, **outlined(13, ink.warning, 2))
        self.plotItem.setRange(xRange=(left, right), yRange=(low - margin, high + margin), padding=0)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        box, place = self.plotItem.vb, self.mapToScene(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and self._scores and place.x() >= box.sceneBoundingRect().left():
            x = box.mapSceneToView(place).x()
            nearest = min((score.k for score in self._scores), key=lambda k: abs(k - x))
            if x <= self._scores[-1].k + 0.5:  # Farther right, the scores are still to come.
                self.k_clicked.emit(nearest)
