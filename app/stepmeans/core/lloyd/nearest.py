"""Each row's nearest centroid, exactly.

`exact_nearest` is the rule. It is slow, so a tile of rows is first screened against all centroids in float32, with a
bound on the error. Where the two nearest are farther apart than that bound, the rule could only agree; the few other
rows go to the rule itself.
"""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels, Singles
from stepmeans.core.lloyd.points import Points, as_floats, squared_distance
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import inlined, kernel
from stepmeans.core.runtime.progress import QUIET, Progress

TILE = 4 * lanes.SINGLES
"""Rows screened at once."""
_ROWS, _CENTROIDS = (TILE, 2) if lanes.SINGLES == 16 else (TILE // 2, 4)
"""How many of each meet in one pass over the features: as many as keep the running sums in registers."""

EPSILON = 2.0**-24


class Screen(NamedTuple):
    """The centroids as the screening sees them: multiplied, in float32, in units that keep the rows within ±1."""

    centroids: Singles
    """(k rounded up to whole passes, p)"""
    factors: Singles
    """(p,) from `Points.rough` to these units."""
    unit: float


def make_screen(points: Points, k: int) -> Screen:
    unit = float((points.extent * points.multipliers).max()) or 1.0
    centroids = np.full((k + -k % _CENTROIDS, len(points.scale)), np.inf, np.float32)
    return Screen(centroids, (points.scale * points.multipliers / unit).astype(np.float32), unit)


@inlined
def aim_screen(screen: Screen, points: Points, centroids: Floats) -> None:
    for cluster in range(len(centroids)):
        for j in range(centroids.shape[1]):
            offset = centroids[cluster, j] - points.origin[j]
            screen.centroids[cluster, j] = offset * points.multipliers[j] / screen.unit


@inlined
def exact_nearest(points: Points, row: int, centroids: Floats) -> tuple[int, bool]:
    """Return the lowest-numbered of the nearest centroids, and whether there was a tie."""
    nearest, least, second = 0, np.inf, np.inf
    for cluster in range(len(centroids)):
        distance = squared_distance(points, row, centroids, cluster)
        if distance < least:
            nearest, least, second = cluster, distance, least
        elif distance < second:
            second = distance
    limit = least * (1 + points.tie_tolerance)
    if second > limit:
        return nearest, False
    for cluster in range(nearest):
        if squared_distance(points, row, centroids, cluster) <= limit:
            return cluster, True
    return nearest, True


@inlined
def tile_size(p: int) -> int:
    """The length of the float32 scratch space that `screen_tile` needs, with room to align it."""
    return (p + lanes.DEPTH + 1) * TILE


@inlined
def load_tile(points: Points, factors: Singles, starts: Indices, first: int, tile: Singles) -> Singles:
    """Lay TILE rows out feature by feature, in a Screen's units. Return their squared lengths."""
    p = points.values.shape[1]
    for j in range(0, p, lanes.DEPTH):
        for i in range(0, TILE, lanes.LINES):
            lanes.transpose(points.rough, starts, first + i, j, tile, j * TILE + i, TILE)
    length = lanes.repeat(np.float32(0), TILE)
    for j in range(p):
        values = lanes.load(tile, j * TILE, TILE) * lanes.repeat(factors[j], TILE)
        length = lanes.multiply_add(values, values, length)
        lanes.store(tile, j * TILE, values)
    return length


@inlined
def screen_tile(points: Points, screen: Screen, starts: Indices, first: int, tile: Singles) -> None:
    """Screen the TILE rows that begin at `starts[first:]` in `points.rough`.

    Afterwards tile[i] is row i's likely cluster, and tile[TILE + i] is a lower bound on how much farther
    every other centroid is.
    """
    p = points.values.shape[1]
    length = load_tile(points, screen.factors, starts, first, tile)
    # Rounding a row x and a centroid shifts their distance d by under 4 ε |x| + (p / 2 + 3) ε d, and a gap has two
    # distances. Both parts are allowed for with room to spare, and the constant covers underflow.
    slack = lanes.sqrt(length) * lanes.repeat(np.float32(16 * EPSILON), TILE) + lanes.repeat(np.float32(1e-15), TILE)
    lanes.store(tile, p * TILE, slack)

    zero, shrink = lanes.repeat(np.float32(0), _ROWS), lanes.repeat(np.float32(1 - (p + 32) * EPSILON), _ROWS)
    for part in range(0, TILE, _ROWS):
        least = second = lanes.repeat(np.float32(1e30), _ROWS)
        nearest = zero
        for cluster in range(0, len(screen.centroids), _CENTROIDS):
            a = b = c = d = zero
            for j in range(p):
                values = lanes.load(tile, j * TILE + part, _ROWS)
                a, b = _add_square(values, screen, cluster, j, a), _add_square(values, screen, cluster + 1, j, b)
                if _CENTROIDS == 4:
                    lanes.keep_rolled()
                    c = _add_square(values, screen, cluster + 2, j, c)
                    d = _add_square(values, screen, cluster + 3, j, d)
            nearest, least, second = _rank(a, cluster, nearest, least, second)
            nearest, least, second = _rank(b, cluster + 1, nearest, least, second)
            if _CENTROIDS == 4:
                nearest, least, second = _rank(c, cluster + 2, nearest, least, second)
                nearest, least, second = _rank(d, cluster + 3, nearest, least, second)
        gap = lanes.sqrt(second) * shrink - lanes.sqrt(least) - lanes.load(tile, p * TILE + part, _ROWS)
        lanes.store(tile, part, nearest)
        lanes.store(tile, TILE + part, gap)


@inlined
def _add_square(values: Singles, screen: Screen, cluster: int, j: int, total: Singles) -> Singles:
    difference = values - lanes.repeat(screen.centroids[np.uint64(cluster), np.uint64(j)], _ROWS)
    return lanes.multiply_add(difference, difference, total)


@inlined
def _rank(distance: Singles, cluster: int, nearest: Singles, least: Singles, second: Singles) -> tuple[Singles, ...]:
    loser = lanes.where_less(least, distance, distance, least)
    return (
        lanes.where_less(distance, least, lanes.repeat(np.float32(cluster), _ROWS), nearest),
        lanes.where_less(distance, least, distance, least),
        lanes.where_less(loser, second, loser, second),
    )


def nearest_labels(points: Points, centroids: Floats, progress: Progress = QUIET) -> Labels:
    """One assign step from nothing: (n,) labels from 0."""
    labels = np.empty(len(points.values), np.int32)
    relabel(points, centroids, None, labels, progress)
    return labels


def relabel(
    points: Points, centroids: Floats, rows: Indices | None, labels: Labels, progress: Progress = QUIET
) -> None:
    """Write the nearest centroid of these rows, or of all, into (n,) labels."""
    centroids = as_floats(centroids)

    def label(start: int, stop: int) -> None:
        part = np.arange(start, stop) if rows is None else rows[start:stop]
        _label(points, make_screen(points, len(centroids)), centroids, part, labels)

    threads.each_range(label, len(labels if rows is None else rows), 12 + centroids.size // 64, progress)


def own_distances(points: Points, centroids: Floats, labels: Labels) -> Floats:
    """(n,) squared distances from each row to the centroid that its label names."""
    centroids = as_floats(centroids)
    out = np.empty(len(labels))
    threads.each_range(lambda a, b: _own(points, centroids, labels, a, b, out), len(out), centroids.shape[1])
    return out


@kernel
def _label(points: Points, screen: Screen, centroids: Floats, rows: Indices, labels: Labels) -> None:
    p = points.values.shape[1]
    aim_screen(screen, points, centroids)
    scratch, starts = np.empty(tile_size(p), np.float32), np.empty(TILE, np.int64)
    tile = scratch[lanes.to_cache_line(scratch) :]
    for first in range(0, len(rows), TILE):
        for i in range(TILE):
            starts[i] = rows[np.uint64(min(first + i, len(rows) - 1))] * p
            lanes.prefetch(points.rough, rows[np.uint64(min(first + TILE + i, len(rows) - 1))] * p + p // 2)
        screen_tile(points, screen, starts, 0, tile)
        for i in range(min(TILE, len(rows) - first)):
            row, cluster = rows[np.uint64(first + i)], int(tile[i])
            if not tile[TILE + i] > 0:
                cluster, _ = exact_nearest(points, row, centroids)
            labels[np.uint64(row)] = cluster


@kernel
def _own(points: Points, centroids: Floats, labels: Labels, start: int, stop: int, out: Floats) -> None:
    for row in range(start, stop):
        out[row] = squared_distance(points, row, centroids, labels[row])
