"""Greedy k-means++: draw a few rows by their cost, keep the one that lowers the objective most, and repeat.

This only picks a start, so it measures in float32. Its sums have one order, and no fused operations, on any processor.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Singles
from stepmeans.core.lloyd.locality import MANY, arranged
from stepmeans.core.lloyd.nearest import TILE, Screen, load_tile, make_screen
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import called, inlined, lean_kernel
from stepmeans.core.runtime.progress import Progress

_MOST_TRIALS = 8
_PLACES = 16  # Lanes for the candidates and the latest chosen row.
_BLOCK = 512  # Rows that share one partial sum, so that a draw need not walk the whole table.
_SUMS = 64  # Running sums to a block: a whole number of tiles of either size.
_BATCH = 64  # Rows chosen between two chances to cancel, on one thread.
_LEVEL = 1e-6  # Candidates this close are tied, and the first wins.


class _Search(NamedTuple):
    chosen: Indices
    """(k,) rows."""
    candidates: Indices
    """(trials,) rows."""
    weights: Singles
    """(n,) relative to the heaviest, or empty."""
    closest: Singles
    """(blocks × _BLOCK,) squared distances to the nearest chosen row, the latest perhaps apart."""
    costs: Floats
    """(blocks, trials) the objective of a block with each candidate added."""
    boxes: Singles
    """(blocks, 2, p) the least and the greatest values in each block, or empty where they would rule nothing out."""
    reaches: Singles
    """(blocks,) the greatest of `closest`. A row that is farther than this from a box changes nothing in it."""


class _Desk(NamedTuple):
    """One thread's working space."""

    screen: Screen
    """Its centroids are the candidates, and then the latest chosen row."""
    starts: Indices
    sums: Singles
    across: Singles
    """(p, _PLACES) those centroids again, feature by feature."""


