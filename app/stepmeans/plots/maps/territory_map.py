"""The map of places: true to shape, with the territories' borders and a scale."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from stepmeans.data.tariff.derived import claim_experience
from stepmeans.data.words import number
from stepmeans.plots.maps.centroid_marks import CentroidMarks
from stepmeans.plots.maps.raster_plot import RasterPlot
from stepmeans.plots.maps.territory_picture import TerritoryPicture
from stepmeans.plots.palette import Ink
from stepmeans.plots.plot import drawing
from stepmeans.plots.sketch import Sketch
from stepmeans.plots.strokes import ring_options


class TerritoryMap(RasterPlot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Map of the places", ink)
        self.picture: TerritoryPicture | None = None
        self.image, self.numbers, self.ring = pg.ImageItem(), CentroidMarks(7.5), pg.ScatterPlotItem()
        for item in self.image, self.numbers, self.ring:
            self.plotItem.addItem(item, ignoreBounds=True)
        self.ring.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._scale, self.passing = Sketch(self), [self.ring]
        self.plotItem.disableAutoRange()
        for side in "left", "bottom":
            self.plotItem.hideAxis(side)

    @drawing
    def show_picture(self, picture: TerritoryPicture) -> None:
        self.picture, fit, (left, right, bottom, top) = picture, picture.frame.fit, picture.box
        self.key = picture.look.key(fit)
        if picture.look.bands is None and (experience := claim_experience(fit.table)) and self.key:
            relativities = experience.by_cluster(fit.rows, picture.frame.labels, fit.k)
            entries = [
                (color, f"{title}: {value:.2f}") for (color, title), value in zip(self.key, relativities, strict=True)
            ]
            self.key = [("", "Relativity"), *(entries[cluster] for cluster in np.argsort(relativities, kind="stable"))]
        if picture.viewport.box is None:
            self.plotItem.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        self.image.setImage(picture.image, autoLevels=False, levels=None)
        self.image.setRect(QRectF(left, bottom, right - left, top - bottom))
        self.numbers.ink = self.ink
        self.numbers.set_positions(picture.numbers)

        power = 10 ** math.floor(math.log10((right - left) / 5))
        length = max(step * power for step in (1, 2, 5) if step * power <= (right - left) / 5)
        x, y, tick = left + 0.03 * (right - left), bottom + 0.03 * (top - bottom), 0.012 * (top - bottom)
        self._scale.clear()
        self._scale.line([x, x, x + length, x + length], [y + tick, y, y, y + tick], self.ink.text, 1.2)
        self._scale.text(x + length / 2, y + 2 * tick, f"{number(length)} km", self.ink.text)

    def ring_row(self, position: int | None) -> None:
        if self.picture is None or position is None:
            self.ring.clear()
        else:
            self.ring.setData(*self.picture.xy[:, [position, position]], brush=None, **ring_options(self.ink))
