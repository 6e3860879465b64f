"""The objective after each step."""

import numpy as np
import pyqtgraph as pg

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.lloyd.run import Run
from stepmeans.plots.palette import Ink
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.strokes import Line, outlined


class ObjectiveChart(Plot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Objective by step", ink)
        self.axis("bottom").whole = True
        self.whole, self.so_far, self.here = Line(), Line(), pg.ScatterPlotItem()
        for item in self.whole, self.so_far, self.here:
            self.plotItem.addItem(item)
        self._drawn: tuple[Run, Ink] | None = None
        self._index: int | None = None
        self.corners: Indices = np.empty(0, np.int64)

    @drawing
    def show_run(self, run: Run, index: int) -> None:
        """This is called for every step and every move of a slider, so only what changed is drawn again."""
        ink, objectives = self.ink, run.objectives
        if self._drawn != (run, ink):
            self._drawn, self._index, self.corners = (run, ink), None, _corners(objectives)
            self.whole.setData(self.corners + 1, objectives[self.corners], pen=pg.mkPen(ink.line, width=2))
            self.so_far.setPen(ink.accent, width=2)
            self.here.setData([0], [0], brush=ink.accent, **outlined(8, ink.paper))
            margin = 0.14 * (np.ptp(objectives) or objectives[0] or 1.0)
            self.plotItem.setXRange(1, len(objectives), padding=0.03)
            self.plotItem.setYRange(objectives[-1] - margin, objectives[0] + margin, padding=0)
        if self._index != index:
            self._index = index
            drawn = np.append(self.corners[self.corners < index], index)
            self.so_far.setData(drawn + 1, objectives[drawn])
            self.here.setPos(index + 1, objectives[index])


def _corners(objectives: Floats) -> Indices:
    """The steps that give the curve its shape. Qt takes a tenth of a second to stroke a few thousand."""
    way = np.linspace(0, 1, len(objectives)) + (objectives[0] - objectives) / (np.ptp(objectives) or 1.0)
    return np.union1d(np.unique((100 * way).astype(int), return_index=True)[1], [len(objectives) - 1])
