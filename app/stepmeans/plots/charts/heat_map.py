"""Standardized centroids as a heat map, beside the share of each feature's variance that the clusters explain."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.arrays import Floats
from stepmeans.data.words import percent
from stepmeans.plots.palette import DARK, Ink, cluster_color, cluster_key, text_on
from stepmeans.plots.plot import Plot, drawing
from stepmeans.plots.sketch import Sketch, name_ticks

CAPTION = (
    "Each centroid in standard deviations from the mean, before multipliers: blue is below, orange above. "
    "Explained is the share of a feature's variance that lies between the clusters."
)
MOST_LINES = 150
_FULL_COLOR = 2.0  # Standard deviations. Fixed, so that a color means the same in every picture.
_MOST_LABELED = 12
_BARS = 0.24  # Their width, as a share of the heat map's.


class HeatMap(Plot):
    def __init__(self, ink: Ink | None = None) -> None:
        super().__init__("Heat map of standardized centroids", ink)
        self.plotItem.invertY()
        self.plotItem.hideAxis("bottom")
        self._drawn_at = 0
        self.sigDeviceRangeChanged.connect(lambda: self._drawn_at == self.width() or self.draw_again())

    @drawing
    def show_centroids(self, fit: Fit, centroids: Floats, explained: Floats) -> None:
        """From `traits.standardized_centroids` and `traits.variance_explained`."""
        ink, k, values = self.ink, fit.k, centroids.T[:MOST_LINES]
        lines, colors = len(values), _colors(values, self.ink)
        self._drawn_at = self.width()
        self.plotItem.clear()
        self.plotItem.addItem(pg.ImageItem(colors, levels=(0, 255), rect=QRectF(0, 0, k, lines)))
        sketch = self.sketch = Sketch(self)
        titles = fit.cluster_titles
        # Names that were cut short could all look alike, so they are given whole or not at all.
        widest = max(map(self.fontMetrics().horizontalAdvance, titles[:16]))
        self.key = cluster_key(titles, only_if_named=True)
        for cluster in range(0, k, 1 if k <= 16 else -(-k // 8)):
            title = titles[cluster] if widest < 0.6 * self.width() / k else str(cluster + 1)
            sketch.text(cluster + 0.5, -0.62, title, ink.text, 0.5 if k <= 16 else 0.0)
        for cluster in range(k if k <= 60 else 0):
            sketch.box(cluster, cluster + 1, -0.22, -0.1, cluster_color(cluster))
            sketch.line([cluster + 1] * 2, [-0.3, lines], ink.paper, 2)
        for line in range(1, lines):
            sketch.line([0, k], [line, line], ink.paper, 2)
        if k <= _MOST_LABELED:
            for line, cluster in zip(*np.nonzero(np.isfinite(values)), strict=True):
                text = f"{values[line, cluster]:+z.{2 if k <= 8 else 1}f}".replace("-", "−")
                sketch.text(cluster + 0.5, line + 0.5, text, text_on("#" + colors[line, cluster].tobytes().hex()))

        left, width = k * 1.04, k * _BARS
        sketch.text(left, -0.62, "Explained", ink.muted, anchor=0)
        for block, share in zip(fit.space.blocks, explained, strict=True):
            middle = (block.start + min(block.stop, lines)) / 2
            if block.start < lines and not np.isnan(share):
                sketch.box(left, left + width, middle - 0.3, middle + 0.3, ink.grid)
                sketch.box(left, left + width * share, middle - 0.3, middle + 0.3, ink.accent, 0.35)
                sketch.text(left + width * 0.06, middle, percent(share, 0), ink.text, anchor=0)
        name_ticks(self, "left", np.arange(lines) + 0.5, fit.space.coordinate_labels[:lines], MOST_LINES)
        self.axis("left").setPen(ink.paper)
        self.axis("left").setTextPen(ink.text)
        self.plotItem.setRange(xRange=(0, left + width), yRange=(-1, lines), padding=0)


def _colors(values: Floats, ink: Ink) -> np.ndarray:
    stops = ("#3f97e0", ink.panel, "#e8833a") if ink is DARK else ("#1b69ad", ink.panel, "#cf5a10")
    channels = np.array([list(bytes.fromhex(color[1:])) for color in stops]).T
    mixed = [np.interp(np.nan_to_num(values), [-_FULL_COLOR, 0, _FULL_COLOR], channel) for channel in channels]
    return np.stack(mixed, axis=-1).round().astype(np.uint8)
