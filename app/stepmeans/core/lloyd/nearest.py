"""Each row's nearest centroid, exactly.

`exact_nearest` is the rule. It is slow, so a tile of rows is first screened against all centroids in float32, with a
bound on the error. Where the two nearest are farther apart than that bound, the rule could only agree; the few other
rows go to the rule itself.
"""

import ctypes
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Indices, Labels, Singles
from stepmeans.core.lloyd.points import Points, as_floats, squared_distance
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import inlined, lean_kernel
from stepmeans.core.runtime.progress import QUIET, Progress

TILE = 4 * lanes.SINGLES
"""Rows screened at once."""
_ROWS, _CENTROIDS = (TILE, 2) if lanes.SINGLES == 16 else (TILE // 2, 4)
"""How many of each meet in one pass over the features: as many as keep the running sums in registers."""

EPSILON = 2.0**-24


class Screen(NamedTuple):
    """One thread's space for screening. Rows and centroids are multiplied, in float32, in units of at most ±1."""

    centroids: Singles
    """(k rounded up past whole passes, p)"""
    factors: Singles
    """(p,) from `Points.rough` to these units."""
    unit: float
    tile: Singles
    """TILE rows feature by feature, and then their squared lengths."""
    picks: NDArray[np.uint32]
    """Every centroid's number, and then as much room again for a shorter list."""


def make_screen(points: Points, k: int) -> Screen:
    p, padded = len(points.scale), k + 1 + -(k + 1) % _CENTROIDS
    unit = float((points.extent * points.multipliers).max()) or 1.0
    factors = (points.scale * points.multipliers / unit).astype(np.float32)
    tile = np.empty((p + lanes.DEPTH + 1) * TILE, np.float32)
    # A vector that straddles two cache lines loads at half speed.
    tile = tile[-ctypes.addressof(ctypes.c_char.from_buffer(tile.data)) % 64 // 4 :]
    return Screen(np.full((padded, p), np.inf, np.float32), factors, unit, tile, np.arange(2 * padded, dtype=np.uint32))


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
def load_tile(rough: Singles, screen: Screen, starts: Indices, first: int) -> None:
    """Lay out the TILE rows that begin at `starts[first:]` in `rough`, and after them their squared lengths."""
    p, tile = len(screen.factors), screen.tile
    for j in range(0, p, lanes.DEPTH):
        for i in range(0, TILE, lanes.LINES):
            lanes.transpose(rough, starts, first + i, j, tile, j * TILE + i, TILE)
    length = lanes.repeat(np.float32(0), TILE)
    for j in range(p):
        values = lanes.load(tile, j * TILE, TILE) * lanes.repeat(screen.factors[j], TILE)
        length = lanes.multiply_add(values, values, length)
        lanes.store(tile, j * TILE, values)
    lanes.store(tile, p * TILE, length)


@inlined
def screen_tile(screen: Screen, first_pick: int, last_pick: int) -> None:
    """Screen the loaded rows against this range of the picks.

    Afterwards the bits of tile[i] are row i's likely cluster, and tile[TILE + i] is a lower bound on how much farther
    every other centroid is. The next two lines hold the likely distance, and a lower bound on that.
    """
    p, tile, centroids, picks = len(screen.factors), screen.tile, screen.centroids, screen.picks
    zero, shrink = lanes.repeat(np.float32(0), _ROWS), lanes.repeat(np.float32(1 - (p + 32) * EPSILON), _ROWS)
    for part in range(0, TILE, _ROWS):
        least = second = lanes.repeat(np.float32(1e30), _ROWS)
        nearest = lanes.repeat(np.uint32(0), _ROWS)
        for pick in range(first_pick, last_pick, _CENTROIDS):
            a = b = c = d = zero
            one, two = picks[np.uint64(pick)], picks[np.uint64(pick + 1)]
            three, four = picks[np.uint64(pick + _CENTROIDS - 2)], picks[np.uint64(pick + _CENTROIDS - 1)]
            for j in range(np.uint64(p)):
                values = lanes.load(tile, np.int64(j) * TILE + part, _ROWS)
                a, b = _add_square(values, centroids[one, j], a), _add_square(values, centroids[two, j], b)
                if _CENTROIDS == 4:
                    lanes.keep_rolled()
                    c, d = _add_square(values, centroids[three, j], c), _add_square(values, centroids[four, j], d)
            nearest, least, second = _rank(a, one, nearest, least, second)
            nearest, least, second = _rank(b, two, nearest, least, second)
            if _CENTROIDS == 4:
                nearest, least, second = _rank(c, three, nearest, least, second)
                nearest, least, second = _rank(d, four, nearest, least, second)
        # Rounding a row x and a centroid shifts their distance d by under 4 ε |x| + (p / 2 + 3) ε d, and a gap has two
        # distances. Both parts are allowed for with room to spare, and the constant covers underflow.
        slack = lanes.sqrt(lanes.load(tile, p * TILE + part, _ROWS)) * lanes.repeat(np.float32(16 * EPSILON), _ROWS)
        slack, least = slack + lanes.repeat(np.float32(1e-15), _ROWS), lanes.sqrt(least)
        lanes.store(tile, part, nearest)
        lanes.store(tile, TILE + part, lanes.sqrt(second) * shrink - least - slack)
        lanes.store(tile, 2 * TILE + part, least)
        lanes.store(tile, 3 * TILE + part, least * shrink - slack)


@inlined
def _add_square(values: Singles, centroid: float, total: Singles) -> Singles:
    difference = values - lanes.repeat(centroid, _ROWS)
    return lanes.multiply_add(difference, difference, total)


@inlined
def _rank(distance: Singles, cluster: int, nearest: Singles, least: Singles, second: Singles) -> tuple[Singles, ...]:
    loser = lanes.where_less(least, distance, distance, least)
    return (
        lanes.where_less(distance, least, lanes.repeat(cluster, _ROWS), nearest),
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
        _label(points, make_screen(points, len(centroids)), centroids, part, np.empty(TILE, np.int64), labels)

    threads.each_range(label, len(labels if rows is None else rows), 12 + centroids.size // 64, progress)


def own_distances(points: Points, centroids: Floats, labels: Labels) -> Floats:
    """(n,) squared distances from each row to the centroid that its label names."""
    centroids = as_floats(centroids)
    out = np.empty(len(labels))
    threads.each_range(lambda a, b: _own(points, centroids, labels, a, b, out), len(out), centroids.shape[1])
    return out


@lean_kernel
def _label(points: Points, screen: Screen, centroids: Floats, rows: Indices, starts: Indices, labels: Labels) -> None:
    p, last = points.values.shape[1], len(rows) - 1
    aim_screen(screen, points, centroids)
    for first in range(0, len(rows), TILE):
        for i in range(TILE):
            starts[i] = rows[np.uint64(lanes.lesser(first + i, last))] * p
            lanes.prefetch(points.rough, rows[np.uint64(lanes.lesser(first + TILE + i, last))] * p + p // 2)
        load_tile(points.rough, screen, starts, np.int64(0))
        screen_tile(screen, np.int64(0), len(centroids))
        for i in range(lanes.lesser(TILE, len(rows) - first)):
            row, cluster = rows[np.uint64(first + i)], np.int64(lanes.bits_of(screen.tile[i]))
            if not screen.tile[TILE + i] > 0:
                cluster, _ = exact_nearest(points, row, centroids)
            labels[np.uint64(row)] = cluster


@lean_kernel
def _own(points: Points, centroids: Floats, labels: Labels, start: int, stop: int, out: Floats) -> None:
    for row in range(start, stop):
        lanes.prefetch(points.values, row * points.values.shape[1] + 256)
        out[np.uint64(row)] = squared_distance(points, row, centroids, np.int64(labels[np.uint64(row)]))
