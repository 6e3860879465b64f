"""Places as filled cells of land. This is the slow part of their map, and can run on any thread."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import Frame
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.groups import members
from stepmeans.core.raster import Box, Pixels
from stepmeans.data.tariff.location import MOST_PLACES, Places, places_of
from stepmeans.plots.maps.map_picture import Look, Viewport
from stepmeans.plots.palette import LIGHT

_UNCLUSTERED = 205, 209, 214
_CELLS_AT_ONCE = 200  # Qt fills one long path far more slowly than many short ones.
_MOST_OUTLINED = 5_000


@dataclass(frozen=True, eq=False)
class TerritoryPicture:
    frame: Frame
    look: Look
    viewport: Viewport
    box: Box
    image: Pixels
    """Bottom row first."""
    xy: Floats
    """(2, n) the clustered rows, in kilometers. NaN where one has no location."""
    numbers: Floats
    """(k, 2) where each territory's number stands. Empty unless they are connected."""


def has_places(fit: Fit) -> bool:
    return (places := places_of(fit.table)) is not None and 2 < len(places.rows) <= MOST_PLACES


def draw_territories(frame: Frame, viewport: Viewport, look: Look) -> TerritoryPicture:
    fit, places = frame.fit, places_of(frame.fit.table)
    assert places
    cells, colors = places.cells, np.vstack([look.colors(fit.k), _UNCLUSTERED])

    def by_place(values: np.ndarray, absent: int) -> np.ndarray:
        every = np.full(fit.table.row_count, absent, np.int32)
        every[fit.rows] = values
        return every[places.rows]

    codes, labels = by_place(look.codes(frame), len(colors) - 1), by_place(frame.labels, -1)
    if look.chosen is not None:
        codes = np.where(look.chosen[places.rows], codes, codes + len(colors))
        colors = np.vstack([colors, 0.22 * colors + 0.78 * 245])
    box = viewport.box or _whole_box(cells.vertices, viewport.size)
    origin, scale = np.array(box[::2]), np.array(viewport.size) / np.diff(box)[::2]
    image = QImage(*viewport.size, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        vertices = (cells.vertices - origin) * scale
        for color, own in zip(colors.astype(int).tolist(), members(codes.astype(np.int32), len(colors)), strict=True):
            for start in range(0, len(own), _CELLS_AT_ONCE):
                painter.fillPath(
                    _cell_path(vertices, cells.offsets, own[start : start + _CELLS_AT_ONCE]), QColor(*color)
                )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_few = len(places.rows) <= _MOST_OUTLINED
        borders = cells.borders(labels) if fit.recipe.connected or look.bands or is_few else cells.sides[:0]
        weight = 1.4 if fit.recipe.connected else 0.7
        lines = (
            (cells.sides if is_few else cells.sides[:0], QColor(255, 255, 255, 70), 0.6),
            (borders, QColor(LIGHT.text), weight),
            (cells.outline, QColor(LIGHT.muted), 1.1),
        )
        for ends, color, width in lines:
            painter.setPen(QPen(color, width * viewport.zoom, c=Qt.PenCapStyle.RoundCap))
            for start in range(0, len(ends), _CELLS_AT_ONCE):
                points = (ends[start : start + _CELLS_AT_ONCE].reshape(-1, 2) - origin) * scale
                painter.drawPath(pg.arrayToQPath(*points.T, connect="pairs"))
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(*viewport.size[::-1], 4).copy()
    numbers = _middles(places, labels, fit.k) if fit.recipe.connected else np.empty((0, 2))
    return TerritoryPicture(frame, look, viewport, box, pixels, np.ascontiguousarray(places.xy[fit.rows].T), numbers)


def place_at(picture: TerritoryPicture, x: float, y: float) -> int:
    """Return the position of the clustered row whose cell holds this point, or -1."""
    (left, right, bottom, top), (width, height) = picture.box, picture.viewport.size
    across, up = int((x - left) / (right - left) * width), int((y - bottom) / (top - bottom) * height)
    if not (0 <= across < width and 0 <= up < height and picture.image[up, across, 3]):
        return -1
    return int(np.nanargmin(np.hypot(picture.xy[0] - x, picture.xy[1] - y)))


def _cell_path(vertices: Floats, offsets: Indices, places: Indices) -> QPainterPath:
    sizes = offsets[places + 1] - offsets[places]
    within = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    corners = vertices[np.repeat(offsets[places], sizes) + within]
    return pg.arrayToQPath(*corners.T, connect=within < np.repeat(sizes, sizes) - 1)


def _whole_box(vertices: Floats, size: tuple[int, int]) -> Box:
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    half = 0.54 * ((high - low) / size).max() * np.array(size)
    (left, bottom), (right, top) = ((low + high) / 2 - half).tolist(), ((low + high) / 2 + half).tolist()
    return left, right, bottom, top


def _middles(places: Places, labels: np.ndarray, k: int) -> Floats:
    """Return, for each territory, its place that is farthest from any border or coast."""
    from scipy.spatial import KDTree

    xy, edges = places.xy[places.rows], np.concatenate([places.cells.borders(labels), places.cells.outline])
    depth = KDTree(edges.mean(axis=1)).query(xy)[0]
    deepest = (xy[own[depth[own].argmax()]] if len(own) else (np.nan, np.nan) for own in members(labels + 1, k + 1)[1:])
    return np.array(list(deepest))
