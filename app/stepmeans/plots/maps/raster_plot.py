"""The base of plots whose rows are drawn as an image, away from the main thread."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent

from stepmeans.plots.maps.map_picture import Viewport
from stepmeans.plots.plot import Plot


class RasterPlot(Plot):
    is_zoomed = False

    def measure(self) -> Viewport:
        """The room there is now."""
        area, zoom = self.plotItem.vb.rect(), self.devicePixelRatioF()
        (left, right), (bottom, top) = self.plotItem.vb.viewRange()
        box = (left, right, bottom, top) if self.is_zoomed else None
        return Viewport((max(16, round(area.width() * zoom)), max(16, round(area.height() * zoom))), zoom, box)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """The map has the keyboard most of the time, so it is ringed only where the keyboard led to it."""
        super().focusInEvent(event)
        self.setProperty("ringed", event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason))
        self.style().polish(self)

    def redraw(self) -> None:
        """Ask for the image of what is now in view."""

    def make_zoomable(self) -> None:
        self._size = np.array(self.measure().size)
        self.plotItem.setMouseEnabled(True, True)
        self.plotItem.vb.sigRangeChangedManually.connect(self._zoomed)
        self.plotItem.vb.sigResized.connect(self._resized)

    def show_everything(self) -> None:
        self.is_zoomed = False
        self.redraw()

    def zoom(self, factor: float) -> None:
        self.plotItem.vb.scaleBy((1 / factor, 1 / factor))
        self._zoomed()

    def _zoomed(self) -> None:
        self.is_zoomed = True
        self.redraw()

    def _resized(self) -> None:
        """A zoomed view widens with the window, so that both axes keep their scale."""
        before, self._size = self._size, np.array(self.measure().size)
        if self.is_zoomed:
            self.plotItem.vb.scaleBy(tuple(self._size / before))
        self.redraw()
