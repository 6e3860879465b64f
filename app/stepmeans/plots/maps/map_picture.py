"""The slow part of drawing the map, free of Qt objects so that it can run on any thread."""

from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.fit.projection import Projection
from stepmeans.analysis.results.bands import Bands
from stepmeans.core.arrays import Floats, Indices, Labels, Mask
from stepmeans.core.raster import Box, Pixels, render
from stepmeans.core.runtime import threads
from stepmeans.plots.palette import band_colors, cluster_key, cluster_rgb, rgb

MOST_MARKERS = 1_000
"""Up to this many rows are drawn one by one; more become an image."""
_MOST_EMPTY = 12
_MOST_IN_KEY = 100


@dataclass(frozen=True)
class Viewport:
    size: tuple[int, int]
    """In device pixels."""
    zoom: float
    """Device pixels to a point."""
    box: Box | None = None
    """None to show everything."""


@dataclass(frozen=True, eq=False)
class Look:
    """How the rows of the Table are shown, where that is not simply by cluster."""

    bands: Bands | None = None
    chosen: Mask | None = None

    def colors(self, k: int) -> Pixels:
        return rgb(band_colors(len(self.bands.titles) - 1, self.bands.is_ordered)) if self.bands else cluster_rgb(k)

    def codes(self, frame: Frame) -> Labels:
        """Return each clustered row's place among the colors."""
        return self.bands.codes[frame.fit.rows] if self.bands else frame.labels

    def key(self, fit: Fit) -> list[tuple[str, str]]:
        if (bands := self.bands) is None:
            return cluster_key(fit.cluster_titles) if fit.k <= _MOST_IN_KEY else []
        entries = list(zip(band_colors(len(bands.titles) - 1, bands.is_ordered), bands.titles, strict=True))
        return [("", bands.name), *(entries if bands.has_rest else entries[:-1])]


_PLAIN = Look()


@dataclass(frozen=True, eq=False)
class Picture:
    frame: Frame
    projection: Projection
    viewport: Viewport
    xy: Floats
    ends: Floats
    box: Box
    image: Pixels | None
    marked_image: Pixels | None
    look: Look
    codes: Labels
    """(n,) each row's place in `colors`."""
    colors: Pixels
    marked: Indices
    """Positions of the rows that stand out: the chosen ones, or else those that moved."""


def make_picture(
    frame: Frame, projection: Projection, viewport: Viewport, previous: Picture | None = None, look: Look = _PLAIN
) -> Picture:
    fit = frame.fit
    if previous and previous.frame.fit.points.values is fit.points.values and previous.projection.same_as(projection):
        xy, ends = previous.xy, previous.ends
    else:
        xy, ends = projection.place_rows(fit.points.values, fit.rows)
    box = viewport.box or _whole_box(ends, projection, frame, viewport.size)
    bands, chosen = look.bands, look.chosen
    codes, colors = look.codes(frame), look.colors(fit.k)
    marked = frame.marked if chosen is None else np.flatnonzero(chosen[fit.rows])

    def draw(rows: Indices | None) -> Pixels | None:
        places, labels = (xy, codes) if rows is None else (xy.take(rows, axis=1), codes[rows])
        if len(labels) <= MOST_MARKERS:
            return None
        return render(places, labels, colors, box, viewport.size, viewport.zoom, solid=rows is not None)

    if (
        previous
        and previous.xy is xy
        and (previous.viewport, previous.box) == (viewport, box)
        and _same_rows(previous.frame, frame)
        and previous.look.bands is bands
        and previous.look.chosen is chosen
    ):
        return replace(previous, frame=frame, projection=projection)
    image, marked_image = threads.each(draw, [None, marked])
    return Picture(frame, projection, viewport, xy, ends, box, image, marked_image, look, codes, colors, marked)


def _same_rows(one: Frame, other: Frame) -> bool:
    """As after an update step, which moves only the centroids."""
    return one.labels is other.labels and np.array_equal(one.marked, other.marked)


def _whole_box(ends: Floats, projection: Projection, frame: Frame, size: tuple[int, int]) -> Box:
    """Around the rows and the start, which covers every step: later centroids are means of rows."""
    start = projection.place(frame.fit.run.trail[0])
    low, high = np.minimum(ends[:, 0], start.min(axis=0)), np.maximum(ends[:, 1], start.max(axis=0))
    middle, half = (low + high) / 2, (high - low) * (0.53 if len(frame.labels) > MOST_MARKERS else 0.58)
    half = np.where(half > 1e-12 * np.abs(middle) + 1e-12 * half.max() * projection.shows_components, half, 0.0)
    stretch = _stretch(projection)
    if stretch is not None and half.any():
        true_to_scale = (half * stretch / size).max() * np.array(size) / stretch
        # Unscaled, an age beside an income would be drawn from -15,000 to 15,000.
        is_absurd = not projection.shows_components and (true_to_scale > _MOST_EMPTY * half)[half > 0].any()
        half = half if is_absurd else true_to_scale
    half = np.where(half > 0, half, np.maximum(1.0, 1e-9 * np.abs(middle)))
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return left, right, bottom, top


def _stretch(projection: Projection) -> Floats | None:
    """How long a unit of each axis should look, where lengths on the map mean distance."""
    if projection.shows_components:
        return np.ones(2)
    metric = projection.metric()
    return np.sqrt(np.diag(metric)) if metric is not None and (np.diag(metric) > 0).all() else None
