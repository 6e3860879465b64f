"""The slow part of drawing the map, free of Qt objects so that it can run on any thread."""

from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.fit.projection import Projection
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.raster import Box, Pixels, render
from stepmeans.core.runtime import threads
from stepmeans.plots.palette import cluster_rgb

MOST_MARKERS = 1_000
"""Up to this many rows are drawn one by one; more become an image."""


@dataclass(frozen=True)
class Viewport:
    size: tuple[int, int]
    """In device pixels."""
    zoom: float
    """Device pixels to a point."""
    box: Box | None = None
    """None to show everything."""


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


def make_picture(frame: Frame, projection: Projection, viewport: Viewport, previous: Picture | None = None) -> Picture:
    fit = frame.fit
    if previous and previous.frame.fit.points.values is fit.points.values and previous.projection.same_as(projection):
        xy, ends = previous.xy, previous.ends
    else:
        xy, ends = projection.place_rows(fit.points.values, fit.rows)
    box = viewport.box or _whole_box(ends, projection, frame, viewport.size)
    colors = cluster_rgb(fit.k)

    def draw(rows: Indices | None) -> Pixels | None:
        places, labels = (xy, frame.labels) if rows is None else (xy.take(rows, axis=1), frame.labels[rows])
        if len(labels) <= MOST_MARKERS:
            return None
        return render(places, labels, colors, box, viewport.size, viewport.zoom, solid=rows is not None)

    if (
        previous
        and previous.xy is xy
        and (previous.viewport, previous.box) == (viewport, box)
        and _same_rows(previous.frame, frame)
    ):
        return replace(previous, frame=frame, projection=projection)
    image, marked_image = threads.each(draw, [None, frame.marked])
    return Picture(frame, projection, viewport, xy, ends, box, image, marked_image)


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
        half = (half * stretch / size).max() * np.array(size) / stretch
    half = np.where(half > 0, half, np.maximum(1.0, 1e-9 * np.abs(middle)))
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return left, right, bottom, top


def _stretch(projection: Projection) -> Floats | None:
    """How long a unit of each axis should look, where lengths on the map mean distance."""
    if projection.shows_components:
        return np.ones(2)
    metric = projection.metric()
    return np.sqrt(np.diag(metric)) if metric is not None and (np.diag(metric) > 0).all() else None
