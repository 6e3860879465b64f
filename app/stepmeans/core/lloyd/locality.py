"""With many clusters, rows are put in an order that keeps neighbors together.

A run of rows then lies in a small box, and most centroids can be ruled out for the whole run at once.
"""

import numpy as np

from stepmeans.core.arrays import Indices, Singles
from stepmeans.core.lloyd.nearest import TILE, Screen, make_screen
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime import lanes
from stepmeans.core.runtime.jit import inlined, lean_kernel

MANY = 128
"""Clusters. With fewer, ordering the rows takes longer than it saves."""
_LEAF = 16
_LINE = 8
_DEEPEST = 128


def arranged(points: Points) -> tuple[Points, Indices]:
    """Return the rows in the order of a k-d tree's leaves, and where each came from."""
    (n, p), order = points.values.shape, np.arange(len(points.values))
    _split(points.rough, make_screen(points, 0).factors, order, np.empty(2 * _DEEPEST, np.int64))
    rough = np.zeros(n * p + lanes.DEPTH, np.float32)
    points.rough[: n * p].reshape(n, p).take(order, 0, rough[: n * p].reshape(n, p), "clip")
    weights = points.row_weights[order] if len(points.row_weights) else points.row_weights
    return points._replace(values=points.values.take(order, 0), row_weights=weights, rough=rough), order


@lean_kernel
def _split(rough: Singles, factors: Singles, order: Indices, stops: Indices) -> None:
    """Part each range at the mean of its widest feature, both judged from a few of its rows."""
    p, start, depth = len(factors), 0, 0
    stops[0] = len(order)
    while depth >= 0:
        stop = stops[depth]
        if stop - start <= _LEAF:
            start, depth = stop, depth - 1
            continue
        widest, width, middle = 0, 0.0, 0.0
        for j in range(p):
            origin, total, squares = np.float64(rough[order[start] * p + j]), 0.0, 0.0
            for i in range(_LEAF):
                offset = rough[np.uint64(order[np.uint64(start + (stop - start) * i // _LEAF)] * p + j)] - origin
                total, squares = total + offset, squares + offset * offset
            spread = np.sqrt(abs(squares * _LEAF - total * total)) / _LEAF
            # The two margins keep rounding from deciding between whole numbers that are equal on paper.
            if spread * factors[j] > width * 1.001:
                widest, width, middle = j, spread * factors[j], origin + total / _LEAF + spread / 1000
        cut = start
        for i in range(start, stop):
            row = order[np.uint64(i)]
            order[np.uint64(i)] = order[np.uint64(cut)]
            order[np.uint64(cut)] = row
            cut += rough[np.uint64(row * p + widest)] < middle
        depth += 1
        stops[depth] = cut if start < cut < stop and depth < _DEEPEST else (start + stop) // 2


def make_sieve(points: Points, k: int) -> Singles:
    """Space for `sift`: the centroids feature by feature, then their distances, padded to whole tiles."""
    return np.full((points.values.shape[1] + 1, k + -k % TILE), np.inf, np.float32)


@inlined
def aim_sieve(sieve: Singles, screen: Screen, k: int) -> None:
    for cluster in range(k):
        for j in range(len(screen.factors)):
            sieve[j, cluster] = screen.centroids[cluster, j]


@inlined
def sift(sieve: Singles, screen: Screen, rough: Singles, starts: Indices, first_row: int, last_row: int) -> int:
    """List the centroids that can be among the two nearest of one of these rows, and return where the list ends.

    It starts halfway through the picks. A centroid is left off if two others are nearer to every corner of the rows'
    box than it is to any point of that box.
    """
    p, width, box = len(screen.factors), sieve.shape[1], screen.tile
    blank = lanes.repeat(np.float32(0), _LINE)
    for j in range(0, p, _LINE):  # The tile is free for now. It gets the least values, and after them the greatest.
        low = high = lanes.load_first(rough, starts[first_row] + j, p - j, blank)
        for row in range(np.uint64(first_row), np.uint64(last_row)):
            values = lanes.load_first(rough, starts[row] + j, p - j, blank)
            low, high = lanes.where_less(values, low, values, low), lanes.where_less(high, values, values, high)
        factors = lanes.load_first(screen.factors, j, p - j, blank)
        lanes.store(box, j, low * factors)
        lanes.store(box, p + _LINE + j, high * factors)

    zero = lanes.repeat(np.float32(0), TILE)
    least = second = lanes.repeat(np.float32(1e30), TILE)
    for first in range(0, width, TILE):
        near = far = zero
        for j in range(p):
            centroids = lanes.load(sieve, j * width + first, TILE)
            below = lanes.repeat(box[j], TILE) - centroids
            above = centroids - lanes.repeat(box[np.uint64(p + _LINE + j)], TILE)
            outside, across = lanes.where_less(above, below, below, above), lanes.where_less(below, above, below, above)
            outside = lanes.where_less(zero, outside, outside, zero)
            near, far = lanes.multiply_add(outside, outside, near), lanes.multiply_add(across, across, far)
        lanes.store(sieve, p * width + first, near)
        loser = lanes.where_less(least, far, far, least)
        least, second = lanes.where_less(far, least, far, least), lanes.where_less(loser, second, loser, second)
    others = lanes.where_less(lanes.repeat(lanes.smallest(least), TILE), least, least, second)
    limit = lanes.repeat(np.float32(lanes.smallest(others) * 1.001 + 1e-30), TILE)

    end = len(screen.centroids)
    for first in range(0, width, TILE):
        kept = np.uint64(lanes.less_bits(lanes.load(sieve, p * width + first, TILE), limit))
        while kept:
            screen.picks[np.uint64(end)] = first + np.int64(lanes.lowest_bit(kept))
            kept &= kept - np.uint64(1)
            end += 1
    for spare in range(end, lanes.lesser(end + 3, len(screen.picks))):
        screen.picks[np.uint64(spare)] = len(screen.centroids) - 1  # The last pass is filled with one infinitely far.
    return end
