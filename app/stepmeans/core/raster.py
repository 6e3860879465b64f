"""Many rows as one picture. Colors are mixed by count, so no cluster hides another, whatever the order of the rows."""

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import kernel

Pixels = NDArray[np.uint8]
Box = tuple[float, float, float, float]
"""Left, right, bottom, top."""

_TILE = 512
_BAND = 48
"""Lines shaded at a time: few enough to stay in the processor's cache."""


def project(values: Floats, matrix: Floats, offset: Floats) -> tuple[Floats, Floats]:
    """(2, n) = matrix values' + offset, and (2, 2) the least and greatest on each axis."""
    xy = np.empty((2, len(values)))
    ends = np.array(threads.each_range(lambda a, b: _project(values, matrix, offset, a, b, xy), *values.shape))
    return xy, np.column_stack([ends[:, :, 0].min(axis=0), ends[:, :, 1].max(axis=0)])


def render(
    xy: Floats, labels: Labels, colors: Pixels, box: Box, size: tuple[int, int], zoom: float = 1.0, solid: bool = False
) -> Pixels:
    """(height, width, 4) RGBA, bottom row first. Dots grow as fewer rows are in view; `zoom` is the pixel ratio."""
    (width, height), (left, right, bottom, top) = size, box
    paints = np.column_stack([colors, np.ones(len(colors))]).astype(np.float32)
    bins = np.zeros((height + 1, width, 4), np.float32)
    visible = _bin(xy, labels, paints, left, width / (right - left), bottom, height / (top - bottom), bins)
    radius = zoom * float(np.interp(np.log10(visible + 1), [2, 3.7, 5, 5.7], [3.5, 2.1, 1.25, 0.9]))
    reach = np.arange(-int(radius + 0.5), int(radius + 0.5) + 1)
    stamp = np.clip(radius + 0.5 - np.hypot(*np.meshgrid(reach, reach)), 0, 1).astype(np.float32)
    lone = 1.0 if solid else float(np.interp(np.log10(visible + 1), [2, 3.7, 5.7], [0.9, 0.65, 0.5]))
    # By quarters of a row. It rises from a lone dot's to 1 with the log of the count.
    fullest = np.clip(2 * bins[:height, :, 3].max(), 4, 300)
    rise = np.log(np.maximum(np.arange(1024) / 4, 1)) / np.log(fullest)
    opacity = (255 * np.minimum(1, lone + (1 - lone) * rise)).astype(np.uint8)
    image = np.zeros((height, width, 4), np.uint8)
    threads.each(lambda y: _shade(bins, stamp, opacity, y, min(y + _BAND, height), image), range(0, height, _BAND))
    return image


@kernel
def nearest_dot(xy: Floats, x: float, y: float, x_reach: float, y_reach: float) -> int:
    """The row nearest to (x, y) within that ellipse, or -1."""
    found, least = -1, 1.0
    across, up = 1 / x_reach, 1 / y_reach
    for row in range(xy.shape[1]):
        distance = ((xy[0, row] - x) * across) ** 2 + ((xy[1, row] - y) * up) ** 2
        if distance < least:
            found, least = row, distance
    return found


@kernel
def _project(values: Floats, matrix: Floats, offset: Floats, start: int, stop: int, xy: Floats) -> Floats:
    left = bottom = np.inf
    right = top = -np.inf
    for row in range(np.uint64(start), np.uint64(stop)):
        x, y = offset[0], offset[1]
        for j in range(values.shape[1]):
            x += matrix[0, j] * values[row, j]
            y += matrix[1, j] * values[row, j]
        xy[0, row], xy[1, row] = x, y
        left, right, bottom, top = min(left, x), max(right, x), min(bottom, y), max(top, y)
    ends = np.empty((2, 2))
    ends[0, 0], ends[0, 1], ends[1, 0], ends[1, 1] = left, right, bottom, top
    return ends


@kernel
def _bin(
    xy: Floats, labels: Labels, paints: Floats, left: float, across: float, bottom: float, up: float, bins: Floats
) -> int:
    """Return how many rows are in view. The others go to the spare last line, which saves a branch."""
    height, width = bins.shape[0] - 1, bins.shape[1]
    places, visible = np.empty(_TILE, np.uint32), 0
    for start in range(0, len(labels), _TILE):
        xs, ys, own = xy[0, start : start + _TILE], xy[1, start : start + _TILE], labels[start : start + _TILE]
        for i in range(len(own)):
            x, y = (xs[i] - left) * across, (ys[i] - bottom) * up
            inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            places[i] = np.int32(4 * (np.floor(y) * width + np.floor(x)) if inside else 4.0 * width * height)
            visible += inside
        for i in range(len(own)):
            lanes.store(bins, places[i], lanes.load(bins, places[i], 4) + lanes.load(paints, 4 * own[i], 4))
    return visible


@kernel
def _shade(bins: Floats, stamp: Floats, opacity: Pixels, start: int, stop: int, image: Pixels) -> None:
    """Spread each bin over a dot, for these lines of the image."""
    height, width, _ = image.shape
    side, reach = len(stamp), len(stamp) // 2
    spread = np.zeros((stop - start + 2 * side, width + side, 4), np.float32)
    for y in range(max(0, start - reach), min(height, stop + reach)):
        for x in range(width):
            if bins[y, x, 3] > 0:
                paint = lanes.load(bins, 4 * (y * width + x), 4)
                for dy in range(side):
                    for dx in range(side):
                        at = 4 * ((y - start + reach + dy) * spread.shape[1] + x + dx)
                        lanes.store(spread, at, lanes.load(spread, at, 4) + paint * lanes.repeat(stamp[dy, dx], 4))
    for y in range(start, stop):
        line, pixels = spread[y - start + 2 * reach, reach:], image[y]
        for x in range(width):
            count = line[x, 3]
            if count > 0:
                for channel in range(3):
                    pixels[x, channel] = line[x, channel] / count + 0.5
                pixels[x, 3] = opacity[int(min(4 * count, 1023))] * min(count, 1.0)