def spread_rows(points: Points, k: int, first: int, random: np.random.Generator, progress: Progress) -> Indices:
    """(k,) rows. They repeat once float32 can tell no more rows apart."""
    (n, p), trials = points.values.shape, min(_MOST_TRIALS, 2 + int(np.log(k)))
    blocks, order, boxes = -(-n // _BLOCK), None, np.empty((0, 2, p), np.float32)
    shares = min(blocks, max(threads.count if n * (p + 4) > 600_000 else 1, n * p // 50_000_000))
    if k >= MANY:
        points, order = arranged(points)
        first, values = int((order == first).argmax()), points.rough[: n * p].reshape(n, p)
        ends = [end.reduceat(values, np.arange(0, n, _BLOCK)) for end in (np.minimum, np.maximum)]
        boxes = np.stack(ends, axis=1) * make_screen(points, 0).factors
    search = _Search(
        np.full(k, first),
        np.full(trials, first),
        (points.row_weights / points.row_weights.max(initial=0)).astype(np.float32),
        np.full(blocks * _BLOCK, np.inf, np.float32),
        np.empty((blocks, trials)),
        boxes,
        np.full(blocks, np.inf, np.float32),
    )
    search.closest[n:] = 0
    desks = [
        _Desk(
            make_screen(points, trials + 1),
            np.empty(TILE, np.int64),
            np.empty(trials * _SUMS, np.float32),
            np.zeros((p, _PLACES), np.float32),
        )
        for _ in range(shares)
    ]
    draws = random.random((k, trials))

    def share_of_trials(found: int, share: int) -> int:
        return _spread(
            points, search, desks[share], blocks * share // shares, blocks * (share + 1) // shares, found, draws[:0]
        )

    found, tried = 0, blocks
    while found < k:
        progress.check()
        if shares > 1 and tried * _BLOCK * (p + 4) > 600_000:
            tried = sum(threads.each(partial(share_of_trials, found), range(shares)))
            _spread(points, search, desks[0], 0, 0, found, draws[found : found + 1])
            found += 1
        else:
            tried = _spread(points, search, desks[0], 0, blocks, found, draws[found : found + _BATCH])
            found += _BATCH
    return search.chosen if order is None else order[search.chosen]


@lean_kernel
def _spread(points: Points, search: _Search, desk: _Desk, start: int, stop: int, found: int, draws: Floats) -> int:
    """Cost the candidates in this range of blocks. Then, for each line of `draws`, keep the best and draw the next.

    Return how many blocks the last candidates reached. This is one kernel so that it is compiled once.
    """
    (blocks, trials), tried = search.costs.shape, 0
    for step in range(len(draws) if len(draws) else 1):
        tried = _try(points, search, desk, found + step - 1, trials, start, stop)
        if not len(draws):
            break
        best, least = 0, np.inf
        for trial in range(trials):
            total = 0.0
            for block in range(blocks):
                total += search.costs[block, trial]
            if total < least * (1 - _LEVEL):
                best, least = trial, total
        search.chosen[found + step] = search.candidates[best]

        for trial in range(trials):
            left, block = draws[step, trial] * least, 0
            for block in range(blocks):
                if block == blocks - 1 or left < search.costs[block, best]:
                    break
                left -= search.costs[block, best]
            _try(points, search, desk, found + step, np.int64(0), block, block + 1)
            for row in range(np.uint64(block * _BLOCK), np.uint64((block + 1) * _BLOCK)):
                cost = search.closest[row]
                if cost > 0 and len(search.weights):
                    cost *= search.weights[row]
                if cost > 0:
                    search.candidates[trial] = row
                    left -= cost
                    if left < 0:
                        break
        for block in range(len(search.boxes)):  # These stand for a candidate that does not reach the block.
            for trial in range(trials):
                search.costs[block, trial] = search.costs[block, best]
    return tried


@called
def _try(points: Points, search: _Search, desk: _Desk, latest: int, trials: int, start: int, stop: int) -> int:
    """Bring `closest` up to the `latest` chosen row in these blocks, and cost the first `trials` candidates."""
    (n, p), (screen, starts, sums, across) = points.values.shape, desk
    places, tried = screen.centroids, 0
    for trial in range(trials + 1):
        row = search.candidates[trial] if trial < trials else search.chosen[latest if latest > 0 else 0]
        for j in range(p):
            places[trial, j] = across[j, trial] = points.rough[row * p + j] * screen.factors[j]
    zero, one = lanes.repeat(np.float32(0), TILE), lanes.repeat(np.float32(1), TILE)

    for block in range(start, stop):
        near = _near(search.boxes, block, search.reaches[block], across) if len(search.boxes) else -1
        near = -1 if near >> trials & 1 else near & (1 << trials) - 1  # The latest row changes every candidate's cost.
        if not near:
            continue
        tried, reach = tried + 1, zero
        for at in range(0, len(sums), TILE):
            lanes.store(sums, at, zero)
        for first in range(block * _BLOCK, lanes.lesser((block + 1) * _BLOCK, n), TILE):
            for i in range(TILE):
                starts[i] = lanes.lesser(first + i, n - 1) * p
            for ahead in range((first + TILE) * p, (first + 2 * TILE) * p, 16):
                lanes.prefetch(points.rough, ahead)
            load_tile(points.rough, screen, starts, np.int64(0))
            closest = _nearer(screen.tile, places, trials, lanes.load(search.closest, first, TILE))
            lanes.store(search.closest, first, closest)
            reach = lanes.where_less(reach, closest, closest, reach)
            weights = lanes.load_first(search.weights, first, len(search.weights) - first, one)
            for trial in range(trials):
                if near >> trial & 1:
                    at = trial * _SUMS + first % _SUMS
                    costs = _nearer(screen.tile, places, trial, closest) * weights
                    lanes.store(sums, at, lanes.load(sums, at, TILE) + costs)
        search.reaches[block] = lanes.largest(reach)
        for trial in range(trials):
            folded = lanes.load(sums, trial * _SUMS, 8)
            for at in range(8, _SUMS, 8):
                folded = folded + lanes.load(sums, trial * _SUMS + at, 8)
            if near >> trial & 1:
                search.costs[block, trial] = lanes.total(folded)
    return tried


@inlined
def _near(boxes: Singles, block: int, reach: float, across: Singles) -> int:
    """A bit for each place within reach of the block's box. It rounds as `_nearer` does, so no row is ever missed."""
    p, total = len(across), lanes.repeat(np.float32(0), _PLACES)
    for j in range(p):
        values = lanes.load(across, j * _PLACES, _PLACES)
        low = lanes.repeat(boxes[np.uint64(block), 0, j], _PLACES)
        high = lanes.repeat(boxes[np.uint64(block), 1, j], _PLACES)
        inside = lanes.where_less(values, low, low, values)
        difference = lanes.where_less(high, inside, high, inside) - values
        total = total + difference * difference
    return np.int64(lanes.less_bits(total, lanes.repeat(reach, _PLACES)))  # type: ignore[return-value]


@inlined
def _nearer(tile: Singles, places: Singles, which: int, so_far: Singles) -> Singles:
    total = lanes.repeat(np.float32(0), TILE)
    for j in range(places.shape[1]):
        difference = lanes.load(tile, j * TILE, TILE) - lanes.repeat(places[which, j], TILE)
        total = total + difference * difference
    return lanes.where_less(total, so_far, total, so_far)
